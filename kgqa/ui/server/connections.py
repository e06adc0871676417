"""Bounds on the connections of strangers: how many there are, how long each may stall, and the bytes that they hold.

uvicorn has no time limit for a request's headers, its body or an unread reply. A middleware cannot add one, because it
sees neither unfinished headers nor the buffer of a reply, so the limits are added to uvicorn's protocol.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from typing import cast

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from kgqa.ui.server.visitors import visitor_of

MAX_CONNECTIONS = 500
MAX_HELD_BYTES = 50_000_000  # in the requests and unread replies of all connections together
STALL_SECONDS = 10.0  # A client starts with this much time, and can never have more in hand.
MIN_BYTES_PER_SECOND = 10_000  # Sending or reading this much earns it another second.
SEND_BUFFER_BYTES = 256_000  # of the operating system, for each connection
_MAX_HEADERS = 100
_PARSED_AT_ONCE = 16_384  # bytes; h11 checks the size of headers only between the pieces that it is given
_MAX_PARSING_SECONDS = 0.25  # of CPU time for a request, which only a body in tiny chunks needs


class BoundedProtocol(H11Protocol):
    """Closes a connection whose client is too slow, and makes room at the cost of the visitor who holds the most."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(high=0)  # `pause_writing` then reports every reply that is not sent at once.
        self._request_bytes = self._reply_bytes = self._unsent_bytes = 0
        self._parsing_seconds, self._deadline = 0.0, time.monotonic() + STALL_SECONDS
        self._timer = self.loop.call_soon(self._check_deadline)
        self._make_room(MAX_CONNECTIONS, lambda _: 1)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        if self.cycle:
            self.cycle.body = bytearray()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._reply_bytes and self.conn.their_state is h11.IDLE:  # It asks again without having read the reply.
            return self._drop()
        for start in range(0, len(data), _PARSED_AT_ONCE):
            if self._is_pipelining():
                break
            started = time.thread_time()
            super().data_received(data[start : start + _PARSED_AT_ONCE])
            self._parsing_seconds += time.thread_time() - started
            if len(self.headers or ()) > _MAX_HEADERS or self._parsing_seconds > _MAX_PARSING_SECONDS:
                return self._drop()
            if self.transport.is_closing():
                return None
        if self.conn.their_state is h11.DONE and self.conn.trailing_data[0]:
            self.cycle.keep_alive = False
        if self.conn.our_state is h11.SEND_RESPONSE:  # The body of a request that was refused is not kept.
            self._request_bytes += len(data)
            self._earn_time(len(data))
            self._make_room(MAX_HELD_BYTES, BoundedProtocol._held_bytes)
        return None

    def on_response_complete(self) -> None:
        self._request_bytes, self._parsing_seconds = 0, 0.0
        self._deadline = time.monotonic() + STALL_SECONDS
        super().on_response_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._unsent_bytes = self.transport.get_write_buffer_size()
        self._reply_bytes = self._unsent_bytes + 2 * SEND_BUFFER_BYTES  # The part that was sent is not freed yet.
        self._deadline = time.monotonic() + STALL_SECONDS
        self._make_room(MAX_HELD_BYTES, BoundedProtocol._held_bytes)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._reply_bytes = self._unsent_bytes = 0
        self._deadline = time.monotonic() + STALL_SECONDS

    def _is_pipelining(self) -> bool:
        """Tell whether more arrives while a request is being answered. That is dropped, and the reply is the last."""
        if pipelining := self.conn.their_state in (h11.DONE, h11.MUST_CLOSE):
            self.cycle.keep_alive = False
            self.flow.pause_reading()
        return pipelining

    def _held_bytes(self) -> int:
        return self._request_bytes + self._reply_bytes

    def _waits_for_client(self) -> bool:
        receiving = self.conn.their_state in (h11.IDLE, h11.SEND_BODY) and not self.flow.read_paused
        return receiving or self._reply_bytes > 0

    def _earn_time(self, transferred_bytes: int) -> None:
        earned = transferred_bytes / MIN_BYTES_PER_SECOND
        self._deadline = min(self._deadline + earned, time.monotonic() + STALL_SECONDS)

    def _check_deadline(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        self._earn_time(max(self._unsent_bytes - unsent, 0))
        self._unsent_bytes = unsent
        if not self._waits_for_client():
            self._deadline = time.monotonic() + STALL_SECONDS
        if time.monotonic() > self._deadline:
            self._drop()
        else:
            self._timer = self.loop.call_later(STALL_SECONDS / 10, self._check_deadline)

    def _make_room(self, limit: int, size: Callable[["BoundedProtocol"], int]) -> None:
        """If the connections' sizes add up to more than `limit`, drop the heaviest visitors', stalled ones first.

        A tenth more is dropped than must be, so that a flood does not cause this ranking for every connection.
        """
        connections = cast(set[BoundedProtocol], self.connections)
        if (total := sum(map(size, connections))) <= limit:
            return
        held: Counter[str] = Counter()
        ranks = {}  # what each connection's visitor holds with it and with all their more active connections
        for connection in sorted(filter(size, connections), key=BoundedProtocol._idleness):
            held[visitor := connection._visitor()] += size(connection)
            ranks[connection] = held[visitor], connection._idleness()
        for connection in sorted(ranks, key=ranks.__getitem__, reverse=True):
            if total > 0.9 * limit:
                total -= size(connection)
                connection._drop()

    def _idleness(self) -> tuple[bool, float]:
        return self._waits_for_client(), -self._deadline

    def _visitor(self) -> str:
        """Behind a proxy, a connection is the proxy's until the headers of its first request have been read."""
        return visitor_of(self.scope or {"client": self.client})

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()
