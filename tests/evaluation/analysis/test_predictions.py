"""Another system's answers: grading, planted causes, slices by column, and groups."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa import KgqaError
from kgqa.evaluation.analysis.connections import Connections
from kgqa.evaluation.analysis.listing import Filters, select
from kgqa.graph.graph import Graph, Triple
from kgqa.workbench import Question, analyse

CAPITAL = "What is the capital of Peru?"


def row(question, gold, *names, **more):
    return {"question": question, "answers": gold, "prediction": list(names), **more}


@pytest.mark.parametrize(
    ("cause", "planted"),
    [
        ("", row(CAPITAL, "Lima", "LIMA.", "Quito")),
        ("", row("Where is Boston?", "United States", "the USA")),
        ("", row("How many countries border Peru?", "5", "Five")),
        ("", row("average area", "33.3", "33.3333")),
        ("", row("Is Lima in Peru?", "yes", "True")),
        ("", row("Who owns the moon?", [], "none")),
        ("", row("capital of Peru", "Lima", "(B)", choices=["Quito", "Lima"])),
        ("choice", row("capital of Peru", "Lima", "A", choices=["Quito", "Lima"])),
        ("unanswerable", row("Who owns the moon?", [], "Peru")),
        ("no-answer", row(CAPITAL, "Lima")),
        ("no-answer", row(CAPITAL, "Lima", "I don't know.")),
        ("", row("area of Mongolia", "1565000", "1.565 million")),
        ("not-in-graph", row(CAPITAL, "Lima", "Gotham", "Lima")),
        ("no-path", row(CAPITAL, "Gotham", "Lima")),
        ("wrong-kind", row(CAPITAL, "Lima", "Euro")),
        ("wrong-kind", row("Which country is Oslo in?", "Norway", "no")),
        ("wrong-kind", row("How many countries border Peru?", "5", "Chile")),
        ("relation", row(CAPITAL, "Lima", "Cusco")),
        ("relation", row("population of Peru", "31989256", "1285220")),
        ("relation", row("capitals of the countries that border Spain", "Paris|Lisbon|Rabat", "Madrid")),
        ("condition", row("What is the largest city in Peru?", "Lima", "Cusco")),
        ("condition", row("Which countries border both Peru and Argentina?", "Chile|Bolivia|Brazil", "Ecuador")),
        ("condition", row("Which country has the most people?", "China", "Peru")),
        ("condition", row("countries whose name starts with Z", "Zambia|Zimbabwe", "Peru")),
        ("gold", row("Which countries border Peru?", "Bolivia", "Chile")),
        ("entity", row("Which country is Hyderabad in?", "India", "Pakistan")),
        ("topic", row("Which countries border Peru?", "Chile", "Peru")),
        ("value", row("How many countries border Peru?", "5", "4")),
        ("value", row("Which is larger, Peru or Chile?", "Peru", "Chile")),
        ("unrelated", row(CAPITAL, "Lima", "Oslo")),
        ("unrelated", row(CAPITAL, "Lima", "Oslo", paths=[["Norway", "capital", "Oslo"]])),
        ("false-path", row(CAPITAL, "Lima", "Oslo", paths=[["Peru", "capital", "Oslo"]])),
        ("false-path", row(CAPITAL, "Lima", "Cusco", paths=[["Peru", "seat", "Cusco"]])),
    ],
)
def test_a_planted_error_gets_its_cause(atlas, cause, planted):
    (found,) = analyse(atlas, predictions=[planted])
    assert (found.cause, found.right) == (cause, not cause)


def test_ranks_whole_answers_and_calibration_by_hand(atlas):
    rows = [
        row("neighbours of Portugal", "Spain", "Spain", confidence=0.9),
        row("neighbours of Portugal", "Spain", "France", "Spain", confidence=0.9),
        row("neighbours of Andorra", "Spain|France", "Spain", confidence=0.2),
        row("neighbours of Andorra", "Spain|France", "france", "Spain"),
    ]
    analysis = analyse(atlas, predictions=rows)
    assert [(r.gold_rank, r.whole) for r in analysis] == [(1, True), (2, False), (1, False), (1, True)]
    assert analysis.calibration_error == pytest.approx((2 * 0.4 + 0.8) / 3)
    assert (len(analysis.where(min_confidence=0.5)), analyse(atlas, predictions=rows[3:]).calibration_error) == (
        2,
        None,
    )


def test_a_right_answer_with_a_false_path_is_in_a_slice_of_its_own(atlas):
    paths = ("Lima -> capital_inv -> peru", "Peru -> Capital -> Lima", "Peru -> borders -> Lima")
    analysis = analyse(atlas, predictions=[row(CAPITAL, "Lima", "Lima", paths=path) for path in paths])
    (false,) = analysis.where(slices={"cited paths": "not in the graph"})
    assert (analysis.accuracy, false.false_edge) == (1, "Peru → borders → Lima")


def test_gold_comes_from_a_file_of_questions_if_one_is_given(atlas):
    questions = [Question("capital of [Chile]", ("Santiago",)), Question(CAPITAL, ("Lima",), columns=(("part", "a"),))]
    rows = [{"question": CAPITAL.lower(), "prediction": name} for name in ("Lima", "Oslo")]
    first, second = analyse(atlas, questions=questions, predictions=rows)
    assert (first.right, second.right, second.slices) == (True, False, (("part", "a"),))
    with pytest.raises(KgqaError, match="do not go with predictions"):
        analyse(atlas, predictions=[row(CAPITAL, "Lima")], graph=False)


def test_a_column_is_sliced_by_its_values_or_its_quarters_and_ids_are_not(atlas):
    rows = [
        row(CAPITAL, "Lima", "Lima" if i >= 10 else "Oslo", id=f"q{i}", tokens=i + 1, form="ab"[i % 2])
        for i in range(40)
    ]
    slices = {(part.by, part.value): part.accuracy for part in analyse(atlas, predictions=rows).slices()}
    quarters = {("tokens", f"{low} to {low + 9}"): low > 1 for low in (1, 11, 21, 31)}
    assert slices == quarters | {("given form", "a"): 0.75, ("given form", "b"): 0.75}


def test_own_errors_are_sliced_by_column_and_grouped_by_misreading(atlas):
    asked = [
        Question(f"capital of [{country}]", (currency,), columns=(("author", "Ada"),))
        for country, currency in (("Japan", "Japanese Yen"), ("Spain", "Euro"))
    ]
    analysis = analyse(atlas, questions=asked, cache=False)
    assert ("misreading", "“capital” in place of “currency”", 2) in [group[:3] for group in analysis.groups()]
    assert len(analysis.where(slices={"author": "Ada"})) == 2


def test_groups_come_largest_first_and_each_lists_its_errors(atlas):
    cities = {"Peru": ("Lima", "Cusco"), "Chile": ("Santiago", "Arica"), "Spain": ("Madrid", "Bilbao")}
    rows = [row(f"what is the capital of {land}", gold, gold) for land, (gold, _) in cities.items()] * 2
    rows += [row(f"what is the seat of {land}", gold, other) for land, (gold, other) in cities.items()]
    rows += [row(f"{land} ccy", "Euro", "Lima") for land in ("France", "Italy")]
    analysis = analyse(atlas, predictions=rows)
    assert [(group.value, group.errors) for group in analysis.groups()] == [
        ("“~located in” in place of “capital”", 3),
        ("what is the seat of", 3),
        ("“city” in place of “currency”", 2),
        ("ccy", 2),
    ]
    for group in analysis.groups():
        assert len(select(analysis, Filters(**{group.by: group.value})).rows) == group.errors


@given(
    st.lists(
        st.tuples(st.sampled_from("abcde"), st.sampled_from("rs"), st.sampled_from("abcde")), min_size=2, max_size=8
    )
)
def test_the_chains_between_two_nodes_are_those_of_the_walks_that_never_revisit_an_end(triples):
    graph = Graph.build(Triple(head, relation, tail + "'" * (head == tail)) for head, relation, tail in triples)
    edges, connections = graph.edges.stacked().T.tolist(), Connections(graph)
    walks = [((start, end), (step,)) for start, step, end in edges]
    for length in (1, 2, 3):
        for pair in product(range(len(graph.names)), repeat=2):
            simple = {c for nodes, c in walks if (nodes[0], nodes[-1]) == pair and len(set(nodes)) == len(nodes)}
            assert pair[0] == pair[1] or connections.chains(*pair, length) == simple
        walks = [
            ((*nodes, end), (*c, step))
            for nodes, c in walks
            for start, step, end in edges
            if start == nodes[-1] and length < 3
        ]
