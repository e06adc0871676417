"""Queries of each form, with their rows worked out by hand and their wording."""

import random

import numpy as np
import pytest

from kgqa import KgqaError
from kgqa.graph.graph import Graph, Triple
from kgqa.query.chains import TopicChain, query_of_chains
from kgqa.query.english import STATED_ONLY, column_titles, describe
from kgqa.query.executor import run
from kgqa.query.labels import plural, wording_of, words_of
from kgqa.query.serialization import from_json
from kgqa.query.sparql import to_sparql
from kgqa.query.tree import AnyOf, Column, Compare, Date, Edge, Node, Not, Query, Sort

SALARY, CITY, COUNT = Column(relation="salary"), Column(relation="city"), Column(aggregate="count")
MEAN = Column(relation="salary", aggregate="mean")
IN_LAB, STAFF = Edge("WORKS_IN", Node(names=("Lab",))), Edge("WORKS_IN", Node(id="p"), "backward", optional=True)


def people(*conditions):
    return Node("person", conditions=conditions)


EXAMPLES = [
    (
        Query(people(IN_LAB, Compare("salary", "at_least", 60))),
        [("Di",)],
        "the people that work in Lab and whose salary is at least 60",
    ),
    (
        Query(people(Compare("start date", "equal", Date("1999")))),
        [("Ann",), ("Bo",)],
        "the people whose start date is in 1999",
    ),
    (
        Query(people(Compare("start date", "greater", Date("1999")))),
        [("Cy",), ("Di",)],
        "the people whose start date is after 1999",
    ),
    (
        Query(people(Compare("start date", "in_month", 3))),
        [("Ann",), ("Di",)],
        "the people whose start date is in March",
    ),
    (Query(people(Compare("city", "unequal", "Oslo"))), [("Bo",)], "the people whose city is not “Oslo”"),
    (
        Query(people(Not(Compare("city", "equal", "Oslo")))),
        [("Bo",), ("Di",)],
        "the people that have no city that is “Oslo”",
    ),
    (Query(people(Not(Edge("manager", Node())))), [("Ann",)], "the people that have no manager"),
    (
        Query(people(Not(Edge("bought", Node(names=("tea",)))), IN_LAB)),
        [("Di",), ("Ed",)],
        "the people that did not buy tea and that work in Lab",
    ),
    (
        Query(people(AnyOf((Compare("retired", "equal", True), Compare(None, "starts_with", "a"))))),
        [("Ann",), ("Bo",)],
        "the people for which “retired” is yes or whose name starts with “a”",
    ),
    (
        Query(Node("department", conditions=(Edge("WORKS_IN", Node(), "backward", count=Compare(None, "less", 3)),))),
        [("Legal",), ("Sales",)],
        "the departments that fewer than 3 people work in",
    ),
    (
        Query(people(Compare("salary", "greater", Query(people(), (MEAN,))))),
        [("Ann",), ("Di",)],
        "the people whose salary is more than the average salary of the people",
    ),
    (
        Query(people(Compare("salary", "greater", Query(Node(names=("Ed",)), (SALARY,))))),
        [],
        "the people whose salary is more than the salary of Ed",
    ),
    (Query(Node("city")), [("Oslo",), ("Rome",)], "the cities"),
    (
        Query(people(), (Column(relation="city", aggregate="count"),)),
        [(2,)],
        "the number of different cities of the people",
    ),
    (
        Query(people(Compare("salary", "greater", 100)), (COUNT,)),
        [(0,)],
        "the number of people whose salary is more than 100",
    ),
    (Query(Node(names=("Ed",)), (Column(relation="salary", aggregate="sum"),)), [], "the total salary of Ed"),
    (
        Query(people(Edge("bought", Node())), (Column(relation="salary", aggregate="sum"),)),
        [(100,)],
        "the total salary of the people that bought products",
    ),
    (
        Query(Node("product"), (Column(relation="discount", aggregate="sum"),)),
        [(0.3,)],
        "the total discount of the products",
    ),
    (
        Query(people(), (CITY, COUNT, MEAN)),
        [("Oslo", 3, 70), ("Rome", 1, 50)],
        "the number of people and average salary for each city",
    ),
    (
        Query(people(), (CITY,), having=(Compare(COUNT, "greater", 1),)),
        [("Oslo",)],
        "the city of the people, where the number of people is more than 1",
    ),
    (
        Query(Node("department", conditions=(STAFF,)), (Column(), Column("p", aggregate="count"))),
        [("Lab", 3), ("Legal", 0), ("Sales", 2)],
        "the number of people for each department, among the departments",
    ),
    (
        Query(people(), order=(Sort(SALARY),), limit=1),
        [("Bo",), ("Cy",)],
        "the people, keeping the one with the lowest salary",
    ),
    (
        Query(people(), order=(Sort(SALARY, descending=True),), limit=1, offset=1),
        [("Di",)],
        "the people, keeping the one with the 2nd highest salary",
    ),
    (
        Query(people(IN_LAB), (Column(), SALARY), order=(Sort(SALARY, True),)),
        [("Di", 70), ("Cy", 50), ("Ed", None)],
        "the people that work in Lab, with their salary, sorted by salary (highest first)",
    ),
    (
        Query(Node(names=("Cy",)), (Column(relation="start date"), Column(relation="retired"))),
        [("2000", False)],
        "the start date and retired of Cy",
    ),
    (
        Query(people(Edge("manager", Node(id="m"))), having=(Compare(SALARY, "greater", Column("m", "salary")),)),
        [("Di",)],
        "the people, where the salary is more than the manager’s salary",
    ),
    (
        Query(people(Edge("bought", Node(id="x"))), (Column("x"), Column("x", "quantity", "sum", on_edge=True))),
        [("jam", 1), ("tea", 9)],
        "the total quantity for each product, among the people that bought products",
    ),
    (
        Query(people(Edge("bought", Node(), conditions=(Compare("quantity", "between", 3, 9),)))),
        [("Cy",)],
        "the people that bought products (by a link whose quantity is between 3 and 9)",
    ),
    (
        Query(Node(names=("Bo",), conditions=(IN_LAB,)), yes_or_no=True),
        [(False,)],
        "whether Bo is among the people that work in Lab",
    ),
]


@pytest.mark.parametrize(("query", "rows", "text"), EXAMPLES)
def test_a_query_gives_its_rows_and_reads_as_english(firm, query, rows, text):
    assert list(run(query, firm).rows) == rows
    assert describe(query, firm).text.removesuffix(STATED_ONLY) == text


def test_counting_and_negating_say_that_they_go_by_stated_facts(firm):
    queries = [Query(people(), (COUNT,)), Query(people(Not(IN_LAB))), Query(people(IN_LAB))]
    assert [describe(query, firm).text.endswith(STATED_ONLY) for query in queries] == [True, True, False]


def test_a_result_has_titles_plain_answers_and_values_as_written(firm):
    query = Query(Node("product"), (Column(relation="discount"), Column()))
    result = run(query, firm)
    assert (column_titles(query, firm), result.answers) == (("discount", "product"), ("0.1", "0.2"))
    assert result.head(1).texts == (("10%", "tea"),)
    assert [firm.names[node] for node in result.nodes(1)] == ["tea", "jam"]


def test_each_phrase_knows_its_words(firm):
    chain = TopicChain(firm.ids["Di"], (2 * firm.relation_ids["manager"],), (2,), [(4,)])
    parts = describe(query_of_chains(firm, [chain]), firm).parts
    assert [(part.text, part.words) for part in parts] == [("the ", ()), ("manager", (4,)), (" of ", ()), ("Di", (2,))]


def test_simple_sparql_is_short(firm):
    assert to_sparql(Query(people(IN_LAB)), firm).splitlines()[-5:] == [
        "SELECT DISTINCT ?person WHERE {",
        "  VALUES ?x { thing:Lab }",
        "  ?person a kind:person .",
        "  ?person rel:WORKS_IN ?x .",
        "}",
    ]


@pytest.mark.parametrize("seed", range(10))
def test_the_query_of_some_chains_gives_what_they_all_reach(seed):
    rng = random.Random(seed)
    triples = [Triple(rng.choice("abcdef"), rng.choice("rst"), rng.choice("abcdef")) for _ in range(30)]
    graph = Graph.build([*triples, *(Triple(tail, "t", head) for head, label, tail, _ in triples if label == "t")])
    steps = np.unique(graph.edges.step).tolist()
    for _ in range(50):
        chains = [
            TopicChain(rng.randrange(len(graph.names)), tuple(rng.choices(steps, k=rng.randint(1, 3))))
            for _ in range(rng.randint(1, 3))
        ]
        reached = set.intersection(*(set(graph.follow(chain.topic, chain.chain)) for chain in chains))
        assert run(query_of_chains(graph, chains), graph).nodes().tolist() == sorted(reached)


def test_a_join_past_the_limit_is_refused_and_never_cut_short(firm, monkeypatch):
    monkeypatch.setattr("kgqa.query.executor.MAX_ROWS", 10)
    colleagues = Edge("WORKS_IN", Node(conditions=(Edge("WORKS_IN", Node(id="other"), "backward"),)))
    assert run(Query(people(colleagues), (COUNT,)), firm).answers == ("5",)
    with pytest.raises(KgqaError, match="more than 10 rows"):
        run(Query(people(colleagues), (Column(), Column("other"))), firm)


def nested(depth):
    return Query(people(Compare(None, "equal", nested(depth - 1))) if depth else people())


def deep(depth):
    node = Node()
    for _ in range(depth):
        node = people(Edge("manager", node))
    return node


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (Query(Node("persons")), "'persons' is not a kind in this graph. The nearest are: person,"),
        (Query(Node("manager")), "not a kind"),
        (Query(Node(names=("Zed",))), "nothing named 'Zed'"),
        (Query(people(Edge("boss", Node()))), "'boss' is not a relation"),
        (Query(people(Compare("salary", "less", "high"))), "'salary' holds numbers, and cannot be compared with text"),
        (Query(people(Compare("start date", "equal", 1999))), "holds dates, and cannot be compared with numbers"),
        (Query(people(Compare("start date", "equal", Date("1999-13")))), "'1999-13' is not a date"),
        (Query(people(Compare("start date", "in_month", 13))), "from 1 to 12"),
        (Query(people(Compare("salary", "between", 1))), "a value and an upper one"),
        (Query(people(Compare("salary", "like", 1))), "'like' is not an operator"),
        (Query(people(Compare("salary", "less", float("nan")))), "must be finite"),
        (Query(people(Compare("salary", "less", 10**400))), "must be finite"),
        (Query(people(Compare("city", "equal", "\ud800"))), "not valid Unicode"),
        (Query(people(Compare("salary", "less", SALARY))), "only in `having`"),
        (Query(people(), (Column(relation="city", aggregate="mean"),)), "'city' holds text, so it has no mean"),
        (Query(people(), (Column("x"),)), "No node has the id 'x'"),
        (Query(people(Not(Edge("manager", Node(id="x")))), (Column("x"),)), "so it has no columns"),
        (Query(people(Edge("manager", Node(id="x")), Edge("bought", Node(id="x")))), "Two nodes have the id"),
        (Query(people(Edge("bought", Node(), conditions=(Compare("price", "less", 1),)))), "nearest are: quantity"),
        (Query(people(), (Column(relation="quantity", on_edge=True),)), "need an edge"),
        (Query(people(), limit=1), "needs an order"),
        (Query(people(), ()), "at least one column"),
        (nested(3), "nested 2 deep at most"),
        (Query(deep(5000)), "100 nodes, conditions and columns at most"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_query_that_does_not_fit_is_explained(firm, query, message):
    for use in (run, describe, to_sparql):
        with pytest.raises(KgqaError, match=message):
            use(query, firm)


def test_json_may_leave_defaults_out():
    text = '{"root": {"kind": "person", "conditions": [{"subject": "salary", "operator": "less", "value": 60}]}}'
    assert from_json(text) == Query(people(Compare("salary", "less", 60)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "Invalid JSON"),
        ("{}", "At root: Field required"),
        ('{"root": {"colour": 1}}', "At root.colour"),
        ('{"root": {}, "limit": "3"}', "At limit"),
        ('{"root": {"conditions": [{"subject": "a", "operator": "like"}]}}', "conditions.0.operator"),
        ('{"root": ' + '{"conditions": [{"relation": "r", "node": ' * 5000, "recursion limit"),
    ],
    ids=range(6),
)
def test_bad_json_is_explained(text, message):
    with pytest.raises(KgqaError, match=message):
        from_json(text)


def test_labels_read_as_words():
    labels = ["placeOfBirth", "people.person.place_of_birth", "http://x.org/ns#PLACE_OF_BIRTH"]
    assert set(map(words_of, labels)) == {"place of birth"}
    assert list(map(plural, ["place of birth", "person", "orders", "city"])) == [
        "places of birth",
        "people",
        "orders",
        "cities",
    ]
    forms = [wording_of(label, True).form for label in ("has_genre", "borders", "WORKS_AT", "directed_by", "wrote")]
    assert forms == ["noun", "verb", "verb", "state", "verb"]
