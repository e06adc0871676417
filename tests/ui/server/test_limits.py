"""The limits on strangers, around a small application that has no model."""

import asyncio
import http.client
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from limits import RateLimitItemPerHour
from starlette.requests import Request
from starlette.responses import Response

from kgqa.errors import KgqaError
from kgqa.ui.server import connections, visitors
from kgqa.ui.server.access_control import AccessControl
from kgqa.ui.server.bodies import parse_json, read_body
from kgqa.ui.server.calls import LOCAL_VISITOR, current_visitor
from kgqa.ui.server.listening import start_server
from kgqa.ui.server.refusals import RefusalError
from kgqa.ui.server.request_queues import RequestQueue

LARGE = 4_000_000


async def echo(scope, receive, send):
    """Reply to /api/large with many bytes, and to anything else with the visitor's address."""
    if scope["type"] == "http":
        await read_body(Request(scope, receive), LARGE)
        await Response(b"x" * LARGE if scope["path"] == "/api/large" else current_visitor.get())(scope, receive, send)


class Server:
    def __init__(self, stack, local=False, password=""):
        listener, self._stack = socket.create_server(("127.0.0.1", 0)), stack
        self.port = listener.getsockname()[1]
        start_server(AccessControl(echo, local, password), listener, local, visitors.trusted_proxies())

    def send(self, path="/api/ask", method="POST", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        self.last = connection.getresponse()
        return self.last.status, self.last.read().decode()

    def connect(self, sent=b""):
        client = self._stack.enter_context(socket.socket())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
        client.settimeout(30)
        client.connect(("127.0.0.1", self.port))
        with suppress(ConnectionError):
            client.sendall(sent)
        return client


@pytest.fixture
def serve(monkeypatch):
    for name in ("SPACE_ID", "KGQA_PROXIES"):
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as stack:
        yield lambda **options: Server(stack, **options)


def head(path="/api/ask", length=0, more=""):
    return f"POST {path} HTTP/1.1\r\nHost: here\r\nContent-Length: {length}\r\n{more}\r\n".encode()


def read_until_closed(client):
    received = b""
    with suppress(ConnectionError):
        while chunk := client.recv(100_000):
            received += chunk
    return received


@pytest.mark.parametrize(
    "sent", [b"", b"POST /api/ask HTTP/1.1\r\nHost: he", head(length=LARGE) + b"x" * (LARGE - 1)], ids=len
)
def test_a_stalled_request_is_closed(serve, monkeypatch, sent):
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.3)
    assert read_until_closed(serve().connect(sent)) == b""


def test_a_trickle_earns_no_time(serve, monkeypatch):
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.3)
    client = serve().connect(head(length=1_000))
    with pytest.raises(ConnectionError):
        for _ in range(999):
            client.sendall(b"x")
            threading.Event().wait(0.02)


def test_an_unread_reply_is_dropped(serve, monkeypatch):
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.3)
    server = serve()
    unread = server.connect(head("/api/large"))
    unread.recv(1)
    for _ in range(2):  # Each of these is closed only after the time that a client has in hand.
        read_until_closed(server.connect())
    assert len(read_until_closed(unread)) < LARGE / 2


@pytest.mark.parametrize(
    "request_", [head("/api/large"), head(length=LARGE) + b"x" * (LARGE - 1)], ids=["reply", "body"]
)
def test_stalled_connections_give_up_their_bytes_to_newer_ones(serve, monkeypatch, request_):
    monkeypatch.setattr(connections, "STALL_SECONDS", 600)
    monkeypatch.setattr(connections, "MAX_HELD_BYTES", 2.5 * LARGE)
    monkeypatch.setenv("KGQA_PROXIES", "127.0.0.1")
    server = serve()
    oldest, *_ = [server.connect(request_) for _ in range(6)]
    assert len(server.send("/api/large", X_Forwarded_For="192.0.2.1")[1]) == LARGE
    assert len(read_until_closed(oldest)) < LARGE / 2


def test_the_visitor_with_the_most_connections_loses_one(serve, monkeypatch):
    monkeypatch.setattr(connections, "STALL_SECONDS", 600)
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 6)
    monkeypatch.setenv("KGQA_PROXIES", "127.0.0.1")
    server = serve()

    def waiting(visitor):
        client = server.connect(head(length=1, more=f"X-Forwarded-For: {visitor}\r\nExpect: 100-continue\r\n"))
        assert b"100 Continue" in client.recv(100)
        return client

    modest, greedy = waiting("192.0.2.1"), [waiting("192.0.2.2") for _ in range(12)]
    modest.sendall(b"x")
    assert modest.recv(12) == b"HTTP/1.1 200" and read_until_closed(greedy[0]) == b""


@pytest.mark.parametrize(
    ("sent", "replies"), [(head() * 50, 1), (head(more="a: b\r\n" * 200), 0)], ids=["pipe", "many"]
)
def test_pipelined_requests_and_floods_of_headers_are_not_kept(serve, sent, replies):
    assert read_until_closed(serve().connect(sent)).count(b"200 OK") == replies


def test_a_body_of_very_many_values_is_not_parsed():
    with pytest.raises(RefusalError, match="values"):
        parse_json(b"[" + b"[]," * 100_000 + b"[]]")


@pytest.mark.parametrize(
    ("variables", "forwarded", "visitor"),
    [
        ({}, "192.0.2.1", "127.0.0.1"),
        ({"KGQA_PROXIES": "10.0.0.0/8"}, "192.0.2.1", "127.0.0.1"),
        ({"KGQA_PROXIES": "127.0.0.1"}, "198.51.100.7, 192.0.2.1", "192.0.2.1"),
        ({"SPACE_ID": "a/b"}, "10.1.1.1, forged, 192.0.2.1, 10.16.3.80", "192.0.2.1"),
        ({"SPACE_ID": "a/b"}, "2001:db8::1:2:3:4", "2001:db8::/64"),
        ({"SPACE_ID": "a/b"}, "local", "unknown"),
    ],
)
def test_a_visitor_is_the_last_address_that_is_no_trusted_proxy(serve, monkeypatch, variables, forwarded, visitor):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert serve().send(X_Forwarded_For=forwarded) == (200, visitor)


def test_every_proxy_cannot_be_trusted_at_once(monkeypatch):
    monkeypatch.setenv("KGQA_PROXIES", "*")
    with pytest.raises(KgqaError, match="must list addresses"):
        visitors.trusted_proxies()


@pytest.mark.parametrize(("method", "path"), [("POST", "/api/ask"), ("GET", "/theme.css")])
def test_a_visitor_over_the_rate_is_refused_whatever_they_forge(serve, monkeypatch, method, path):
    monkeypatch.setattr(visitors, "RATES", dict.fromkeys(visitors.RATES, RateLimitItemPerHour(3)))
    monkeypatch.setenv("SPACE_ID", "a/b")
    server, local = serve(), serve(local=True)
    statuses = [server.send(path, method, X_Forwarded_For=f"198.51.100.{n}, 192.0.2.1")[0] for n in range(5)]
    assert statuses == [200, 200, 200, 429, 429] and 0 < int(server.last.headers["Retry-After"]) <= 3_600
    assert server.send(path, method, X_Forwarded_For="192.0.2.2")[0] == 200
    assert {local.send(path, method) for _ in range(5)} == {(200, LOCAL_VISITOR)}


def test_after_ten_wrong_passwords_even_the_right_one_must_wait(serve, monkeypatch):
    monkeypatch.setenv("KGQA_PROXIES", "127.0.0.1")
    server = serve(password="sesame")
    assert {server.send(X_Password=given)[0] for given in ["", "sesame"] * 11} == {401, 200}  # Neither is a guess.
    assert [server.send(X_Password=str(guess))[0] for guess in range(11)] == [401] * 10 + [429]
    status, reply = server.send(X_Password="sesame")
    assert status == 429 and "wrong passwords" in reply
    assert server.send(X_Password="sesame", X_Forwarded_For="192.0.2.1")[0] == 200


def test_a_visitor_gets_a_share_of_a_queue_and_a_full_one_recovers():
    queue, release = RequestQueue(2, 8), threading.Event()

    async def submit(visitor, work=release.wait):
        current_visitor.set(visitor)
        return await queue.run(work)

    async def crowd():
        held = [asyncio.create_task(submit("greedy")) for _ in range(2)]
        await asyncio.sleep(0)
        with pytest.raises(RefusalError, match="429"):
            await submit("greedy")
        assert await submit("other", current_visitor.get) == "other"
        held += [asyncio.create_task(submit(LOCAL_VISITOR)) for _ in range(6)]
        await asyncio.sleep(0)
        with pytest.raises(RefusalError, match="503"):
            await submit("other")
        release.set()
        return [*await asyncio.gather(*held), await submit("greedy")]

    with ThreadPoolExecutor(1) as pool:  # Playwright holds this thread's event loop.
        try:
            assert pool.submit(asyncio.run, crowd()).result(60) == [True] * 9
        finally:
            release.set()
