"""Tells the runner which attempt and which traced call each request comes from. Only the runner reads an origin."""
import os
import threading
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps

from stillpass_imports import after_import

HEADER = "x-stillpass-origin"
TRACER_URL = os.environ["STILLPASS_TRACER"]
RUNNER_URL = "/".join(TRACER_URL.split("/")[:4]) + "/"
RUNNER_PATH = "/" + RUNNER_URL.split("/", 3)[3]
PROCESS_ORIGIN = os.environ.get("STILLPASS_ORIGIN", "")

origin = ContextVar("stillpass_origin", default=None)


def current():
    return origin.get() or getattr(threading.current_thread(), "stillpass_origin", PROCESS_ORIGIN)


@contextmanager
def coming_from(value):
    token = origin.set(value)
    try:
        yield
    finally:
        origin.reset(token)


def follow_threads(threading):
    """Tasks inherit context variables, but threads do not."""
    start = threading.Thread.start

    @wraps(start)
    def started(thread):
        thread.stillpass_origin = current()
        return start(thread)

    threading.Thread.start = started


def follow_pools(futures):
    """A pool's thread works for whoever submitted the job, and not for whoever started the thread."""
    submit = futures.ThreadPoolExecutor.submit

    @wraps(submit)
    def submitted(pool, function, /, *args, **kwargs):
        submitter = current()

        def job():
            with coming_from(submitter):
                return function(*args, **kwargs)

        return submit(pool, job)

    futures.ThreadPoolExecutor.submit = submitted


def mark_httpx(httpx):
    """`build_request` would be too early: a request may be redirected to the gateway after it."""
    for client in httpx.Client, httpx.AsyncClient:

        def marked(client, request, send=client._send_single_request):
            if str(request.url).startswith(RUNNER_URL):
                request.headers[HEADER] = current()
            return send(client, request)

        client._send_single_request = marked


def mark_http_client(http):
    """urllib, urllib3 and requests all send through it."""
    put = http.HTTPConnection.putrequest

    @wraps(put)
    def marked(connection, method, url, *args, **kwargs):
        put(connection, method, url, *args, **kwargs)
        if url.startswith(RUNNER_PATH):
            connection.putheader(HEADER, current())

    http.HTTPConnection.putrequest = marked


def mark_aiohttp(aiohttp):
    request = aiohttp.ClientSession._request

    @wraps(request)
    def marked(session, method, str_or_url, **options):
        if str(str_or_url).startswith(RUNNER_URL):
            options["headers"] = session._prepare_headers(options.get("headers"))
            options["headers"][HEADER] = current()
        return request(session, method, str_or_url, **options)

    aiohttp.ClientSession._request = marked


after_import("threading", follow_threads)
after_import("concurrent.futures.thread", follow_pools)
after_import("httpx", mark_httpx)
after_import("httpx2", mark_httpx)
after_import("http.client", mark_http_client)
after_import("aiohttp", mark_aiohttp)
