"""`kgqa analyse` and `kgqa report` find the causes of errors: a workspace's own, or another system's."""

import argparse
import json
import os
import re
import shlex
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kgqa.cli.evaluate import given_questions, warn_of_absent_gold
from kgqa.cli.figure_options import add_figure_options, check_figures, write_figures
from kgqa.cli.options import CommandParser, Commands, evaluation_options, model_options, open_chosen, switches
from kgqa.errors import KgqaError
from kgqa.output_files import check_output, write_output

if TYPE_CHECKING:
    from kgqa.answer.answerer import Answerer
    from kgqa.answer.switches import Switches
    from kgqa.evaluation.analysis.analysis import Analysis

_FILE_ENDING = re.compile(r"\.(jsonl?|ndjson|csv|tsv|txt|xls[xm]?|gz|bz2|xz|zst|zip)$", re.IGNORECASE)


def add_commands(commands: Commands) -> None:
    paired = argparse.ArgumentParser(add_help=False, parents=[evaluation_options()])
    paired.add_argument(
        "--predictions",
        metavar="FILE",
        help="another system's answers, in place of kgqa's: rows of question, answers (the gold) and prediction",
    )
    paired.add_argument(
        "--against",
        metavar="SETTINGS|FILE",
        help='a baseline: a variant, then switches, as in "full --no-graph"; or a file of predictions',
    )
    analyse = commands.add_parser(
        "analyse", parents=[paired], help="the causes and groups of errors, and the worst slices"
    )
    only = analyse.add_argument_group("filters")
    only.add_argument("--search", default="", metavar="WORDS", help="in the question, gold, first candidate or note")
    only.add_argument("--form", help="as listed, such as count")
    only.add_argument("--hops", type=int, metavar="N")
    only.add_argument("--chain", help='as listed, such as "borders > currency"')
    only.add_argument("--slice", action="append", default=[], metavar="COLUMN=VALUE", help="of a column of the file")
    only.add_argument("--wording", metavar="PHRASE", help="a group of like wording, as listed")
    only.add_argument("--misreading", metavar="TEXT", help="a group of like misreading, as listed")
    only.add_argument("--cause", help="one of the keys that the summary lists")
    only.add_argument("--confidence", type=float, nargs=2, metavar=("LOW", "HIGH"))
    only.add_argument("--show", choices=("wrong", "right", "all", "fixed", "broken", "noted"), default="wrong")
    analyse.add_argument(
        "--limit", type=int, default=10, metavar="N", help="groups, slices and questions printed (default: 10)"
    )
    analyse.add_argument("--csv", type=Path, metavar="FILE", help="write all the questions that the filters leave")
    add_figure_options(analyse, "analysis")
    analyse.set_defaults(run=run_analyse)

    report = commands.add_parser("report", parents=[paired], help="write the whole analysis as one HTML file")
    report.add_argument("--out", type=Path, metavar="FILE", help="default: WORKSPACE-report.html")
    report.add_argument("--notes", action="store_true", help="include your tags and notes")
    report.set_defaults(run=run_report)


def run_analyse(options: argparse.Namespace) -> None:
    from pydantic import ValidationError

    from kgqa.answer.options import describe_problems
    from kgqa.evaluation.analysis.csv_export import records_csv
    from kgqa.evaluation.analysis.listing import Filters, select
    from kgqa.evaluation.analysis.notes import Notes
    from kgqa.evaluation.analysis.summary import summary, summary_text

    if options.show in ("fixed", "broken") and not options.against:
        raise KgqaError(f"--show {options.show} needs a baseline. Give --against.")
    if options.limit < 0:
        raise KgqaError(f"--limit must be 0 or more, not {options.limit}.")
    if malformed := [text for text in options.slice if "=" not in text]:
        raise KgqaError(f"--slice is written COLUMN=VALUE, which '{malformed[0]}' is not.")
    options.slices = {title.strip().lower(): value.strip() for title, value in (s.split("=", 1) for s in options.slice)}
    try:
        filters = Filters.model_validate({name: getattr(options, name) for name in Filters.model_fields})
    except ValidationError as error:
        raise KgqaError(describe_problems(error.errors())) from None
    if options.csv:
        check_output(options.csv, _inputs(options))
    check_figures(options, _inputs(options))
    workspace, analysis, baseline = _analyse(options)
    notes = Notes().all(workspace.name) if filters.search or filters.show == "noted" else []
    selection = select(analysis, filters, baseline, notes)
    if options.csv:
        _write(options.csv, records_csv(selection.rows), options)
    write_figures(options, _inputs(options), selection, workspace=workspace)
    print(json.dumps(summary(selection)) if options.json else summary_text(selection, options.limit))


def run_report(options: argparse.Namespace) -> None:
    if options.json:
        raise KgqaError("A report is HTML. For JSON, use `kgqa analyse --json`.")
    name = Path(options.files[0]).stem if options.files else Path(options.workspace).resolve().name
    path = options.out or Path(f"{name}-report.html")
    check_output(path, _inputs(options))

    from kgqa import workbench

    workspace, analysis, baseline = _analyse(options)
    _write(path, workbench.report(workspace, analysis, baseline, workbench.Notes() if options.notes else None), options)


def _analyse(options: argparse.Namespace) -> tuple["Answerer", "Analysis", "Analysis | None"]:
    """Analyse the answers of kgqa with the given switches, or those of a file, and then the baseline's."""
    from kgqa.formats.prediction_files import Predictions, read_predictions

    if options.predictions and switches(options) != switches(_parse_baseline("full")):
        raise KgqaError(
            "Switches change kgqa's answers, and not a file's. To compare, use --against \"full SWITCHES\"."
        )
    sides = [read_predictions(options.predictions) if options.predictions else options]
    if against := options.against:
        sides.append(read_predictions(against) if _is_file(against) else _parse_baseline(against))
    questions, workspace = given_questions(options), open_chosen(options)

    from tqdm import tqdm

    from kgqa.evaluation.analysis.predictions import analyse_predictions, on_same_questions
    from kgqa.evaluation.analysis.run import run_analysis
    from kgqa.evaluation.question_set import choose_questions

    chosen = partial(choose_questions, workspace, options.split, questions, options.link)
    files = [side for side in sides if isinstance(side, Predictions)]
    files, question_set = on_same_questions(files, chosen, questions is not None) if files else ([], chosen())
    question_set = replace(question_set, link=options.link or question_set.link)

    def run(side: "Predictions | Switches") -> "Analysis":
        name = side.name if isinstance(side, Predictions) else side.variant
        with tqdm(total=100, desc=f"analyse {name}", disable=None, leave=False) as bar:

            def progress(share: float) -> None:
                bar.update(int(100 * share) - bar.n)

            if isinstance(side, Predictions):
                return analyse_predictions(workspace, side, progress)
            return run_analysis(workspace, question_set, side, progress)

    checked = [files.pop(0) if isinstance(s, Predictions) else workspace.switches(**switches(s)) for s in sides]
    analysis, *baseline = map(run, checked)
    if not analysis.is_other_system:  # which can be right about what the graph lacks
        warn_of_absent_gold(analysis.absent_gold)
    return workspace, analysis, baseline[0] if baseline else None


def _is_file(against: str) -> bool:
    """Whether --against names a file. A bare word is a variant, even if a file has that name."""
    is_word = re.fullmatch(r"[\w-]+", against)
    return bool(_FILE_ENDING.search(against)) or (not is_word and os.path.exists(against))  # noqa: PTH110 (it never raises)


def _parse_baseline(settings: str) -> argparse.Namespace:
    """Read the text of --against. Its variant may be left out, and is then `full`."""
    try:
        words = shlex.split(settings)
    except ValueError as error:
        raise KgqaError(f"--against cannot be read: {str(error).lower()} in {settings}") from error
    variant = ["--variant"] if words and not words[0].startswith("-") else []
    parser = CommandParser("kgqa --against", parents=[model_options()])
    baseline = parser.parse_args([*variant, *words])
    if baseline.workspace != parser.get_default("workspace") or baseline.parser or baseline.files:
        raise KgqaError(
            "--against takes a variant and switches. The workspace, the graph and the parser cannot differ."
        )
    return baseline


def _inputs(options: argparse.Namespace) -> list[str | None]:
    return [options.questions, options.predictions, options.against, *(options.files or ())]


def _write(path: Path, content: str, options: argparse.Namespace) -> None:
    write_output(path, content, _inputs(options))
    print(f"Wrote {path}", file=sys.stderr)
