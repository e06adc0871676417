"""`kgqa analyse` and `kgqa report` find the causes of a workspace's errors."""

import argparse
import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import kgqa
from kgqa.cli.options import Commands, evaluation_options, switches
from kgqa.errors import KgqaError

if TYPE_CHECKING:
    from kgqa.answer.answerer import Answerer
    from kgqa.evaluation.analysis.selection import Analysis


def add_commands(commands: Commands) -> None:
    paired = argparse.ArgumentParser(add_help=False, parents=[evaluation_options()])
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
    analyse.set_defaults(run=run_analyse)

    report = commands.add_parser("report", parents=[paired], help="write the whole analysis as one HTML file")
    report.add_argument("--out", type=Path, metavar="FILE", help="default: WORKSPACE-report.html")
    report.add_argument("--notes", action="store_true", help="include your tags and notes")
    report.set_defaults(run=run_report)


def run_analyse(options: argparse.Namespace) -> None:
    from kgqa.evaluation.analysis.sheets import records_csv
    from kgqa.evaluation.analysis.summary import summary, summary_text

    if options.show in ("fixed", "broken") and not options.against:
        raise KgqaError(f"--show {options.show} needs a baseline. Give --against.")
    _, whole, baseline = _analyses(options)
    narrowed = whole.where(options.search, options.hops, options.chain, None, None, *options.confidence)
    difference = whole.against(baseline, narrowed) if baseline else None
    listed = [record for record, _ in narrowed.listing(options.show, options.cause, difference)]
    if options.csv:
        write_output(options.csv, records_csv(listed))
    figures = summary(narrowed, difference, listed)
    print(json.dumps(figures) if options.json else summary_text(figures, options.limit))


def run_report(options: argparse.Namespace) -> None:
    from kgqa import workbench

    if options.json:
        raise KgqaError("A report is HTML. For JSON, use `kgqa analyse --json`.")
    workspace, analysis, baseline = _analyses(options)
    content = workbench.report(workspace, analysis, baseline, workbench.Notes() if options.notes else None)
    write_output(options.out or Path(f"{Path(workspace.name).name}-report.html"), content)


def _analyses(options: argparse.Namespace) -> tuple["Answerer", "Analysis", "Analysis | None"]:
    from tqdm import tqdm

    from kgqa import workbench
    from kgqa.formats.question_files import read_questions

    given = read_questions(options.questions) if options.questions else None
    baseline = _baseline(options.against) if options.against else None
    workspace = kgqa.load(options.workspace, parser=options.parser)

    def run(settings: argparse.Namespace) -> "Analysis":
        with tqdm(total=100, desc=f"analyse {settings.variant}", disable=None, leave=False) as bar:
            return workbench.analyse(
                workspace,
                options.split,
                questions=given,
                link=options.link,
                progress=lambda share: bar.update(int(100 * share) - bar.n),
                **switches(settings),
            )

    return workspace, run(options), run(baseline) if baseline else None


def _baseline(settings: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser("kgqa --against", parents=[evaluation_options()])
    return parser.parse_args(["--variant", *shlex.split(settings)])


def write_output(path: Path, content: str) -> None:
    try:
        path.write_text(content, encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise KgqaError(f"{path} cannot be written: {error.strerror}.") from error
    print(f"Wrote {path}", file=sys.stderr)
