"""What `traced` does in a run: before each call it asks the runner, which says to run it or answers in its place."""
import inspect
import json
import re
import socket
import sys
from contextlib import contextmanager
from functools import cache, partial, wraps
from urllib.parse import urlsplit

from stillpass_origin import HEADER, TRACER_URL, coming_from, current
from stillpass_values import kept_error, kept_result, plain, restored, restored_error

KINDS = ("tool", "retrieval", "guardrail", "undo", "step")
# Frameworks fill in parameters of these types themselves, with values that differ in every run.
INJECTED = re.compile(r"\b(RunContext(Wrapper)?|Tool(Context|Runtime)|RunnableConfig|Injected[A-Z]\w*|\w*CallbackManager\w*)\b")


def ask(message):
    """A plain socket, which the program's HTTP mocks and instrumentation leave alone. HTTP/1.0 has no chunks."""
    url, body = urlsplit(TRACER_URL), json.dumps(message).encode()
    head = f"POST {url.path} HTTP/1.0\r\n{HEADER}: {current()}\r\ncontent-length: {len(body)}\r\n\r\n"
    with socket.create_connection((url.hostname, url.port), timeout=None) as connection:
        connection.sendall(head.encode() + body)
        with connection.makefile("rb") as reply:
            head, _, body = reply.read().partition(b"\r\n\r\n")
    if not head.startswith(b"HTTP/1.1 200"):
        raise RuntimeError("Stillpass: the run that started this program has ended.")
    return json.loads(body)


@cache
def announce(name):
    ask({"type": "wrap", "name": name})


def wrap(function, name, kind, replay):
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(wrap(function.__func__, name, kind, replay))
    if not (inspect.isroutine(function) or isinstance(function, partial)):
        raise TypeError(f"traced needs a function, and got a {type(function).__name__}. Put @traced directly above the def.")
    if kind not in KINDS:
        raise ValueError(f"The kind of a traced function is one of {', '.join(KINDS)}, and not {kind!r}.")
    step = {"name": name or getattr(function, "func", function).__name__, "kind": kind, "replay": replay}
    if kind == "tool":
        announce(step["name"])

    def call(args, kwargs, is_async=False):
        reply = ask({"type": "begin", "step": step, "args": arguments_of(function, args, kwargs)})
        if "answer" not in reply:
            return run(partial(function, *args, **kwargs), reply)
        answer = reply["answer"]
        return answer_later(answer) if is_async or answer.get("async") else answer_now(answer)

    # Frameworks look at what kind of function a tool is.
    if inspect.iscoroutinefunction(function):

        async def wrapper(*args, **kwargs):
            return await call(args, kwargs, is_async=True)

    elif inspect.isgeneratorfunction(function):

        def wrapper(*args, **kwargs):
            result = call(args, kwargs)
            return (yield from result if inspect.isgenerator(result) else [result])

    elif inspect.isasyncgenfunction(function):

        async def wrapper(*args, **kwargs):
            result = call(args, kwargs)
            if not inspect.isasyncgen(result):
                yield result
                return
            async for item in result:
                yield item

    else:

        def wrapper(*args, **kwargs):
            return call(args, kwargs)

    return wraps(function)(wrapper)


def arguments_of(function, args, kwargs):
    """By name, as a model gives them."""
    try:
        signature = inspect.signature(function)
        given = signature.bind(*args, **kwargs).arguments
    except (TypeError, ValueError):
        return plain({**({"args": args} if args else {}), **kwargs})
    named = {}
    for name, value in given.items():
        parameter = signature.parameters[name]
        if parameter.kind is parameter.VAR_KEYWORD:
            named.update(value)
        elif name not in ("self", "cls") and not INJECTED.search(f"{parameter.annotation} {type(value).__name__}"):
            named[name] = value
    return {name: plain(value) for name, value in named.items()}


def run(function, call):
    with running(call, {}):
        result = function()
    if inspect.iscoroutine(result):
        return run_to_end(result, call)
    end(call, {"result": plain(result)}, lambda: kept_result(result))
    return result


async def run_to_end(coroutine, call):
    with running(call, {"async": True}):
        result = await coroutine
    end(call, {"result": plain(result)}, lambda: {"async": True, **kept_result(result)})
    return result


@contextmanager
def running(call, manner):
    try:
        with coming_from(call.get("origin") or current()):
            yield
    except GeneratorExit:
        raise
    except BaseException as error:
        # Whatever cancelled it, such as a timeout, will do so again in a replay.
        cancelled = "asyncio" in sys.modules and isinstance(error, sys.modules["asyncio"].CancelledError)
        keep = (lambda: {"pending": True}) if cancelled else partial(kept_error, error)
        end(call, {"error": str(error) or type(error).__name__}, lambda: {**manner, **keep()})
        raise


def end(call, outcome, keep):
    if "span" in call:
        ask({"type": "end", "span": call["span"], "outcome": outcome, "ending": keep() if call["keep"] else {}})


def answer_now(answer):
    if "error" in answer:
        raise restored_error(answer["error"], answer.get("python"))
    return restored(answer["python"]) if "python" in answer else answer.get("result")


async def answer_later(answer):
    if answer.get("pending"):
        import asyncio

        await asyncio.Event().wait()
    return answer_now(answer)
