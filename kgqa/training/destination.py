"""The folder that a run writes: nothing is replaced unasked, and it appears only when it is whole."""

import shutil
from pathlib import Path

from filelock import FileLock, Timeout

from kgqa.errors import KgqaError
from kgqa.workspace.locations import MANIFEST, is_workspace_file

STAMP = "recipe.json"
_LOCK, _REPLACED = "lock", "replaced"


class Destination:
    def __init__(self, out: Path, force: bool) -> None:
        self._given, self._force, self.out = out, force, out.resolve()
        self._check()
        self.work = self.out.with_name(self.out.name + ".work")
        self._lock = FileLock(self.work / _LOCK, blocking=False, thread_local=False)

    def claim(self, key: str) -> None:
        """Keep the stages of an earlier run only if it had the same `key`."""
        stamp = self.work / STAMP
        if not stamp.exists() and any(path.name != _LOCK for path in self.work.glob("*")):
            raise KgqaError(f"Training keeps its progress in {self.work}, which holds other files. Move it away.")
        try:
            self.work.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            if (self.work / _REPLACED).exists() and not self.out.exists():  # killed between the two renames
                (self.work / _REPLACED).rename(self.out)
                self._check()
            if not stamp.exists() or stamp.read_text(encoding="utf-8", errors="replace") != key:
                self._clear()
                stamp.write_text(key, encoding="utf-8")
        except Timeout:
            raise KgqaError(
                f"Another run is training into {self._given}. Wait for it, or give another --out."
            ) from None
        except OSError as error:
            raise KgqaError(f"{self._given} cannot be written: {error.strerror}. Give another --out.") from error

    def publish(self, draft: Path) -> None:
        """Files that the user put into a replaced workspace are kept."""
        self._check()
        if self.out.exists():
            for path in self.out.rglob("*"):
                if not path.is_dir() and not is_workspace_file(name := path.relative_to(self.out)):
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).unlink(missing_ok=True)
                    shutil.copy2(path, draft / name, follow_symlinks=False)
            shutil.rmtree(self.work / _REPLACED, ignore_errors=True)
            self.out.rename(self.work / _REPLACED)
        draft.rename(self.out)
        self._clear()
        self.close()
        shutil.rmtree(self.work, ignore_errors=True)

    def close(self) -> None:
        self._lock.release(force=True)

    def _check(self) -> None:
        out = self._given
        if out.exists() and (out.is_file() or any(out.iterdir())):
            if not (out / MANIFEST).exists():
                raise KgqaError(f"{out} exists and is not a workspace. Give --out another folder.")
            if not self._force:
                raise KgqaError(f"{out} already holds a workspace. Pass --force to replace it, or give --out.")

    def _clear(self) -> None:
        """The stamp is spoiled first and stays, so that a run killed meanwhile neither trusts nor disowns the rest."""
        (self.work / STAMP).write_bytes(b"")
        for path in self.work.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name not in (STAMP, _LOCK):
                path.unlink()
