"""Queues for requests, so that neither slow work nor one busy visitor holds up the others."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext
from contextvars import copy_context
from typing import TypeVar

from kgqa.ui.server.calls import LOCAL_VISITOR, current_visitor
from kgqa.ui.server.refusals import RefusalError

Result = TypeVar("Result")


class RequestQueue:
    """Runs `workers` requests at once, and holds `capacity` in all. It is used from the event loop only.

    One visitor may take a quarter of the places and half of the workers, so that the next visitor finds both free.
    """

    def __init__(self, workers: int, capacity: int) -> None:
        self._workers, self._capacity = workers, capacity
        self._threads, self._free_workers = ThreadPoolExecutor(workers), asyncio.Semaphore(workers)
        self._places: Counter[str] = Counter()
        self._visitors_workers: dict[str, asyncio.Semaphore] = {}

    @property
    def length(self) -> int:
        """The number of requests that are waiting or running."""
        return self._places.total()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until a worker is free for the current visitor, and keep it for the length of the block."""
        visitor = current_visitor.get()
        if visitor != LOCAL_VISITOR and (held := self._places[visitor]) >= self._capacity / 4:
            raise RefusalError(429, f"Too many of your requests are waiting: {held}. Let them finish first.", 1)
        if self.length >= self._capacity:
            message = f"The server is busy: {self._capacity} such requests are waiting. Try again in a moment."
            raise RefusalError(503, message, 2)
        self._places[visitor] += 1
        share = self._visitors_workers.setdefault(visitor, asyncio.Semaphore(max(self._workers // 2, 1)))
        try:
            async with nullcontext() if visitor == LOCAL_VISITOR else share, self._free_workers:
                yield
        finally:
            self._places[visitor] -= 1
            if not self._places[visitor]:
                del self._places[visitor], self._visitors_workers[visitor]

    async def run(self, work: Callable[[], Result]) -> Result:
        """Run `work` in a thread when its turn comes. It sees the same `current_visitor` as its request."""
        async with self.turn():
            return await asyncio.wrap_future(self._threads.submit(copy_context().run, work))


def request_queues() -> dict[str, RequestQueue]:
    return {
        "quick": RequestQueue(2, 128),  # More threads would only contend for the interpreter.
        "slow": RequestQueue(2, 32),
        "waiting": RequestQueue(32, 128),
        "large encoder": RequestQueue(4, 32),  # One request has the encoder, and toggles pass meanwhile.
        "analysis": RequestQueue(1, 8),  # These are the HTTP API's. The Errors tab has background jobs.
        "upload": RequestQueue(1, 4),  # Each of these holds megabytes, and takes many more while it is read.
    }
