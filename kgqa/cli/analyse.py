"""`kgqa analyse` and `kgqa report` find the causes of a workspace's errors."""

import argparse
import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from kgqa.cli.evaluate import open_questions, warn_of_absent_gold
from kgqa.cli.options import CommandParser, Commands, evaluation_options, model_options, switches
from kgqa.errors import KgqaError
from kgqa.output_files import check_output, write_output

if TYPE_CHECKING:
    from kgqa.answer.answerer import Answerer
    from kgqa.answer.switches import Switches
    from kgqa.evaluation.analysis.analysis import Analysis


def add_commands(commands: Commands) -> None:
    paired = argparse.ArgumentParser(add_help=False, parents=[evaluation_options()])
    paired.add_argument(
        "--against", metavar="SETTINGS", help='a baseline: a variant, then switches, as in "full --no-graph"'
    )
    analyse = commands.add_parser("analyse", parents=[paired], help="the causes of the errors, and the worst slices")
    only = analyse.add_argument_group("filters")
    only.add_argument("--search", default="", metavar="WORDS", help="in the question, gold, first candidate or note")
    only.add_argument("--form", help="as listed, such as count")
    only.add_argument("--hops", type=int, metavar="N")
    only.add_argument("--chain", help='as listed, such as "borders > currency"')
    only.add_argument("--cause", help="one of the keys that the summary lists")
    only.add_argument("--confidence", type=float, nargs=2, metavar=("LOW", "HIGH"))
    only.add_argument("--show", choices=("wrong", "right", "all", "fixed", "broken", "noted"), default="wrong")
    analyse.add_argument(
        "--limit", type=int, default=10, metavar="N", help="questions and slices printed (default: 10)"
    )
    analyse.add_argument("--csv", type=Path, metavar="FILE", help="write all the questions that the filters leave")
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
    try:
        filters = Filters.model_validate({name: getattr(options, name) for name in Filters.model_fields})
    except ValidationError as error:
        raise KgqaError(describe_problems(error.errors())) from None
    if options.csv:
        check_output(options.csv, _inputs(options))
    workspace, analysis, baseline = _analyse(options)
    notes = Notes().all(workspace.name) if filters.search or filters.show == "noted" else []
    selection = select(analysis, filters, baseline, notes)
    if options.csv:
        _write(options.csv, records_csv(selection.rows), options)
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
    """Analyse the questions with the given switches and, if there is one, with the baseline's."""
    given = [options, _parse_baseline(options.against)] if options.against else [options]
    workspace, question_set = open_questions(options)

    from tqdm import tqdm

    from kgqa.evaluation.analysis.run import run_analysis

    def run(settings: "Switches") -> "Analysis":
        with tqdm(total=100, desc=f"analyse {settings.variant}", disable=None, leave=False) as bar:
            return run_analysis(workspace, question_set, settings, lambda share: bar.update(int(100 * share) - bar.n))

    analysis, *baseline = map(run, [workspace.switches(**switches(settings)) for settings in given])
    warn_of_absent_gold(analysis.absent_gold)
    return workspace, analysis, baseline[0] if baseline else None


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
    return [options.questions, *(options.files or ())]


def _write(path: Path, content: str, options: argparse.Namespace) -> None:
    write_output(path, content, _inputs(options))
    print(f"Wrote {path}", file=sys.stderr)
