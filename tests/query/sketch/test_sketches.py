import random
import re

import pytest

from kgqa.errors import KgqaError
from kgqa.paths import ROOT
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.grammar import KEY, Actions, SketchWriter, replay
from kgqa.query.sketch.linearize import linearize
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.notation import parse_sketch, write_sketch
from kgqa.training.reader.corpus import read_domains


@pytest.fixture(scope="module")
def garden(tmp_path_factory):
    """The schema and the examples of the notation's README."""
    lines = (ROOT / "train/reader/README.md").read_text(encoding="utf-8").splitlines()
    path = tmp_path_factory.mktemp("corpus") / "garden.txt"
    path.write_text("\n".join(line for line in lines if re.match(r"schema |kind |[^`]* => ", line)), encoding="utf-8")
    return read_domains(path)[0]


def test_a_sketch_survives_being_written_and_read(garden):
    sketches = [example.sketch for example in garden.examples if example.sketch]
    assert len(sketches) > 15
    assert [parse_sketch(write_sketch(sketch, garden.catalog), garden.catalog) for sketch in sketches] == sketches


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('plant("Ivy") show supplier', 'supplier(plant = "Ivy")'),
        ("supplier show self, count(plant)", "plant show supplier, count(self)"),
        ('plant(any(colour = "red", colour = "blue"))', 'plant(colour = "red"|"blue")'),
        ("supplier(count(plant) = 0)", "supplier(not plant)"),
        ("plant(price > {plant show avg(price)})", "plant(price > avg)"),
        ("plant(not evergreen)", "plant(evergreen = false)"),
    ],
)
def test_sketches_that_mean_the_same_have_one_canonical_form(garden, first, second):
    assert canonical(parse_sketch(first, garden.catalog)) == canonical(parse_sketch(second, garden.catalog))


@pytest.mark.parametrize(
    "text", ["tree", "plant(scent = 1)", 'plant(price = "x")', 'plant(colour = "green")', "plant("]
)
def test_a_sketch_that_the_catalog_does_not_allow_is_refused(garden, text):
    with pytest.raises(KgqaError):
        parse_sketch(text, garden.catalog)


def test_whatever_the_grammar_writes_is_written_again_by_its_shortest_actions(garden):
    catalog, rng, compared = garden.catalog, random.Random(0), 0
    texts = {field: ("red",) for field in catalog.fields if field.type == "text"}
    mention = Mention("red", range(1), dict.fromkeys(catalog.kinds, ("Ivy",)), texts, 3.0, "2020", 3)
    actions = Actions(catalog, [mention], ["red"])
    for _ in range(500):
        writing = SketchWriter(actions).sketch()
        choice = next(writing)
        try:
            while choice.allowed:
                endings = [action for action in choice.allowed if action in (KEY["end"], KEY["close"])]
                choices = [action for action in choice.allowed if action != KEY["or"]]
                choice = writing.send(rng.choice(endings if endings and rng.random() < 0.5 else choices))
        except StopIteration as finished:
            sketch = replay(actions, linearize(finished.value, actions))[1]
            assert write_sketch(sketch, catalog) == write_sketch(finished.value, catalog)
            assert canonical(sketch).kind in catalog.kinds
            compared += 1
    assert compared > 400
