"""The `kgqa` command: its arguments."""

import argparse
import atexit
import gc
import io
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import kgqa
from kgqa.cli import analysis, basic, hosting, training
from kgqa.errors import KgqaError


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(200_000)  # the imports make millions of objects that are never garbage
    atexit.register(gc.freeze)  # or Python spends a second on them as it exits
    try:
        options.run(options)
    except KgqaError as error:
        print(f"kgqa: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # `kgqa ask --file ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="kgqa", description=kgqa.__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="open the page and the HTTP endpoint")
    serve.add_argument("--workspace", action="append", metavar="W", help="a name or a folder (default: all shipped)")
    serve.add_argument("--port", type=int, help="default: GRADIO_SERVER_PORT, or the first free one from 7860")
    serve.add_argument("--local", action="store_true", help="visitors are you: loopback only, and errors in full")
    serve.add_argument("--open", action="store_true", help="open the page in a browser")
    serve.add_argument("--parser", metavar="NAME", help="a spaCy pipeline to use instead of each workspace's own")
    serve.set_defaults(run=basic.serve)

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

    about = argparse.ArgumentParser(add_help=False, parents=[model])
    about.add_argument("--choice", action="append", default=[], metavar="TEXT", help="one of two to eight choices")
    about.add_argument("--topic", action="append", metavar="NAME", help="use this entity instead of the linked one")
    about.add_argument("--top", type=int, default=10, metavar="N", help="candidates to explain (default: 10)")

    ask = commands.add_parser("ask", parents=[about], help="answer and explain a question, or a file of them")
    asked = ask.add_mutually_exclusive_group(required=True)
    asked.add_argument("question", nargs="?", help="plain English; [brackets] force the topic")
    asked.add_argument("--file", help='a question a line, or JSON Lines with "question" and "choices"; - is stdin')
    ask.set_defaults(run=basic.ask)

    over = argparse.ArgumentParser(add_help=False, parents=[model])
    over.add_argument("--split", default="test", help="dev or test (default); MetaQA also has ntm-dev and ntm-test")
    over.add_argument("--questions", metavar="FILE", help="question<TAB>answer|answer, CSV or JSON Lines")
    over.add_argument("--link", action="store_true", help="remove brackets and case, so the linker finds the topic")
    commands.add_parser("eval", parents=[over], help="measure hits@1, F1 and MRR").set_defaults(run=basic.evaluate)
    _add_workbench(commands, about, over)

    _add_training(commands)

    space = commands.add_parser("export-space", help="write a folder to upload as a Hugging Face Space")
    space.add_argument("folder", type=Path, metavar="FOLDER")
    space.add_argument("--workspace", action="append", metavar="W", help="a name or a folder, besides the atlas")
    space.add_argument("--static", action="store_true", help="a gallery of explanations, for a free static Space")
    space.add_argument("--questions", metavar="FILE", help="with --static: more questions for the first workspace")
    space.add_argument("--force", action="store_true", help="replace an earlier export")
    space.set_defaults(run=hosting.export_space)

    data = commands.add_parser("data", help="list or fetch the benchmarks' data").add_subparsers(required=True)
    data.add_parser("list", help="each data set, its licence, and whether it is here").set_defaults(run=basic.list_data)
    fetch = data.add_parser("fetch", help="download a data set into KGQA_DATA, or the user's cache folder")
    fetch.add_argument("name", help="a data set, or a workspace that needs one")
    fetch.set_defaults(run=basic.fetch_data)
    return parser


def _add_training(commands: Any) -> None:
    columns = {"metavar": "HEAD,RELATION,TAIL", "help": "a table's columns, by title or by number from 1"}
    train = commands.add_parser("train", help="train a workspace on your graph, or from a recipe; it resumes")
    source = train.add_mutually_exclusive_group(required=True)
    source.add_argument("recipe", nargs="?", help="a shipped recipe's name, or a TOML file")
    source.add_argument(
        "--graph", nargs="+", action="extend", metavar="FILE", help="edge lists, RDF, GraphML or node files"
    )
    train.add_argument("--out", type=Path, metavar="FOLDER", help="default: NAME-trained")
    train.add_argument("--force", action="store_true", help="replace the workspace in FOLDER")
    graph = train.add_argument_group("with --graph")
    graph.add_argument("--questions", metavar="FILE", help="question<TAB>answer|answer, CSV or JSON Lines")
    graph.add_argument("--phrases", metavar="FILE", help="a TOML file of ways to say the relations")
    graph.add_argument("--columns", **columns)
    graph.add_argument("--variants", metavar="A,B", help="others to train after full, or all")
    graph.add_argument(
        "--json", action="store_true", help="print the progress and the result as JSON, one object a line"
    )
    recipe = train.add_argument_group("with a recipe")
    recipe.add_argument("--only-full", action="store_true", help="train no variant but full")
    recipe.add_argument("--until", choices=("prepare", "fit"), help="stop after this stage, to go on elsewhere")
    train.set_defaults(run=training.train)

    inspect = commands.add_parser("inspect", help="show how graph files read, and every row that is skipped")
    inspect.add_argument("files", nargs="+", metavar="FILE")
    inspect.add_argument("--columns", **columns)
    inspect.add_argument("--json", action="store_true", help="print one JSON object")
    inspect.set_defaults(run=training.inspect)


def _add_workbench(commands: Any, about: argparse.ArgumentParser, over: argparse.ArgumentParser) -> None:
    probe = commands.add_parser("probe", parents=[about], help="ask why not, find the smallest cut, or export")
    probe.add_argument("question")
    what = probe.add_mutually_exclusive_group(required=True)
    what.add_argument("--why-not", metavar="NAME", help="why this entity or choice is not the answer")
    what.add_argument("--smallest-cut", action="store_true", help="the fewest cuts that change the answer")
    what.add_argument("--words", action="store_true", help="the effect of leaving each word out")
    what.add_argument("--export", type=Path, metavar="FILE", help="write the explanation as .json, .svg or .html")
    probe.set_defaults(run=analysis.probe)

    paired = argparse.ArgumentParser(add_help=False, parents=[over])
    paired.add_argument(
        "--against", metavar="SETTINGS", help='a baseline: a variant, then switches, as in "full --no-graph"'
    )
    analyse = commands.add_parser("analyse", parents=[paired], help="the causes of the errors, and the worst slices")
    only = analyse.add_argument_group("filters")
    only.add_argument("--search", default="", metavar="WORDS", help="in the question, gold or the first candidate")
    only.add_argument("--hops", type=int, metavar="N")
    only.add_argument("--chain", help='as listed, such as "borders > currency"')
    only.add_argument("--cause", help="one of the keys that the summary lists")
    only.add_argument("--confidence", type=float, nargs=2, default=(0, 1), metavar=("LOW", "HIGH"))
    only.add_argument("--show", choices=("wrong", "right", "all", "fixed", "broken"), default="wrong")
    analyse.add_argument(
        "--limit", type=int, default=10, metavar="N", help="questions and slices printed (default: 10)"
    )
    analyse.add_argument("--csv", type=Path, metavar="FILE", help="write all the questions that the filters leave")
    analyse.set_defaults(run=analysis.analyse, baseline=_baseline(over))

    report = commands.add_parser("report", parents=[paired], help="write the whole analysis as one HTML file")
    report.add_argument("--out", type=Path, metavar="FILE", help="default: WORKSPACE-report.html")
    report.add_argument("--notes", action="store_true", help="include your tags and notes")
    report.set_defaults(run=analysis.report, baseline=_baseline(over))

    notes = commands.add_parser("notes", help="print all notes as CSV, or change one question's")
    notes.add_argument("question", nargs="?")
    notes.add_argument("--workspace", metavar="NAME", help="default: atlas for a question, and otherwise all")
    notes.add_argument("--tags", metavar="A,B", help="the question's tags; empty to remove them")
    notes.add_argument("--text", help="its note; empty to remove it")
    notes.add_argument("--json", action="store_true", help="print JSON, one object a line")
    notes.set_defaults(run=analysis.notes)


def _baseline(over: argparse.ArgumentParser) -> Callable[[str], argparse.Namespace]:
    parser = argparse.ArgumentParser("kgqa --against", parents=[over])
    return lambda settings: parser.parse_args(["--variant", *shlex.split(settings)])
