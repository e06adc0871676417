import random

import pyarrow as pa
import pytest

from kgqa import KgqaError
from kgqa.graph.builder import GraphBuilder
from kgqa.graph.graph import Entity, Graph, Triple
from kgqa.query.english import describe
from kgqa.query.executor import run
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.grammar import KEY, Actions, SketchWriter
from kgqa.query.sketch.graph_catalog import graph_catalog
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.notation import parse_sketch
from kgqa.query.sketch.tree import Sketch, Test, Value
from tests.query.random_queries import random_graph
from tests.query.test_against_oxigraph import assert_same_rows, exported


def rows(graph, text):
    catalog = graph_catalog(graph)
    found = run(compile_sketch(parse_sketch(text, catalog), catalog), graph).rows
    return [row[0] if len(row) == 1 else row for row in found]


@pytest.mark.parametrize(
    ("sketch", "expected"),
    [
        ('person(WORKS_IN = "Lab", salary > 60)', ["Di"]),
        ('person(city = "Rome"|"Oslo", not "Ann")', ["Bo", "Cy", "Ed"]),
        ('person(city != "Oslo")', ["Bo", "Di"]),
        ("person(not salary > 60)", ["Bo", "Cy"]),
        ("person(not salary)", ["Ed"]),
        ("person(not retired, manager)", ["Cy", "Di", "Ed"]),
        ("person(salary between 70 and 50)", ["Bo", "Cy", "Di"]),
        ("person(`start date` <= 1999)", ["Ann", "Bo"]),
        ("person(salary > avg)", ["Ann", "Di"]),
        ('person(salary = of "Bo")', ["Cy"]),
        ('person(manager.~manager = "Bo")', ["Cy"]),
        ('person("Di") show manager.~manager', ["Ed"]),
        ('person(any("Ed", salary > 80))', ["Ann", "Ed"]),
        ('person("Ann"|"Bo") show self, manager', [("Ann", None), ("Bo", "Ann")]),
        ('person("Ann") show manager', []),
        ("person show WORKS_IN sort count(self) desc top 1", ["Lab"]),
        ("person show WORKS_IN sort count(self) top 1", ["Legal"]),
        ("person(salary > 80) show WORKS_IN having count(self) < 1", ["Lab", "Legal"]),
        ("person sort salary desc nth 2", ["Di"]),
        ("person top 2", ["Ann", "Bo"]),
        ("department show count(self), count(person)", [(3, 5)]),
        ('person("Ann", salary > of "Di") yesno', [True]),
        ("product(discount > 15)", ["jam"]),
        ("product(discount > 0.15)", ["jam"]),
        ("bought show count(self)", [4]),
        ('bought(product = "tea") show sum(quantity)', [9]),
        ('bought(person = "Bo") show product, sum(quantity)', [("jam", 1), ("tea", 4)]),
        ('bought(person = "Bo", quantity = 1)', [("jam", "Bo")]),
        ('bought(not product = "tea") show person', ["Bo"]),
        ("bought(quantity > avg) show person", ["Cy"]),
        ("bought show person sort count(self) top 1", ["Ann", "Di", "Ed"]),
        ("person(count(~person:bought) > 2)", ["Bo"]),
        ("person(count(bought) > 2)", []),
        ('person(not ~person:bought(quantity > 2), city = "Oslo")', ["Ann", "Ed"]),
        ('person(~person:bought.product.~product.person = "Cy")', ["Bo"]),
    ],
)
def test_a_sketch_gives_the_rows_that_people_expect(firm, sketch, expected):
    assert rows(firm, sketch) == expected


def test_the_years_of_an_untyped_graph_are_compared_and_sorted():
    years = {"Emma": "1815", "Dracula": "1897", "Beloved": "1987"}
    entities = [*(Entity(book, "book") for book in years), *(Entity(year, "year") for year in years.values())]
    graph = Graph.build([Triple(book, "year", year) for book, year in years.items()], entities)
    assert rows(graph, "book(year between 1897 and 1987)") == ["Beloved", "Dracula"]
    assert rows(graph, "book(year < 1897)") == ["Emma"]
    assert rows(graph, "book show max(year)") == ["1987"]
    with pytest.raises(KgqaError, match="not known as exactly"):
        rows(graph, "book(year > 1897-03)")


def test_a_period_is_compared_by_its_ends_and_parts_keep_their_words(firm):
    catalog = graph_catalog(firm)
    started = next(field for field in catalog.fields if field.type == "date")

    def compiled(operator):
        test = Test(started, operator, (Value("1999-06/2000-01", words=(3, 4)),), words=(2,))
        return compile_sketch(Sketch("person", (test,), words=(0,)), catalog)

    assert [run(compiled(operator), firm).answers for operator in "<=>"] == [("Ann",), ("Bo", "Cy"), ("Di",)]
    assert {word for part in describe(compiled("="), firm).parts for word in part.words} == {0, 2, 3, 4}


@pytest.mark.parametrize(
    ("numbers", "texts"),
    [([0.1, 0.2], ["10%", "20%"]), ([10, 20], ["10%", "20%"]), ([0.1, 0.2], None), ([10, 20], None)],
)
def test_a_typed_percentage_fits_however_the_column_is_stored(numbers, texts):
    builder = GraphBuilder()
    things = builder.add_things(["tea", "jam"], "product")
    builder.add_edges(things, "margin", builder.add_values(pa.array(numbers), texts))
    catalog = graph_catalog(builder.build())
    sketch = Sketch("product", (Test(catalog.fields[0], ">", (Value(15.0, words=(1,)),)),))
    assert run(compile_sketch(sketch, catalog, ["over", "15", "%"]), catalog.graph).answers == ("jam",)


def test_a_blank_in_a_column_of_ticks_is_no_and_a_friendship_stated_once_is_mutual():
    builder = GraphBuilder()
    people = builder.add_things(["Ann", "Bo"], "person")
    builder.add_edges(people, "paid", builder.add_values(pa.array([True, None])))
    builder.add_edges(people[:1], "friend", people[1:])
    assert rows(builder.build(), "person(not paid)") == ["Bo"]
    assert rows(builder.build(), 'person("Bo") show friend') == ["Ann"]


@pytest.mark.parametrize("sketch", ["person sort salary top 0", 'person("Bo") sort salary desc top 1 yesno'])
def test_a_sketch_without_a_meaning_is_refused(firm, sketch):
    with pytest.raises(KgqaError):
        rows(firm, sketch)


def random_sketch(rng, catalog):
    graph = catalog.graph
    things = {kind: tuple(graph.names[node] for node in nodes[:2]) for kind, nodes in graph.things.items()}
    texts = {field: (graph.texts[catalog.nodes_of(field)[0]],) for field in catalog.fields if field.type == "text"}
    date = rng.choice(["1999", "1999-03/2000-01"])
    actions = Actions(catalog, [Mention("a", range(1), things, texts, number=2, date=date, month=3)], ["a"])
    writing = SketchWriter(actions).sketch()
    choice = next(writing)
    try:
        while True:
            closing = [action for action in choice.allowed if action in (KEY["end"], KEY["close"])]
            clauses = [action for action in choice.allowed if action in map(KEY.get, ("show", "having", "asc", "desc"))]
            choice = writing.send(rng.choice(rng.choice([closing, closing, clauses, None]) or choice.allowed))
    except StopIteration as finished:
        return finished.value


@pytest.mark.parametrize("seed", range(6))
def test_what_the_grammar_allows_compiles_and_agrees_with_oxigraph(firm, seed, tmp_path):
    rng = random.Random(seed)
    graph = random_graph(rng) if seed % 2 else firm
    catalog, store, compiled = graph_catalog(graph), exported(graph, tmp_path / "graph.nt"), 0
    for _ in range(200):
        try:
            query = compile_sketch(random_sketch(rng, catalog), catalog)
        except KgqaError:
            continue
        assert_same_rows(query, graph, store, run(query, graph))
        assert describe(query, graph).text
        compiled += 1
    assert compiled > 160
