"""One run of `kgqa train`, started from the Your graph tab in a process of its own."""

import json
import secrets
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from kgqa.errors import KgqaError
from kgqa.training.destination import discard_progress


class Training:
    """Follows the process's progress. However it ends, it leaves either a whole workspace or nothing."""

    def __init__(self, out: Path, arguments: Sequence[str], inputs: ExitStack, on_done: Callable[[Path], Any]) -> None:
        """`inputs` holds the files that the `arguments` name, and is closed when the process has ended."""
        self.id, self.name = secrets.token_hex(8), out.name
        self.state = "running"  # then "done", "cancelled" or "failed"
        self.steps: list[str] = []
        self.share: float | None = None  # of the latest step
        self.result: dict[str, Any] = {}  # what `kgqa train --json` prints last
        self.failure = ""
        self._out, self._inputs, self._on_done, self._cancelled = out, inputs, on_done, False
        self._errors = inputs.enter_context(TemporaryFile("w+", encoding="utf-8", errors="replace"))  # noqa: SIM115
        command = [sys.executable, "-m", "kgqa", "train", "--json", f"--out={out}", *arguments]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._errors, text=True)
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._follower.start()

    def cancel(self) -> None:
        """End the process, and wait until what it left has been cleared away."""
        self._cancelled = True
        self._process.kill()
        self._follower.join()

    def _follow(self) -> None:
        with self._inputs, self._process:
            for line in self._process.stdout or ():
                with suppress(ValueError):  # a library may print too
                    self._record(json.loads(line))
            self._process.wait()
            try:
                state = self._finish()
            except (KgqaError, OSError) as error:
                state, self.failure = "failed", str(error)
        self.state = state

    def _record(self, event: dict[str, Any]) -> None:
        if "folder" in event:
            self.result = event
        elif event.get("step"):
            self.steps, self.share = list(dict.fromkeys([*self.steps, event["step"]])), event["share"]

    def _finish(self) -> str:
        if self.result:
            self._on_done(self._out)
            return "done"
        discard_progress(self._out)
        if self._cancelled:
            return "cancelled"
        self._errors.seek(0)
        last = self._errors.read().strip().rpartition("\n")[2]
        raise KgqaError(last.removeprefix("kgqa: ") if last.startswith("kgqa: ") else f"Training stopped early. {last}")
