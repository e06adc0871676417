"""Step 2: parse the questions with `en_core_web_trf`, and write them as people type them. Needs only spaCy."""

import argparse
import json
import random
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin
from tqdm import tqdm

HELD_OUT = 800  # questions each for dev and test
STAND_INS = ("Marlow", "Denton")


def retyped(doc: Doc, lower: bool, question_mark: bool) -> Doc:
    """The same tree over the same words, in lower case or without the final mark."""
    tokens = list(doc if question_mark or doc[-1].n_lefts else doc[:-1])
    return Doc(
        doc.vocab,
        words=[token.lower_ if lower and token.text not in STAND_INS else token.text for token in tokens],
        heads=[token.head.i for token in tokens],
        deps=[token.dep_ for token in tokens],
    )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("questions", type=Path)
    arguments.add_argument("out", type=Path, help="the folder for train.spacy, dev.spacy and test.spacy")
    options = arguments.parse_args()
    teacher = spacy.load("en_core_web_trf", enable=["transformer", "parser"])
    lines = options.questions.read_text(encoding="utf-8").splitlines()
    questions = sorted((json.loads(line) for line in lines), key=len)
    docs = list(tqdm(teacher.pipe((Doc(teacher.vocab, words=q) for q in questions), batch_size=64), total=len(lines)))
    rng = random.Random(0)
    rng.shuffle(docs)
    splits = {"dev": docs[:HELD_OUT], "test": docs[HELD_OUT : 2 * HELD_OUT], "train": docs[2 * HELD_OUT :]}
    for name, share in splits.items():
        typed = [retyped(doc, rng.random() < 0.75, rng.random() < 0.25) for doc in share]
        DocBin(attrs=["HEAD", "DEP"], docs=typed).to_disk(options.out / f"{name}.spacy")


if __name__ == "__main__":
    main()
