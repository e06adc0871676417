"""The query that an explanation shows, checked by running its SPARQL in Oxigraph."""

import pytest
from pyoxigraph import RdfFormat, Store

from kgqa.formats.questions import spread
from kgqa.formats.write_rdf import Terms, write_ntriples

PERU = "What currency is used in the countries that border Peru?"


@pytest.fixture(scope="module")
def store(half, tmp_path_factory):
    write_ntriples(half.graph, path := tmp_path_factory.mktemp("export") / "half.nt")
    (store := Store()).load(path=path, format=RdfFormat.N_TRIPLES)
    return store


@pytest.mark.parametrize("options", [{"predicted": False}, {"predicted": True, "learned": True}])
def test_the_sparql_gives_the_answers_exactly_when_there_is_no_caveat(half, store, options):
    questions, terms, exact = spread(half.questions("dev"), 120), Terms(brief=False), []
    for explanation in half.ask_many([question.text for question in questions], top=1, reader=False, **options):
        assert bool(explanation.query) == bool(explanation.table) == (explanation.status == "answered")
        if query := explanation.query:
            rows = {str(row[0]) for row in store.query(query.sparql)}
            answers = {terms.node(half.graph, half.graph.ids[name]) for name in explanation.answer_names}
            assert (rows == answers) == (not query.caveat), explanation.question
            assert tuple(str(row[0]) for row in explanation.table.rows) == explanation.answers
            assert "".join(part.text for part in query.parts) == query.text == explanation.readings[0].text
            exact.append(not query.caveat)
    assert any(exact) and not (options["predicted"] and all(exact))


def test_each_part_knows_its_words(atlas):
    explanation = atlas.ask(PERU)
    words = {part.text: [explanation.tokens[i].text for i in part.words] for part in explanation.query.parts}
    assert explanation.query.text == "the currency of the countries that border Peru"
    assert words["Peru"] == ["Peru"] and "border" in words["border"] and "currency" in words["currency"]
    assert (explanation.table.columns, explanation.query.caveat) == (("currency",), "")


@pytest.mark.parametrize(
    ("options", "caveat"),
    [
        ({"cut": "Peru|borders|Chile", "predicted": False}, "also gives 1 row, left out because of a cut edge"),
        ({"add": "Peru|borders|Japan"}, "1 of the 6 answers rests on edges that are not stated"),
        ({"choices": ["US Dollar", "Euro"]}, "also gives 4 rows, left out because of the choices"),
        ({"graph": False}, "from the embedding scores alone"),
        ({"variant": "embedkgqa"}, "from the embedding scores alone"),
    ],
)
def test_a_difference_from_the_stated_facts_is_said_in_the_query_and_its_sparql(atlas, options, caveat):
    query = atlas.ask(PERU, **options).query
    assert caveat in query.caveat
    assert query.sparql.startswith(f"# {query.caveat}\n")


def test_a_reading_has_the_weight_of_one_stated_path_along_it(atlas):
    with_rivals = 0
    for explanation in atlas.ask_many(
        ["Peru", "Kenya info", "Lyon what", "things of Spain"], predicted=False, reader=False
    ):
        weights = [reading.weight for reading in explanation.readings]
        heaviest = max(path.weight for candidate in explanation.candidates for path in candidate.paths)
        assert weights == sorted(weights, reverse=True) and sum(weights) <= 1.001
        assert any(heaviest == pytest.approx(weight, rel=1e-4) for weight in weights)
        with_rivals += len(weights) > 1
    assert with_rivals
