"""A made-up graph with questions, as a user might bring them. Some names are markup."""

import csv
import random
from contextlib import contextmanager

import pytest

from kgqa.training.user_graph import sizing, user_questions

MARKUP = '<img src=x onerror="window.ran=1"> {{ 7*7 }} ${window.ran=1} </script><b id="injected">'
RELATION = '<i id="injected">fed_by</i>'
SPECIES = ("Otter", "Lynx", "Heron", "Tapir", "Gecko")
ENCLOSURES = ("Riverbank", "Highland", "Marsh", "Jungle House")
ANIMALS = [
    f"{start}{end}"
    for start in ("Bo", "Ki", "Lu", "Mo", "Ni", "Po", "Ru", "Ta")
    for end in ("mba", "kko", "ssa", "ndi", "zzi")
]


def rows():
    rng = random.Random(0)
    found = [(name, "hasSpecies", rng.choice(SPECIES)) for name in ANIMALS]
    found += [(name, "lives_in", rng.choice(ENCLOSURES)) for name in ANIMALS]
    found += [(name, "opened_in", str(1980 + i)) for i, name in enumerate(ENCLOSURES)]
    return [*found, ("Bomba", RELATION, MARKUP), (MARKUP, "lives_in", "Marsh")]


def write_graph(folder, seed=0):
    shuffled = random.Random(seed).sample(rows(), len(rows()))
    with (folder / "zoo.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("subject", "predicate", "object"), *shuffled])
    return folder / "zoo.csv"


def write_questions(folder, seed=0):
    """ "Den" is a word that no label suggests."""
    lines = [
        f"Which den is {head}'s?\t{tail.lower()}"
        for head, label, tail in rows()
        if label == "lives_in" and head != MARKUP
    ]
    random.Random(seed).shuffle(lines)
    lines += ["Which den is Zebedee's?\tMarsh", "Which den is Bomba's?\tAtlantis"]
    (folder / "questions.tsv").write_text("\n".join(lines), encoding="utf-8")
    return folder / "questions.tsv"


def write_phrases(folder):
    (folder / "phrases.toml").write_text('[steps.hasSpecies]\nask = ["which [badge|tag] does {x} wear"]')
    return folder / "phrases.toml"


@contextmanager
def briefly():
    def small(*arguments, usual=sizing.recipe_for):
        return usual(*arguments).with_settings(
            train_texts=1500,
            garbled_texts=100,
            held_out_texts=100,
            batch_size=48,
            table_steps=20,
            contrast_steps=5,
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sizing, "recipe_for", small)
        patch.setattr(user_questions, "MIN_TO_HOLD_OUT", 40)
        yield
