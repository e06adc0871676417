"""`kgqa train` trains a workspace on a user's graph, or from a recipe."""

import argparse
import json
import logging
import os
import shlex
import sys
import time
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path

import kgqa
from kgqa.cli.options import Commands
from kgqa.errors import KgqaError
from kgqa.evaluation.report import format_summary
from kgqa.workspace.locations import shipped_workspaces

_SKIPPED_SHOWN = 5  # for each reason
_FOR_GRAPHS = ("questions", "phrases", "columns", "variants", "json")


def add_commands(commands: Commands) -> None:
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
    graph.add_argument(
        "--columns", metavar="HEAD,RELATION,TAIL", help="a table's columns, by title or by number from 1"
    )
    graph.add_argument("--variants", metavar="A,B", help="others to train after full, or all")
    graph.add_argument(
        "--json", action="store_true", help="print the progress and the result as JSON, one object a line"
    )
    recipe = train.add_argument_group("with a recipe")
    recipe.add_argument("--only-full", action="store_true", help="train no variant but full")
    recipe.add_argument("--until", choices=("prepare", "fit"), help="stop after this stage, to go on elsewhere")
    train.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    for name in ("until", "only_full") if options.graph else _FOR_GRAPHS:
        if getattr(options, name):
            raise KgqaError(f"--{name.replace('_', '-')} goes with {'a recipe' if options.graph else '--graph'}.")
    started = time.monotonic()
    if out := (_train_graph if options.graph else _train_recipe)(options):
        folder = shlex.quote(f"./{out}" if str(out) in shipped_workspaces() else str(out))
        print(
            f"Trained in {(time.monotonic() - started) / 60:.1f} minutes. Next: kgqa serve --local --workspace {folder}"
        )


def _train_graph(options: argparse.Namespace) -> Path | None:
    from kgqa.progress import listening
    from kgqa.training.destination import Destination

    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise KgqaError("--graph trains in one process. Only recipes run under torchrun.")
    out = options.out or Path(f"{Path(options.graph[0]).name.partition('.')[0]}-trained")
    Destination(out, options.force)  # before the wait for the files
    with listening(lambda step, share: _emit(step=step, share=share)) if options.json else nullcontext():
        found = kgqa.inspect(options.graph, options.columns or ())
        print("\n".join(found.summary(_SKIPPED_SHOWN)), file=sys.stderr if options.json else sys.stdout, flush=True)
        given = {name: getattr(options, name) for name in ("questions", "phrases", "force")}
        trained = kgqa.train(found, out, variants=options.variants or (), **given)
    if options.json:
        _emit(folder=str(trained.folder), unmatched=trained.unmatched, scores=trained.scores, examples=trained.examples)
        return None
    if trained.unmatched:
        print(f"\nQuestions whose topic or answers are not in the graph: {len(trained.unmatched):,}")
    for line, question, problem in trained.unmatched:
        print(f"  {options.questions}, line {line}: {question[:200]} ({problem[:200]})")
    for asked, summary in trained.scores.items():
        table = format_summary(summary) if summary["questions"] else "The graph is too small to hold any out."
        print(f"\n`full` on {asked}:\n{table}")
    print("\nQuestions to try:" * bool(trained.examples), *trained.examples, sep="\n  ", end="\n\n")
    return out


def _emit(**event: object) -> None:
    print(json.dumps(event), flush=True)


def _train_recipe(options: argparse.Namespace) -> Path | None:
    from kgqa.evaluation.results import record_results
    from kgqa.training import distributed
    from kgqa.training.choice.pipeline import ChoiceRun
    from kgqa.training.pipeline import Run
    from kgqa.training.recipe import Recipe, read_recipe

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("kgqa").setLevel(logging.INFO)
    recipe, beside = read_recipe(options.recipe)
    if options.only_full:
        recipe = replace(recipe, variants=("full",))
    out = options.out or Path(f"{recipe.name}-trained")
    with distributed.joined():
        run = (
            Run(recipe, beside, out, options.force)
            if isinstance(recipe, Recipe)
            else ChoiceRun(recipe, out, options.force)
        )
        with closing(run.destination):
            for stage in (run.prepare, run.fit):
                stage()
                if options.until == stage.__name__ or (stage == run.fit and not distributed.leads()):
                    return (
                        print(f"Stopped after {options.until}. Without --until, it goes on from {run.work.folder}.")
                        if distributed.leads()
                        else None
                    )
            results = record_results(run.assemble())
            run.publish()
    asked = (
        f"{recipe.benchmark}'s test questions" if recipe.benchmark else "generated test questions about held-out topics"
    )
    print(f"`full` on {asked}:\n{format_summary(results['full'])}")
    return out
