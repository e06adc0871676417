"""The options that several commands share."""

import argparse
from typing import Any, TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_SWITCHES = (
    "variant",
    "alpha",
    "top_k",
    "backward",
    "graph",
    "learned",
    "predicted",
    "cut",
    "add",
    "text",
    "book",
    "omit",
    "force",
)


class CommandParser(argparse.ArgumentParser):
    """The parser of one command."""


def model_options() -> argparse.ArgumentParser:
    """A parent parser with the options that choose a workspace and its ablations."""
    model = argparse.ArgumentParser(add_help=False)
    model.add_argument("--workspace", default="atlas", metavar="W", help="a name or a folder (default: atlas)")
    model.add_argument("--parser", metavar="NAME", help="a spaCy pipeline to use instead of the shipped one")
    model.add_argument("--json", action="store_true", help="print JSON, one object a line")
    ablations = model.add_argument_group("ablations", "A switch that is not given has the value chosen on dev.")
    ablations.add_argument("--variant", default="full", metavar="V", help="trained weights to use (default: full)")
    ablations.add_argument("--alpha", type=float, metavar="A", help="the backward score's share, from 0 to 1")
    ablations.add_argument("--top-k", type=int, metavar="K", help="how many forward candidates are re-scored")
    ablations.add_argument("--no-backward", dest="backward", action="store_false", help="leave out the backward score")
    ablations.add_argument("--no-graph", dest="graph", action="store_false", help="leave out the graph stage")
    ablations.add_argument("--no-text", dest="text", action="store_false", help="leave out the language model's score")
    ablations.add_argument("--no-book", dest="book", action="store_false", help="leave out the open book's facts")
    for source in ("learned", "predicted"):
        ablations.add_argument(f"--{source}", action=argparse.BooleanOptionalAction, help=f"walk {source} edges")
    for edit in ("cut", "add"):
        ablations.add_argument(
            f"--{edit}", action="append", default=[], metavar='"HEAD|RELATION|TAIL"', help=f"{edit} an edge"
        )

    ablations.add_argument("--omit", action="append", default=[], metavar="WORD", help="leave a word out")
    ablations.add_argument(
        "--force", action="append", default=[], metavar='"HOP|RELATION"', help="force a hop's relation"
    )
    return model


def question_options() -> argparse.ArgumentParser:
    """A parent parser for the commands that explain one question."""
    parser = argparse.ArgumentParser(add_help=False, parents=[model_options()])
    parser.add_argument("--choice", action="append", default=[], metavar="TEXT", help="one of two to eight choices")
    parser.add_argument("--topic", action="append", metavar="NAME", help="use this entity instead of the linked one")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="candidates to explain (default: 10)")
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
    return {name: getattr(options, name) for name in _SWITCHES}
