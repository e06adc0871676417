"""Analyses that run in the background, one at a time, for as long as a visitor waits for them."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field

from cachetools import LRUCache

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.run import Progress
from kgqa.evaluation.analysis.selection import Analysis

_KEPT, _MOST_WAITING = 12, 16
_PATIENCE = 120  # seconds without a visitor's asking, after which a job ends; a hidden tab asks once a minute


class _UnwantedError(Exception):
    pass


@dataclass
class Job:
    share: float = 0.0
    result: Analysis | None = None
    error: Exception | None = None
    watchers: dict[str, float] = field(default_factory=dict)  # when each visitor last asked


class Jobs:
    def __init__(self) -> None:
        self._finished: LRUCache[Hashable, Job] = LRUCache(_KEPT)
        self._open: dict[Hashable, Job] = {}
        self._lock, self._turn = threading.Lock(), threading.Lock()

    def watch(
        self, visitor: str, wanted: Mapping[Hashable, Callable[[Progress], Analysis]], start: bool
    ) -> list[Job | None]:
        """The visitor now waits for these only, and for none without `start`. A job that no one waits for ends."""
        with self._lock:
            for job in self._open.values():
                job.watchers.pop(visitor, None)
            jobs = []
            for key, work in wanted.items():
                found = self._finished.get(key)
                if not found and start:
                    found = self._open.get(key) or self._begin(key, work)
                    found.watchers[visitor] = time.monotonic()
                if found and found.error:  # it is told once, and may be tried again
                    del self._finished[key]
                jobs.append(found)
            return jobs

    def _begin(self, key: Hashable, work: Callable[[Progress], Analysis]) -> Job:
        if len(self._open) >= _MOST_WAITING:
            raise KgqaError("Too many analyses are waiting. Try again in a minute.")
        job = self._open[key] = Job()
        threading.Thread(target=self._run, args=(key, job, work), daemon=True).start()
        return job

    def _run(self, key: Hashable, job: Job, work: Callable[[Progress], Analysis]) -> None:
        result, error = None, None

        def progress(share: float) -> None:
            with self._lock:
                job.share = share
                if time.monotonic() - max(job.watchers.values(), default=-_PATIENCE) >= _PATIENCE:
                    del self._open[key]
                    raise _UnwantedError

        try:
            while not self._turn.acquire(timeout=0.2):
                progress(0.0)
            try:
                progress(0.0)
                result = work(progress)
            finally:
                self._turn.release()
        except _UnwantedError:
            return
        except Exception as failure:  # raised again in the visitor's request
            error = failure
        with self._lock:  # a new Job, so that one that was handed out while open never looks finished
            self._finished[key] = Job(1.0, result, error)
            del self._open[key]
