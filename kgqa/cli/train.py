"""`kgqa train` trains a workspace on a user's graph, or from a recipe."""

import argparse
import json
import logging
import os
import shlex
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import kgqa
from kgqa.cli.options import Commands
from kgqa.errors import KgqaError
from kgqa.workspace.locations import shipped_workspaces

if TYPE_CHECKING:
    from kgqa.formats.inspection import Inspection

_SKIPPED_SHOWN = 5  # skipped rows that are printed for each reason
_PASSED_ON = ("questions", "phrases", "columns", "mapping", "variants")
_FOR_GRAPHS = (*_PASSED_ON, "json")
_EMITTED = ("unmatched", "held_out", "scores", "examples")
_LINES_SHOWN = 100
_FOR_RECIPES = ("until", "only_full")


def add_commands(commands: Commands) -> None:
    train = commands.add_parser("train", help="train a workspace on your graph, or from a recipe; it resumes")
    source = train.add_mutually_exclusive_group(required=True)
    source.add_argument("recipe", nargs="?", help="a shipped recipe's name, or a TOML file")
    source.add_argument(
        "--graph", nargs="+", action="extend", metavar="FILE", help="tables, a database, a folder, or a graph's files"
    )
    train.add_argument("--out", type=Path, metavar="FOLDER", help="default: NAME-trained")
    train.add_argument("--force", action="store_true", help="replace the workspace in FOLDER")
    graph = train.add_argument_group("with --graph")
    graph.add_argument("--questions", metavar="FILE", help="question<TAB>answer|answer, CSV or JSON Lines")
    graph.add_argument("--phrases", metavar="FILE", help="a TOML file of ways to say the relations")
    graph.add_argument(
        "--columns", metavar="HEAD,RELATION,TAIL", help="a table's columns, by title or by number from 1"
    )
    graph.add_argument("--mapping", metavar="FILE", help="a TOML file that corrects how tables are read")
    graph.add_argument("--variants", metavar="A,B", help="others to train after full, or all")
    graph.add_argument(
        "--json", action="store_true", help="print the progress and the result as JSON, one object a line"
    )
    recipe = train.add_argument_group("with a recipe")
    recipe.add_argument("--only-full", action="store_true", help="train no variant but full")
    recipe.add_argument("--until", choices=("prepare", "fit"), help="stop after this stage, to go on elsewhere")
    train.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    for name in _FOR_RECIPES if options.graph else _FOR_GRAPHS:
        if getattr(options, name):
            raise KgqaError(f"--{name.replace('_', '-')} goes with {'a recipe' if options.graph else '--graph'}.")
    started = time.monotonic()
    if out := (_train_graph if options.graph else _train_recipe)(options):
        folder = shlex.quote(f"./{out}" if str(out) in shipped_workspaces() else str(out))
        minutes = (time.monotonic() - started) / 60
        print(f"Trained in {minutes:.1f} minutes. Next: kgqa serve --local --workspace {folder}")


def _train_graph(options: argparse.Namespace) -> Path | None:
    """Return the workspace's folder, unless the result was printed as JSON."""
    from kgqa.progress import listening

    def show(inspection: "Inspection") -> None:
        print(
            *inspection.summary(_SKIPPED_SHOWN), sep="\n", file=sys.stderr if options.json else sys.stdout, flush=True
        )

    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise KgqaError("--graph trains in one process. Only recipes run under torchrun.")
    source = Path(os.path.normpath(Path(options.graph[0]).absolute()))
    out = options.out or Path(f"{source.name.lstrip('.').partition('.')[0]}-trained")
    given = {name: getattr(options, name) for name in (*_PASSED_ON, "force") if getattr(options, name)}
    with listening(lambda step, share: _emit(step=step, share=share)) if options.json else nullcontext():
        trained = kgqa.train(options.graph, out, on_read=show, **given)
    if options.json:
        _emit(folder=str(trained.folder), **{name: getattr(trained, name) for name in _EMITTED})
        return None
    if trained.unmatched:
        print(f"\nQuestions that could not be learned: {len(trained.unmatched):,}")
    for line, question, problem in trained.unmatched:
        print(f"  {options.questions}, line {line}: {question[:200]} ({problem[:200]})")
    if options.questions:
        print(f"\n{_held_out_text(trained.held_out)}")
    _print_scores(trained.scores)
    print("\nQuestions to try:" * bool(trained.examples), *trained.examples, sep="\n  ", end="\n\n")
    return out


def _held_out_text(lines: list[int]) -> str:
    if not lines:
        return "None of your questions was held out, because there are too few to measure on."
    more = f" and {len(lines) - _LINES_SHOWN:,} more, which --json lists" * (len(lines) > _LINES_SHOWN)
    return f"Held out for dev and test, and not learned: lines {', '.join(map(str, lines[:_LINES_SHOWN]))}{more}."


def _train_recipe(options: argparse.Namespace) -> Path | None:
    """Return the workspace's folder, unless the run stopped early or this is not its first process."""
    from kgqa.training.train_recipe import train_recipe

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("kgqa").setLevel(logging.INFO)
    given = {name: getattr(options, name) for name in (*_FOR_RECIPES, "force")}
    if not (outcome := train_recipe(options.recipe, options.out, **given)):
        return None
    if outcome.scores is None:
        print(f"Stopped after {options.until}. Without --until, it goes on from {outcome.work}.")
        return None
    _print_scores(outcome.scores)
    return outcome.out


def _print_scores(scores: dict[str, dict[str, Any]]) -> None:
    from kgqa.evaluation.report import format_summary

    for asked, summary in scores.items():
        table = format_summary(summary) if summary["questions"] else "The graph is too small to hold any out."
        print(f"\n`full` on {asked}:\n{table}")


def _emit(**event: object) -> None:
    print(json.dumps(event), flush=True)
