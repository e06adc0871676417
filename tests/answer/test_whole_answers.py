"""Comparing the result of a query with gold."""

import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa.answer.whole_answers import gold_column, has_columns, node_column, overlap
from kgqa.graph.builder import GraphBuilder


def column_of(values, texts=None):
    builder = GraphBuilder()
    things = builder.add_things([f"thing {i}" for i in range(len(values))], "thing")
    builder.add_edges(things, "value", builder.add_values(pa.array(values), texts))
    graph = builder.build()
    return node_column(graph, np.flatnonzero(graph.is_value))


@pytest.mark.parametrize(
    ("value", "text", "right", "wrong"),
    [
        (3449299, None, ["3449299", "3,449,299", 3449299.0, "3449299.00"], ["3449298", "3.449299"]),
        (100 / 3, None, ["33.33", "33.3", 33.33333333333334], ["33", "33.4"]),
        (2.04, None, ["2.04", "2.0"], ["2"]),
        (-5, None, ["-5", -5.0], ["5"]),
        (0.15, "15%", ["15%", "0.15"], ["1.5"]),
        (True, None, ["Yes", "true", True], ["no", False]),
        (datetime.date(2024, 2, 1), "1 Feb 2024", ["2024-02-01", "2024-02-01 00:00:00", "1 feb 2024"], ["2024-01-02"]),
        ("São Tomé", None, ["sao tome"], ["Sao"]),
        (12345678901234, None, ["12345678901234"], ["12345678901235"]),
    ],
)
def test_a_value_matches_gold_however_that_is_written(value, text, right, wrong):
    column = column_of([value], text and [text])
    matching = [gold for gold in (*right, *wrong) if overlap(column, gold_column([gold])).is_whole]
    assert matching == right


@given(st.sets(st.integers(-9, 9), min_size=1), st.sets(st.integers(-9, 9), min_size=1))
def test_the_overlap_is_that_of_sets(values, gold):
    found = overlap(column_of(sorted(values)), gold_column(gold))
    assert found.is_whole == (values == gold)
    assert found.f1 == pytest.approx(2 * len(values & gold) / (len(values) + len(gold)))


def test_each_gold_column_must_be_a_column_of_the_answer():
    names, prices, empty = gold_column(["a", "b"]), gold_column([1, 2, None]), gold_column([])
    assert has_columns([prices, names], [names]) and not has_columns([names], [names, prices])
    assert has_columns([empty], [empty]) and not has_columns([names], [empty]) and not has_columns([empty], [names])
