"""
The guard for Python. Before a model call goes around the gateway, it asks the runner, and cuts the call off if the
runner refuses. It watches sockets and HTTP/2 connections, since nearly every client ends in one of them.

Every Python program under a host imports it, so it imports nothing until it is needed.
"""
import os
import sys

from stillpass_imports import after_import

HEAD_BYTES = 16384
GATEWAY_HOST = "127.0.0.1"


class Candidate:
    """A request that may yet turn out to be a model call. `open` lists, for each rule, what must still be found in it."""

    def __init__(self, address, head, open):
        self.address, self.head, self.open = address.split("?")[0], head, open


class Guard:
    def __init__(self, endpoint, rules_json):
        self.endpoint = endpoint
        self.gateway = "/".join(endpoint.split("/")[:3]) + "/"
        self.rules_json = rules_json
        self.rules = self.candidates = None

    def begin(self, stream, method, address, head):
        import json
        import re
        import weakref

        if self.rules is None:
            self.candidates, self.rules = weakref.WeakKeyDictionary(), json.loads(self.rules_json)
        self.candidates.pop(stream, None)
        if method == "POST" and address.startswith(self.gateway):
            return
        line = method + " " + address.split("?")[0].rstrip("/")
        open = [rule["needs"] for rule in self.rules if re.search(rule["line"], line, re.I)]
        if open:
            self.candidates[stream] = Candidate(address, head, open)

    def inspect(self, stream, data):
        """Raises if `data` shows the request to be a model call that may not leave."""
        candidate = self.candidates.get(stream) if self.candidates else None
        if not candidate:
            return
        import re

        text = bytes(data).decode("latin1")
        candidate.open = [[need for need in needs if not re.search(need, text, re.I)] for needs in candidate.open]
        if not all(candidate.open):
            del self.candidates[stream]
            has_placeholder = "sk-stillpass-" in candidate.head
            self.ask({"address": candidate.address, "hasPlaceholderKey": has_placeholder, "origin": current_origin()})

    def ask(self, report):
        import json
        from http.client import HTTPConnection

        connection = HTTPConnection(self.gateway.split("/")[2], timeout=30)
        try:
            connection.request("POST", self.endpoint[len(self.gateway) - 1 :], json.dumps(report))
            response = connection.getresponse()
            refusal = None if response.status == 200 else response.read().decode()
        except OSError:
            refusal = "the run has ended."
        finally:
            connection.close()
        if refusal is not None:
            # After an OSError, httpx would wait for an answer.
            raise RuntimeError("Stillpass: " + refusal)

    def on_http1(self, stream, data, scheme):
        data = memoryview(data).cast("B")
        if data[:4] in (b"POST", b"GET "):
            import re

            head = bytes(data[:HEAD_BYTES]).decode("latin1")
            line = re.match(r"(POST|GET) (\S+) HTTP/1\.[01]\r\n", head)
            host = re.search(r"\nhost: *(\S*)", head, re.I)
            if line:
                # A request to a proxy names its whole address.
                origin = scheme + "://" + (host.group(1) if host else "") if line.group(2)[0] == "/" else ""
                self.begin(stream, line.group(1), origin + line.group(2), head)
        self.inspect(stream, data)

    def watch(self, kind, method, scheme):
        send = getattr(kind, method)

        def guarded(stream, data, *rest, **named):
            if method == "sendmsg":
                data = list(data)
            for piece in data if method == "sendmsg" else [data]:
                self.on_http1(stream, piece, scheme)
            return send(stream, data, *rest, **named)

        setattr(kind, method, guarded)

    def watch_sockets(self, socket):
        for method in "send", "sendall", "sendmsg":
            self.watch(socket.socket, method, "http")

    def watch_tls(self, ssl):
        self.watch(ssl.SSLSocket, "send", "https")
        self.watch(ssl.SSLSocket, "write", "https")
        self.watch(ssl.SSLObject, "write", "https")

    def watch_http2(self, module):
        send_headers, send_data = module.H2Stream.send_headers, module.H2Stream.send_data

        def guarded_headers(stream, headers, *rest, **named):
            headers = list(headers)
            fields = {as_text(header[0]): as_text(header[1]) for header in headers}
            if ":path" in fields:
                address = "%s://%s%s" % (fields.get(":scheme"), fields.get(":authority"), fields[":path"])
                head = "\n".join([address] + ["%s: %s" % field for field in fields.items()])
                self.begin(stream, fields.get(":method", ""), address, head)
                self.inspect(stream, head.encode("latin1", "replace"))
            return send_headers(stream, headers, *rest, **named)

        def guarded_data(stream, data, *rest, **named):
            self.inspect(stream, data)
            return send_data(stream, data, *rest, **named)

        module.H2Stream.send_headers, module.H2Stream.send_data = guarded_headers, guarded_data

    def admit_placeholder(self, auth):
        """
        botocore sends a token only over TLS. A placeholder on its way to the gateway is no secret. The gateway puts the
        real token in its place, so a header tells it to keep the rule from there on.
        """
        if not hasattr(auth, "BearerAuth"):
            return
        add_auth = auth.BearerAuth.add_auth

        def added(signer, request):
            token = getattr(signer.auth_token, "token", "")
            if not (token.startswith("sk-stillpass-") and request.url.startswith(self.gateway)):
                return add_auth(signer, request)
            for name, value in ("Authorization", "Bearer " + token), ("x-stillpass-needs-tls", "1"):
                del request.headers[name]
                request.headers[name] = value

        auth.BearerAuth.add_auth = added


def current_origin():
    """Only a program that serves several attempts, or that uses `traced()`, keeps track of more than one."""
    origins = sys.modules.get("stillpass_origin")
    return origins.current() if origins else os.environ.get("STILLPASS_ORIGIN", "")


def as_text(value):
    return value.decode("latin1") if isinstance(value, bytes) else value


def keep_gateway_off_proxies():
    """
    On macOS, clients take the system's proxy where no variable names one, and a program may set its own. Setting
    NO_PROXY would turn the system's proxy off for all of the program's calls, so the clients are told directly.
    """

    def for_urllib(request):
        """requests and aiohttp ask the same function."""
        bypass = request.proxy_bypass
        request.proxy_bypass = lambda host, *rest: host.split(":")[0] == GATEWAY_HOST or bypass(host, *rest)

    def for_httpx(httpx):
        def change(client):
            choose = client._transport_for_url
            client._transport_for_url = lambda self, url: (
                self._transport if url.host == GATEWAY_HOST and is_proxy(choose(self, url)) else choose(self, url)
            )

        change(httpx.Client)
        change(httpx.AsyncClient)

    after_import("urllib.request", for_urllib)
    after_import("httpx", for_httpx)
    after_import("httpx2", for_httpx)


def is_proxy(transport):
    """A transport that the program mounted for another reason, such as retries, stays in use."""
    return "Proxy" in type(getattr(transport, "_pool", None)).__name__


def install(endpoint, rules_json):
    guard = Guard(endpoint, rules_json)
    after_import("socket", guard.watch_sockets)
    after_import("ssl", guard.watch_tls)
    after_import("h2.stream", guard.watch_http2)
    after_import("botocore.auth", guard.admit_placeholder)
    keep_gateway_off_proxies()
