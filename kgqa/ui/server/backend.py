"""What lies behind the routes: the served workspaces, the tabs' calls, and the queues in which their work runs."""

import logging
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path
from pydantic import ValidationError

from kgqa.answer.answerer import Answerer
from kgqa.answer.options import describe_problems
from kgqa.datasets.catalogue import NEEDS, data_folder
from kgqa.errors import KgqaError
from kgqa.loading import traits_of
from kgqa.model.precision import ALL_THREADS, use_threads
from kgqa.paths import ROOT
from kgqa.ui.server.calls import Call, FileUpload, QueueName
from kgqa.ui.server.refusals import RefusalError
from kgqa.ui.server.request_queues import request_queues
from kgqa.ui.tabs import ask_tab, errors_tab, teach_card, upload_tab
from kgqa.ui.workspace_registry import WorkspaceRegistry

log = logging.getLogger(__name__)

ServerQueue = QueueName | Literal["upload", "analysis"]

MAX_REPLY_BYTES = 20_000_000  # for a stranger
_PREDICTED_AHEAD = 1_000_000  # triples; a larger graph predicts its edges only when asked to
_BUSY = 2  # With more quick requests in hand than this, the server skips what the page asks for unprompted.


class Backend:
    def __init__(
        self, folders: Sequence[Path], local: bool, parser: str | None = None, trained: Sequence[Path] = ()
    ) -> None:
        """`trained` are workspaces that the page made earlier. A damaged one is reported, and the others are served."""
        self.local, self.registry, self._queues = local, WorkspaceRegistry(folders, parser), request_queues()
        for folder in trained:
            try:
                self.registry.add(folder)
            except KgqaError as error:
                print(f"kgqa: {error}", file=sys.stderr)
        tabs = (ask_tab, teach_card, errors_tab, upload_tab)
        declared = [call for tab in tabs for call in tab.calls(self.registry, local)]
        self.calls = {call.name: call for call in declared if isinstance(call, Call) and (local or not call.local_only)}
        self.file_upload = next((call for call in declared if isinstance(call, FileUpload) and local), None)
        self._private_folders = _folders_pattern(folders)

    def warm_up(self, ready: Callable[[], None], everything: bool) -> None:
        """Load what the first toggles would wait for, and call `ready` as soon as the first workspace can answer.

        Without `everything`, only the shipped workspaces that need no download are opened. A large encoder always
        waits for its first visitor.
        """
        use_threads(1)
        registry = self.registry
        wanted = {
            name: manifest
            for name, manifest in registry.manifests.items()
            if (everything or (manifest.graph not in NEEDS and registry.is_shipped(name)))
            and not (self.has_large_encoder(name) or registry.lacking(name))
        }
        for name in list(wanted)[:1]:
            registry.open(name)
        ready()
        for name, manifest in wanted.items():
            if name not in registry.manifests:  # The page has renamed or deleted it meanwhile.
                continue
            predicted = len(registry.open(name).graph.triples) < _PREDICTED_AHEAD
            for variant in manifest.variants:
                state = {"question": "", "workspace": name, "fresh": True, "variant": variant, "predicted": predicted}
                self.call(self.calls["view"], state)

    def has_large_encoder(self, name: str) -> bool:
        return name in self.registry.manifests and traits_of(self.registry.manifests[name]).large_encoder

    def is_busy(self) -> bool:
        return self._queues["quick"].length > _BUSY or self._queues["slow"].length > 0

    async def run(self, queue: ServerQueue, workspace: object, work: Callable[[], str]) -> str:
        """Run `work`, which writes a reply, in the queue that suits it and the workspace that its request names."""
        name = str(workspace or self.registry.resolve(None))
        large, chosen = self.has_large_encoder(name), str(queue)
        if queue == "quick" and name in self.registry.manifests:
            chosen = "waiting" if not self.registry.is_open(name) else "large encoder" if large else queue

        def with_threads() -> str:
            use_threads(ALL_THREADS if large else 1)  # Two small requests finish sooner on a core each.
            self.check_reply_size(len(reply := work()))
            return reply

        return await self._queues[chosen].run(with_threads)

    def check_reply_size(self, size: int) -> None:
        if size > MAX_REPLY_BYTES and not self.local:
            raise RefusalError(413, f"The reply would pass {MAX_REPLY_BYTES:,} bytes, the limit. Ask for less at once.")

    def call(self, declared: Call, given: Any) -> dict[str, Any]:
        return self.guarded(lambda: declared.run(given))

    def guarded(self, action: Callable[[], dict[str, Any] | None]) -> dict[str, Any]:
        """Run `action`, and turn a failure into a reply with an `error`, and with a `status` if it is a bug.

        A stranger learns neither a bug's details, nor in which folders the server keeps its files.
        """
        try:
            reply = action() or {}
        except KgqaError as error:
            reply = {"error": str(error)}
        except ValidationError as error:
            reply = {"error": describe_problems(error.errors())}
        except RefusalError:
            raise
        except Exception as error:
            log.exception("A request failed")
            reply = {"error": f"Something went wrong{f': {error!r}' if self.local else '.'}", "status": 500}
        if reply.get("error") and not self.local:
            return reply | {"error": self._private_folders.sub("…", reply["error"])}
        return reply

    def open(self, name: str | None) -> Answerer:
        """Open a served workspace, or the first if `name` is None. One that lacks its data is refused."""
        if self.registry.lacking(name := self.registry.resolve(name)):
            command = f"kgqa data fetch {self.registry.manifests[name].graph}"
            raise RefusalError(503, f"The data of {name} is missing. Run `{command}`.", 2)
        return self.registry.open(name)


def _folders_pattern(workspaces: Sequence[Path]) -> re.Pattern[str]:
    """Match any path under the server's folders, up to its last part."""
    folders = {
        *workspaces,
        ROOT,
        data_folder(),
        user_data_path(),
        Path.home(),
        Path(sys.prefix),
        Path(tempfile.gettempdir()),
    }
    paths = {str(path) for folder in folders for path in (folder.absolute(), folder.resolve()) if path.name}
    longest_first = "|".join(map(re.escape, sorted(paths, reverse=True)))
    return re.compile(rf"(?:{longest_first})(?:[/\\][^\s/\\]+)*?(?=[/\\][^\s/\\]*(?:\s|$)|\W)")
