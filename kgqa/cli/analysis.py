"""probe, analyse, report and notes."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import kgqa
from kgqa.cli.basic import switches
from kgqa.errors import KgqaError

if TYPE_CHECKING:
    from kgqa.answer.answerer import Answerer
    from kgqa.evaluation.analysis.selection import Analysis


def probe(options: argparse.Namespace) -> None:
    from kgqa import workbench
    from kgqa.answer.plain_text import why_not_text

    workspace, question = kgqa.load(options.workspace, parser=options.parser), options.question
    given = switches(options) | {"choices": options.choice, "topic": options.topic, "top": options.top}
    found: object
    if options.export:
        return _write(options.export, workbench.export(workspace, question, options.export.suffix[1:].lower(), **given))
    if options.words:
        found = effects = workbench.word_effects(workspace, question, **given)
        text = "\n".join(f"{effect:.2f}  {word}" for word, effect in effects.items()) or "Nothing is ranked."
    elif options.smallest_cut:
        found = cut = workbench.smallest_cut(workspace, question, **given)
        text = "\n".join([cut.message, *map("|".join, cut.edges)])
    else:
        found = why = workbench.why_not(workspace, question, options.why_not, **given)
        text = why_not_text(why)
    return print(json.dumps(found, default=vars) if options.json else text)


def analyse(options: argparse.Namespace) -> None:
    from kgqa.evaluation.analysis.sheets import records_csv
    from kgqa.evaluation.analysis.summary import summary, summary_text

    if options.show in ("fixed", "broken") and not options.against:
        raise KgqaError(f"--show {options.show} needs a baseline. Give --against.")
    _, whole, baseline = _analyses(options)
    narrowed = whole.where(options.search, options.hops, options.chain, None, None, *options.confidence)
    difference = whole.against(baseline, narrowed) if baseline else None
    listed = [record for record, _ in narrowed.listing(options.show, options.cause, difference)]
    if options.csv:
        _write(options.csv, records_csv(listed))
    figures = summary(narrowed, difference, listed)
    print(json.dumps(figures) if options.json else summary_text(figures, options.limit))


def report(options: argparse.Namespace) -> None:
    from kgqa import workbench

    if options.json:
        raise KgqaError("A report is HTML. For JSON, use `kgqa analyse --json`.")
    workspace, analysis, baseline = _analyses(options)
    content = workbench.report(workspace, analysis, baseline, workbench.Notes() if options.notes else None)
    _write(options.out or Path(f"{Path(workspace.name).name}-report.html"), content)


def notes(options: argparse.Namespace) -> None:
    from kgqa.evaluation.analysis.notes import Note, Notes
    from kgqa.evaluation.analysis.sheets import as_csv

    store, changing = Notes(), options.tags is not None or options.text is not None
    if options.question is None and changing:
        raise KgqaError("--tags and --text need a question.")
    if changing:
        store.put(options.workspace or "atlas", options.question, options.tags, options.text)
    if options.question is None:
        found = store.all(options.workspace)
    else:
        found = list(filter(None, [store.get(options.workspace or "atlas", options.question)]))
    print(
        "".join(json.dumps(note._asdict()) + "\n" for note in found) if options.json else as_csv(Note._fields, found),
        end="",
    )


def _analyses(options: argparse.Namespace) -> tuple["Answerer", "Analysis", "Analysis | None"]:
    from tqdm import tqdm

    from kgqa import workbench
    from kgqa.formats.question_files import read_questions

    given = read_questions(options.questions) if options.questions else None
    baseline = options.baseline(options.against) if options.against else None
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


def _write(path: Path, content: str) -> None:
    try:
        path.write_text(content, encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise KgqaError(f"{path} cannot be written: {error.strerror}.") from error
    print(f"Wrote {path}", file=sys.stderr)
