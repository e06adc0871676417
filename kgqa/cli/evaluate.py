"""`kgqa eval` measures a workspace on a split or a file of questions."""

import argparse
import json
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kgqa.cli.options import Commands, evaluation_options, open_chosen, switches

if TYPE_CHECKING:
    from kgqa.answer.answerer import Answerer
    from kgqa.evaluation.question_set import QuestionSet
    from kgqa.formats.questions import Question


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("eval", parents=[evaluation_options()], help="measure hits@1, F1 and MRR")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    workspace, question_set = open_questions(options)

    from kgqa.evaluation.gold import GoldNames
    from kgqa.evaluation.measure import grade, summarise
    from kgqa.evaluation.report import format_summary

    gold_names = GoldNames(workspace, question_set)
    warn_of_absent_gold(gold_names.absent)
    outcomes = grade(workspace, question_set.questions, question_set.link, gold_names, **switches(options))
    summary = summarise(list(outcomes))
    heading = {"workspace": workspace.name, "variant": options.variant, "linked": question_set.link}
    print(json.dumps(heading | summary) if options.json else format_summary(summary))


def open_questions(options: argparse.Namespace) -> tuple["Answerer", "QuestionSet"]:
    """Load the workspace and the questions. A file is read first, so that a fault in it is told without a wait."""
    given, workspace = given_questions(options), open_chosen(options)

    from kgqa.evaluation.question_set import choose_questions

    return workspace, choose_questions(workspace, options.split, given, options.link)


def given_questions(options: argparse.Namespace) -> "list[Question] | None":
    """Read the file of `--questions`, if there is one."""
    from kgqa.formats.question_files import read_questions

    return read_questions(options.questions) if options.questions else None


def warn_of_absent_gold(names: Sequence[str]) -> None:
    if names:
        listed = "; ".join(names[:5])
        print(f"kgqa: {len(names):,} gold answers are not in the graph and count as missed: {listed}", file=sys.stderr)
