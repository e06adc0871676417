"""The options that several commands share."""

import argparse
from typing import Any, TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_EDGE = '"HEAD|RELATION|TAIL"'
_METAVARS = {
    **{"variant": "V", "alpha": "A", "top_k": "K", "cut": _EDGE, "add": _EDGE, "omit": "WORD"},
    **{"force": '"HOP|RELATION"', "choices": "TEXT", "topic": "NAME", "top": "N"},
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


def model_options() -> argparse.ArgumentParser:
    """A parent for a CommandParser, with the options that choose a workspace and its ablations."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--workspace", default="atlas", metavar="W", help="a name or a folder (default: atlas)")
    parser.add_argument("--parser", metavar="NAME", help="a spaCy pipeline to use instead of the shipped one")
    parser.add_argument("--json", action="store_true", help="print JSON, one object a line")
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
    parser.add_argument("--split", default="test", help="dev or test (default); MetaQA also has ntm-dev and ntm-test")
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
