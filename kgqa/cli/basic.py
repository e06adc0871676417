"""serve, ask, eval and data."""

import argparse
import json
import sys
from typing import Any

import kgqa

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


def serve(options: argparse.Namespace) -> None:
    from kgqa.ui.server import app

    app.serve(options.workspace, options.port, options.local, options.open, options.parser)


def ask(options: argparse.Namespace) -> None:
    from kgqa.answer.plain_text import plain_text
    from kgqa.formats.choices import clean_choices
    from kgqa.formats.question_files import read_texts

    questions = [options.question] if options.file is None else read_texts(options.file)
    clean_choices(options.choice)  # before the wait for the model
    workspace = kgqa.load(options.workspace, parser=options.parser)
    for number, explanation in enumerate(
        workspace.ask_many(questions, choices=options.choice, topic=options.topic, top=options.top, **switches(options))
    ):
        print(explanation.to_json() if options.json else "\n" * bool(number) + plain_text(explanation))


def evaluate(options: argparse.Namespace) -> None:
    from kgqa.evaluation.measure import grade, summarise, with_graph_names
    from kgqa.evaluation.report import format_summary
    from kgqa.formats.question_files import read_questions

    given = read_questions(options.questions) if options.questions else None
    workspace = kgqa.load(options.workspace, parser=options.parser)
    questions, absent = with_graph_names(workspace, given or workspace.questions(options.split))
    if absent:
        listed = "; ".join(absent[:5])
        print(f"kgqa: {len(absent):,} gold answers are not in the graph and count as missed: {listed}", file=sys.stderr)
    summary = summarise(list(grade(workspace, questions, options.link, **switches(options))))
    heading = {"workspace": workspace.name, "variant": options.variant}
    print(json.dumps(heading | summary) if options.json else format_summary(summary))


def list_data(_: argparse.Namespace) -> None:
    from kgqa.datasets.catalogue import DATA_SETS, data_folder

    print(f"In {data_folder()} (KGQA_DATA names another folder):")
    for data_set in DATA_SETS.values():
        print(f"  {data_set.name:12}{'missing' if data_set.missing else 'present':9}{data_set.terms}")


def fetch_data(options: argparse.Namespace) -> None:
    from kgqa.datasets.catalogue import named
    from kgqa.datasets.fetch import fetch

    for data_set in named(options.name):
        print(f"{data_set.name}: {data_set.terms}", flush=True)
        had = not data_set.missing
        fetch(data_set)
        print(f"{data_set.name} {'was already' if had else 'is checked, and'} in {data_set.folder}")


def switches(options: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _SWITCHES}
