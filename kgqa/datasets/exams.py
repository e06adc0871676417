"""CommonsenseQA (Talmor et al. 2019) and OpenBookQA (Mihaylov et al. 2018), from their official JSON Lines files.

Only a question's stem, choices and key are read: never its `question_concept` or its gold fact.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from kgqa.datasets.catalogue import DATA_SETS
from kgqa.errors import KgqaError
from kgqa.formats.graph_folder import read_text
from kgqa.formats.questions import SPLITS, Question

EXAMS = ("csqa", "obqa")  # the benchmarks whose questions come with choices
WITH_BOOK = "obqa"


def read_exam(name: str, split: str) -> list[Question]:
    """Read one split. CommonsenseQA's test answers are secret, so it has the in-house splits of Lin et al. 2019."""
    if split not in SPLITS:
        raise KgqaError(f"{name} has no split '{split}'. It has: {', '.join(SPLITS)}.")
    folder = DATA_SETS[name].folder
    if name == "obqa" or split == "dev":
        file = f"{split}.jsonl" if name == "obqa" else "dev_rand_split.jsonl"
        return [question for _, question in _rows(folder / file)]
    in_house = set(read_text(folder / "inhouse_split_qids.txt").split())
    return [q for key, q in _rows(folder / "train_rand_split.jsonl") if (key in in_house) == (split == "train")]


def read_book() -> list[str]:
    """Return the facts of OpenBookQA's open book, sorted."""
    path = DATA_SETS[WITH_BOOK].folder / "openbook.txt"
    facts = sorted({" ".join(line.strip().strip('"').split()) for line in read_text(path).split("\n")} - {""})
    if not facts:
        raise KgqaError(f"{path} holds no facts. Restore the publisher's file.")
    return facts


def _rows(path: Path) -> Iterator[tuple[str, Question]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            choices = {choice["label"]: choice["text"].strip() for choice in row["question"]["choices"]}
            stem, answer = row["question"]["stem"].strip(), choices[row["answerKey"]]
            yield row["id"], Question(stem, (answer,), choices=tuple(choices.values()))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise KgqaError(
                f"{path}, line {number}: expected an object with id, question and answerKey. "
                "Restore the publisher's file."
            ) from error
