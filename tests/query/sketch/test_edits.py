"""Editing a sketch part by part, and storing any sketch as text."""

import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgqa
from kgqa.errors import KgqaError
from kgqa.query.executor import run
from kgqa.query.sketch.catalog import Catalog, Field, Hop, Link
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.edits import edit_lines, edited, for_editing
from kgqa.query.sketch.graph_catalog import graph_catalog
from kgqa.query.sketch.notation import parse_sketch, write_sketch
from kgqa.query.sketch.tree import Column, Named, Not, Related, Sketch, Test, Value, ValueOf

STAFF = """name,salary,bonus,hired,remote,team,manager
Ada Vell,70,5,2019-03-01,yes,Sales,
Bo Tarn,50,9,2020-06-15,no,Sales,Ada Vell
Cy Orle,60,1,2021-01-20,yes,Design,Ada Vell
Di Pask,40,7,2022-09-05,no,Design,Cy Orle
"""
TEXTS = st.text('"`~:|(){}., \nae1', max_size=5)
LABELS = TEXTS | st.sampled_from(["count", "any", "max", "self", "not", "has", "of", "avg", "show", "and", "2020"])


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    (path := tmp_path_factory.mktemp("staff") / "people.csv").write_text(STAFF)
    return graph_catalog(kgqa.inspect(path, mapping={"tables": {"people": {"kind": "person"}}}).graph)


def controls_of(sketch, catalog):
    return [control for line in edit_lines(sketch, catalog, "over 55") for control in line.controls]


def change(sketch, catalog, title, choice):
    """Make a choice in the last control with this title."""
    place = max(place for place, control in enumerate(controls_of(sketch, catalog)) if control.title == title)
    return edited(sketch, catalog, "over 55", place, choice)


@pytest.mark.parametrize(
    ("text", "changes", "answers"),
    [
        ('person("Bo Tarn") show salary', [("Relation", "bonus")], ["9"]),
        ('person("Bo Tarn") show salary', [("Name", "di pask")], ["40"]),
        ('person(~manager("Di Pask"))', [("Relation", "salary")], ["40"]),
        ("person(salary > 8)", [("Subject", "bonus")], ["Bo Tarn"]),
        ("person(salary > 55)", [("Comparison", "is less than"), ("Value", "45")], ["Di Pask"]),
        ('person(team = "Sales")', [("Condition", "where not")], ["Cy Orle", "Di Pask"]),
        ('person(team = "Sales", salary > 55)', [("Condition", "remove this")], ["Ada Vell", "Bo Tarn"]),
        ("person", [("Add a condition", "salary"), ("Comparison", "is more than")], ["Ada Vell", "Cy Orle"]),
        ("person show salary", [("Total", "the sum of"), ("Relation", "bonus")], ["22"]),
        ("person", [("Sort by", "bonus"), ("Order", "greatest first"), ("Rows kept", "keep the first")], ["Bo Tarn"]),
        ('person("Bo Tarn", remote)', [("Form", "yes or no")], ["no"]),
    ],
)
def test_a_part_can_be_changed(catalog, text, changes, answers):
    sketch = for_editing(parse_sketch(text, catalog))
    for title, choice in changes:
        sketch = change(sketch, catalog, title, choice)
    assert sorted(run(compile_sketch(sketch, catalog), catalog.graph).answers) == answers


@pytest.mark.parametrize(
    ("title", "choice", "message"),
    [("Name", "Nobody", "No person is named"), ("Value", "lots", "not a number"), ("Relation", "age", "not allow")],
)
def test_what_the_graph_does_not_allow_is_refused(catalog, title, choice, message):
    with pytest.raises(KgqaError, match=message):
        change(parse_sketch('person("Bo Tarn", salary > 5)', catalog), catalog, title, choice)


def test_any_run_of_choices_gives_a_sketch_that_can_be_stored(catalog):
    rng, ran = random.Random(0), 0
    for _ in range(25):
        sketch = Sketch("person")
        for _ in range(12):
            controls = controls_of(sketch, catalog)
            assert all(control.apply(control.current) == sketch for control in controls[1:])
            control = rng.choice(controls[1:])
            sketch = control.apply(rng.choice(control.options or [control.current]))
            assert parse_sketch(write_sketch(sketch, catalog), catalog) == sketch
            with suppress(KgqaError):
                ran += run(compile_sketch(sketch, catalog), catalog.graph) is not None
    assert ran > 200


@given(st.lists(LABELS, min_size=5, max_size=5, unique=True), TEXTS, st.floats(allow_nan=False, allow_infinity=False))
def test_any_label_name_and_number_survives_being_written_and_read(labels, text, number):
    kind, *others = labels
    amount, note, flag = map(Field, [kind] * 3, others, ("number", "text", "boolean"))
    hop = Hop(Link(kind, others[-1], kind))
    catalog = Catalog((kind,), (hop.link,), (amount, note, flag))
    conditions = (
        Named((Value(text), Value(text + '"'))),
        Test(amount, "between", (Value(number), ValueOf(Value(text)))),
        Not(Test(note, "contains", (Value(text),))),
        Test(flag, "has"),
        Related(hop, (Related(hop.opposite, (Test(note, "has"),)),)),
    )
    sketch = Sketch(kind, conditions, (Column(), Column((hop,), amount, "max"), Column((), note)), sort=Column((hop,)))
    assert parse_sketch(write_sketch(sketch, catalog), catalog) == sketch
