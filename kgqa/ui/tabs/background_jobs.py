"""Analyses that run in the background, one at a time, for as long as a visitor waits for them."""

import sys
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.run import Progress
from kgqa.ui.tabs.errors_store import BoundedStore

MAX_WAITING = 16
_TIMEOUT = 120  # seconds without a poll, after which a job ends; a hidden browser tab polls once a minute
_JOB_BYTES, _RECORD_BYTES = 100_000, 500  # an analysis's plots and slices; a record without its texts
_CELL_BYTES = 250  # a further column of a record, with its slice

Work = Callable[[Progress], Analysis]


class Watcher(NamedTuple):
    visitor: str  # the network address
    tab: str  # a random name that each browser tab gives itself


class _AbandonedError(Exception):
    """No one waits for the job any more."""


@dataclass
class Job:
    share: float = 0.0  # of the work that is done
    result: Analysis | None = None
    error: Exception | None = None
    last_polled: dict[Watcher, float] = field(default_factory=dict)


class Jobs:
    def __init__(self, finished: BoundedStore[Job], max_per_visitor: int = MAX_WAITING) -> None:
        self._finished, self._max_per_visitor = finished, max_per_visitor
        self._unfinished: dict[Hashable, Job] = {}
        self._lock, self._turn = threading.Lock(), threading.Lock()

    def watch(self, watcher: Watcher, wanted: Mapping[Hashable, Work], start: bool) -> list[Job | None]:
        """Give the job for each key. With `start`, missing ones begin, and the watcher waits for exactly these.

        A job that no one waits for ends.
        """
        with self._lock:
            for job in self._unfinished.values():
                job.last_polled.pop(watcher, None)
            jobs = []
            for key, work in wanted.items():
                found = self._finished.get(key)
                if not found and start:
                    found = self._unfinished.get(key) or self._begin(key, work, watcher.visitor)
                    found.last_polled[watcher] = time.monotonic()
                if found and found.error:  # it is reported once, and may be tried again
                    self._finished.discard(key)
                jobs.append(found)
            return jobs

    def _begin(self, key: Hashable, work: Work, visitor: str) -> Job:
        awaited = sum(any(w.visitor == visitor for w in job.last_polled) for job in self._unfinished.values())
        if awaited >= self._max_per_visitor:
            raise KgqaError("You are already waiting for other analyses. Let them finish, or cancel them.")
        if len(self._unfinished) >= MAX_WAITING:
            raise KgqaError("Too many analyses are waiting. Try again in a minute.")
        job = self._unfinished[key] = Job()
        threading.Thread(target=self._run, args=(key, job, work, visitor), daemon=True).start()
        return job

    def _run(self, key: Hashable, job: Job, work: Work, visitor: str) -> None:
        finished = Job(1.0)  # a new object, so that one that was handed out while running never looks finished

        def progress(share: float) -> None:
            with self._lock:
                job.share = share
                if all(time.monotonic() - polled >= _TIMEOUT for polled in job.last_polled.values()):
                    del self._unfinished[key]
                    raise _AbandonedError

        try:
            while not self._turn.acquire(timeout=0.2):
                progress(0.0)
            try:
                progress(0.0)
                finished.result = work(progress)
            finally:
                self._turn.release()
        except _AbandonedError:
            return
        except KgqaError as refusal:  # without its traceback, which would keep all the questions in memory
            finished.error = KgqaError(str(refusal))
        except Exception as failure:  # raised again in the visitor's request
            finished.error = failure
        size = _JOB_BYTES + (_estimate_bytes(finished.result) if finished.result else 0)
        with self._lock:
            self._finished.put(key, finished, size, visitor)
            del self._unfinished[key]


def _estimate_bytes(analysis: Analysis) -> int:
    """Estimate the memory that an analysis holds, with the copies of its texts that searching and grouping make."""
    texts = (t for r in analysis for t in (r.question, r.question, r.best or "", r.false_edge, *r.gold, *r.choices))
    cells = sum(_CELL_BYTES + len(value) for record in analysis for _, value in record.columns)
    return _RECORD_BYTES * len(analysis) + cells + sum(sys.getsizeof(text) + len(text) + 8 for text in texts)
