"""`kgqa eval` measures a workspace on a split or a file of questions."""

import argparse
import json
import sys

import kgqa
from kgqa.cli.options import Commands, evaluation_options, switches


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("eval", parents=[evaluation_options()], help="measure hits@1, F1 and MRR")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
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
