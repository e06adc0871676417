"""Queues for work, so that slow requests wait behind one another and not in front of quick ones."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


class RefusalError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class RequestQueue:
    """Used from the event loop only."""

    def __init__(self, workers: int, most: int) -> None:
        self._pool, self._most, self.held = ThreadPoolExecutor(workers), most, 0

    async def run(self, work: Callable[[], Result]) -> Result:
        if self.held >= self._most:
            raise RefusalError(
                503, f"The server is busy: {self._most} such requests are waiting. Try again in a moment."
            )
        self.held += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(work))
        finally:
            self.held -= 1


class RequestQueues:
    def __init__(self) -> None:
        self.quick = RequestQueue(2, 128)  # questions and toggles; more threads would only contend for the interpreter
        self.slow = RequestQueue(2, 16)  # batches, probes, exports, and analyses' figures
        self.choosing = RequestQueue(4, 32)  # one at a time has the large encoder, and toggles pass meanwhile
        self.waiting = RequestQueue(32, 128)  # on a download, on a workspace's opening, or on a glance at some progress
