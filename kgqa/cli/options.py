"""The options that several commands share."""

import argparse
import os
from typing import TYPE_CHECKING, Any, TypeAlias

import kgqa
from kgqa.errors import KgqaError

if TYPE_CHECKING:
    from kgqa.answer.answerer import Answerer
    from kgqa.answer.graph_workspace import GraphWorkspace

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_DEFAULT_WORKSPACE = "atlas"
_EDGE = '"HEAD|RELATION|TAIL"'
_METAVARS = {
    **{"variant": "V", "alpha": "A", "top_k": "K", "cut": _EDGE, "add": _EDGE, "omit": "WORD"},
    **{"force": '"HOP|RELATION"', "choices": "TEXT", "topic": "NAME", "top": "N", "reading": "N"},
}
_SINGULAR = {"choices": "choice"}  # the flag is given once for each


class CommandParser(argparse.ArgumentParser):
    """The parser of one command. It makes a flag of each field of the options that its parent parsers ask for.

    It does so only when the command is chosen, because importing pydantic would triple the time of `kgqa --help`.
    """

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if wanted := self.get_default("wanted_options"):
            self.set_defaults(wanted_options=None)
            self._add_options(wanted)
        return super().parse_known_args(args, namespace)

    def _add_options(self, wanted: str) -> None:
        from kgqa.answer.options import Options, SwitchOptions

        ablations = self.add_argument_group("ablations", "A switch that is not given has the value chosen on dev.")
        for name, field in (Options if wanted == "all" else SwitchOptions).model_fields.items():
            group = ablations if name in SwitchOptions.model_fields else self
            flag, about = _SINGULAR.get(name, name).replace("_", "-"), field.description
            if field.annotation is bool:
                group.add_argument(f"--no-{flag}", dest=name, action="store_false", help=f"leave out {about}")
            elif field.annotation == bool | None:
                group.add_argument(f"--{flag}", action=argparse.BooleanOptionalAction, help=about)
            elif field.default == ():
                group.add_argument(f"--{flag}", action="append", metavar=_METAVARS.get(name), help=about)
            else:
                about = about if field.default is None else f"{about} (default: {field.default})"
                group.add_argument(f"--{flag}", default=field.default, metavar=_METAVARS.get(name), help=about)


def add_graph_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that answer straight from files."""
    group = parser.add_argument_group("your own files, without training")
    group.add_argument(
        "--graph", dest="files", nargs="+", action="extend", metavar="FILE", help="tables or graph files"
    )
    group.add_argument("--columns", metavar="HEAD,RELATION,TAIL", help="an edge list's columns, by title or by number")
    group.add_argument("--mapping", metavar="FILE", help="a mapping that says how tables are read")


def open_graph(options: argparse.Namespace) -> "GraphWorkspace | None":
    """Read the files of `--graph` into a workspace, if there are any."""
    if not options.files:
        if options.columns or options.mapping:
            raise KgqaError("--columns and --mapping say how the files of --graph are read. Give --graph too.")
        return None
    if options.workspace not in (None, _DEFAULT_WORKSPACE):
        raise KgqaError("Give either --graph or --workspace.")
    return kgqa.from_graph(options.files, options.columns or (), options.mapping)


def open_chosen(options: argparse.Namespace) -> "Answerer":
    """Open the workspace that a command line chooses with `--workspace` or `--graph`."""
    return open_graph(options) or kgqa.load(options.workspace, parser=options.parser)


def add_workspace_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `open_chosen` reads, and `--json`."""
    parser.add_argument(
        "--workspace", default=_DEFAULT_WORKSPACE, metavar="W", help="a name or a folder (default: atlas)"
    )
    add_graph_options(parser)
    parser.add_argument("--parser", metavar="NAME", help="a spaCy pipeline to use instead of the shipped one")
    parser.add_argument("--json", action="store_true", help="print JSON, one object a line")


def model_options() -> argparse.ArgumentParser:
    """A parent for a CommandParser, with the options that choose a workspace and its ablations."""
    parser = argparse.ArgumentParser(add_help=False)
    add_workspace_options(parser)
    parser.set_defaults(wanted_options="switches")
    return parser


def question_options() -> argparse.ArgumentParser:
    """A parent for the commands that explain one question, which also take choices, a topic and `--top`."""
    parser = model_options()
    parser.set_defaults(wanted_options="all")
    return parser


def evaluation_options() -> argparse.ArgumentParser:
    """A parent parser for the commands that run over a split or a file of questions."""
    parser = argparse.ArgumentParser(add_help=False, parents=[model_options()])
    parser.add_argument(
        "--split",
        default="test",
        help="dev or test (default); the atlas also has natural, and MetaQA ntm-dev and ntm-test",
    )
    parser.add_argument("--questions", metavar="FILE", help="question<TAB>answer|answer, CSV or JSON Lines")
    parser.add_argument(
        "--link",
        action=argparse.BooleanOptionalAction,
        help="remove brackets and case, so that the linker finds the topic (default: as for the stored results)",
    )
    return parser


def switches(options: argparse.Namespace) -> dict[str, Any]:
    """Check the ablations on a command line, and return them as keywords for `Answerer.switches`."""
    from kgqa.answer.options import SwitchOptions

    return SwitchOptions.parse({name: getattr(options, name) for name in SwitchOptions.model_fields}).switch_keywords


def question_keywords(options: argparse.Namespace) -> dict[str, Any]:
    """Check the options of a question on a command line, and return them as keywords for `Answerer.ask`."""
    from kgqa.answer.options import Options

    return Options.parse({name: getattr(options, _SINGULAR.get(name, name)) for name in Options.model_fields}).keywords


def take_question(options: argparse.Namespace) -> None:
    """Require a question. In `--graph staff.csv "who is oldest"` it comes last among the files, and is taken back."""
    files = options.files or []
    if options.question is None and len(files) > 1 and not os.path.exists(files[-1]):  # noqa: PTH110 (it never raises)
        options.question = files.pop()
    if options.question is None:
        raise KgqaError("Give a question.")
