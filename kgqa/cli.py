"""The `kgqa` command. Each subcommand imports what it needs, so that `--help` is quick."""

import argparse
import gc
import io
import json
import logging
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import kgqa
from kgqa.errors import KgqaError

_SWITCHES = ("variant", "alpha", "top_k", "backward", "graph", "learned", "predicted", "cut", "add", "text", "book")


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(200_000)  # the imports make millions of objects that are never garbage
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


def _serve(options: argparse.Namespace) -> None:
    from kgqa.ui.server import serve

    serve(options.workspace, options.port, options.local, options.open)


def _ask(options: argparse.Namespace) -> None:
    from kgqa.answer.plain_text import plain_text
    from kgqa.evaluation.question_files import read_texts
    from kgqa.text.choices import clean_choices

    questions = [options.question] if options.file is None else read_texts(options.file)
    clean_choices(options.choice)  # before the wait for the model
    workspace = kgqa.load(options.workspace, parser=options.parser)
    for number, explanation in enumerate(
        workspace.ask_many(
            questions, choices=options.choice, topic=options.topic, top=options.top, **_switches(options)
        )
    ):
        print(explanation.to_json() if options.json else "\n" * bool(number) + plain_text(explanation))


def _eval(options: argparse.Namespace) -> None:
    from kgqa.evaluation.measure import grade, summarise, with_graph_names
    from kgqa.evaluation.question_files import read_questions
    from kgqa.evaluation.report import format_summary

    given = read_questions(options.questions) if options.questions else None
    workspace = kgqa.load(options.workspace, parser=options.parser)
    questions, absent = with_graph_names(workspace, given or workspace.questions(options.split))
    if absent:
        listed = "; ".join(absent[:5])
        print(f"kgqa: {len(absent):,} gold answers are not in the graph and count as missed: {listed}", file=sys.stderr)
    summary = summarise(list(grade(workspace, questions, options.link, **_switches(options))))
    heading = {"workspace": workspace.name, "variant": options.variant}
    print(json.dumps(heading | summary) if options.json else format_summary(summary))


def _train(options: argparse.Namespace) -> None:
    started = time.monotonic()
    from kgqa.evaluation.report import format_summary
    from kgqa.evaluation.results import record_results
    from kgqa.training.choice.pipeline import ChoiceRun
    from kgqa.training.pipeline import Run
    from kgqa.training.recipe import Recipe, read_recipe

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("kgqa").setLevel(logging.INFO)
    recipe, beside = read_recipe(options.recipe)
    if options.only_full:
        recipe = replace(recipe, variants=("full",))
    out = options.out or Path(f"{recipe.name}-trained")
    run = (
        Run(recipe, beside, out, options.force) if isinstance(recipe, Recipe) else ChoiceRun(recipe, out, options.force)
    )
    for stage in (run.prepare, run.fit):
        stage()
        if options.until == stage.__name__:
            print(f"Stopped after {options.until}. The same command without --until goes on from {run.work.folder}.")
            return
    results = record_results(run.assemble())
    run.publish()
    asked = (
        f"{recipe.benchmark}'s test questions" if recipe.benchmark else "generated test questions about held-out topics"
    )
    print(f"`full` on {asked}:\n{format_summary(results['full'])}")
    print(f"Trained in {(time.monotonic() - started) / 60:.1f} minutes. Try: kgqa serve --local --workspace {out}")


def _list_data(_: argparse.Namespace) -> None:
    from kgqa.graph.data.catalogue import DATA_SETS, data_folder

    print(f"In {data_folder()} (KGQA_DATA names another folder):")
    for data_set in DATA_SETS.values():
        print(f"  {data_set.name:12}{'missing' if data_set.missing else 'present':9}{data_set.terms}")


def _fetch_data(options: argparse.Namespace) -> None:
    from kgqa.graph.data.catalogue import named
    from kgqa.graph.data.fetch import fetch

    for data_set in named(options.name):
        print(f"{data_set.name}: {data_set.terms}", flush=True)
        had = not data_set.missing
        fetch(data_set)
        print(f"{data_set.name} {'was already' if had else 'is checked, and'} in {data_set.folder}")


def _switches(options: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _SWITCHES}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="kgqa", description=kgqa.__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="open the page and the HTTP endpoint")
    serve.add_argument("--workspace", action="append", metavar="W", help="a name or a folder (default: all shipped)")
    serve.add_argument("--port", type=int, help="default: GRADIO_SERVER_PORT, or the first free one from 7860")
    serve.add_argument("--local", action="store_true", help="visitors are you: loopback only, and errors in full")
    serve.add_argument("--open", action="store_true", help="open the page in a browser")
    serve.set_defaults(run=_serve)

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

    ask = commands.add_parser("ask", parents=[model], help="answer and explain a question, or a file of them")
    asked = ask.add_mutually_exclusive_group(required=True)
    asked.add_argument("question", nargs="?", help="plain English; [brackets] force the topic")
    asked.add_argument("--file", help='a question a line, or JSON Lines with "question" and "choices"; - is stdin')
    ask.add_argument("--choice", action="append", default=[], metavar="TEXT", help="one of two to eight choices")
    ask.add_argument("--topic", action="append", metavar="NAME", help="use this entity instead of the linked one")
    ask.add_argument("--top", type=int, default=10, metavar="N", help="candidates to explain (default: 10)")
    ask.set_defaults(run=_ask)

    evaluate = commands.add_parser("eval", parents=[model], help="measure hits@1, F1 and MRR")
    evaluate.add_argument("--split", default="test", help="dev or test (default); MetaQA also has ntm-dev and ntm-test")
    evaluate.add_argument("--questions", metavar="FILE", help="question<TAB>answer|answer, CSV or JSON Lines")
    evaluate.add_argument("--link", action="store_true", help="remove brackets and case, so the linker finds the topic")
    evaluate.set_defaults(run=_eval)

    train = commands.add_parser("train", help="train a workspace from a recipe; an interrupted run resumes")
    train.add_argument("recipe", help="a shipped recipe's name, or a TOML file")
    train.add_argument("--out", type=Path, metavar="FOLDER", help="default: NAME-trained")
    train.add_argument("--force", action="store_true", help="replace the workspace in FOLDER")
    train.add_argument("--only-full", action="store_true", help="train no variant but full")
    train.add_argument("--until", choices=("prepare", "fit"), help="stop after this stage, to go on elsewhere")
    train.set_defaults(run=_train)

    data = commands.add_parser("data", help="list or fetch the benchmarks' data").add_subparsers(required=True)
    data.add_parser("list", help="each data set, its licence, and whether it is here").set_defaults(run=_list_data)
    fetch = data.add_parser("fetch", help="download a data set into KGQA_DATA, or the user's cache folder")
    fetch.add_argument("name", help="a data set, or a workspace that needs one")
    fetch.set_defaults(run=_fetch_data)
    return parser
