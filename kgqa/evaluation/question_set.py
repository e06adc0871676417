"""The questions that are measured or analysed: a workspace's held-out split, or a user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from kgqa.answer.answerer import Answerer
from kgqa.datasets.catalogue import NEEDS
from kgqa.errors import KgqaError
from kgqa.formats.question_files import read_questions
from kgqa.formats.questions import GENERATED, NATURAL, Question


@dataclass(frozen=True)
class QuestionSet:
    """Questions with their gold answers, and how they are asked and graded."""

    questions: Sequence[Question]
    source: str = "given questions"  # for a report's title
    link: bool = False  # remove brackets and capitals, so that the linker has to find each topic
    exact_gold: bool = False  # the gold answers are the graph's own names, so a namesake of one is wrong

    @classmethod
    def held_out(cls, workspace: Answerer, split: str, link: bool | None = None) -> "QuestionSet":
        """Read a split. By default it is asked as for the workspace's stored results, so that the figures agree."""
        if not workspace.splits:
            raise KgqaError(f"{workspace.name} has no held-out questions. Give a file of questions with their answers.")
        link = links_by_default(workspace, split) if link is None else link
        return cls(workspace.questions(split), f"the {split} split", link, exact_gold=split != NATURAL)


def choose_questions(
    workspace: Answerer, split: str, given: str | PathLike[str] | Sequence[Question] | None, link: bool | None
) -> QuestionSet:
    """Take the `given` questions, which are a file or a list, or else the split."""
    if given is None:
        return QuestionSet.held_out(workspace, split, link)
    if isinstance(given, str | PathLike):
        return QuestionSet(read_questions(str(given)), Path(given).name, bool(link))
    return QuestionSet(list(given), link=bool(link))


def links_by_default(workspace: Answerer, split: str) -> bool:
    """Generated questions are measured with linking, and all others as they were written."""
    return split == GENERATED or not (split == NATURAL or learned_from_people(workspace))


def learned_from_people(workspace: Answerer) -> bool:
    """Whether the workspace was trained and tested on people's questions, and not only on generated ones."""
    return workspace.manifest.graph in NEEDS or GENERATED in workspace.splits
