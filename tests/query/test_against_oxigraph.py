"""Random queries must give the same rows here as their SPARQL does in Oxigraph, on the exported graph."""

import json
import random
from collections import Counter
from urllib.parse import unquote

import numpy as np
import pyoxigraph as ox
import pytest

from kgqa.formats.write_rdf import PREFIXES, Terms, write_ntriples, write_turtle
from kgqa.query.english import column_titles, describe
from kgqa.query.executor import run
from kgqa.query.serialization import from_json, to_json
from kgqa.query.sparql import to_sparql
from tests.query.random_queries import random_graph, random_query


def exported(graph, path):
    (write_turtle if path.suffix == ".ttl" else write_ntriples)(graph, path)
    store = ox.Store()
    store.load(path=path)
    return store


def from_term(term):
    if term is None:
        return None
    if isinstance(term, ox.NamedNode):
        return unquote(term.value.removeprefix(PREFIXES["thing"]).replace("-", " "))
    datatype = term.datatype.value.removeprefix(PREFIXES["xsd"])
    if datatype == "dateTime":
        return term.value.replace("T", " ").removesuffix(" 00:00:00")
    return {"string": str, "boolean": "true".__eq__}.get(datatype, float)(term.value)


def comparable(row):
    """Keep true apart from 1, and round away the difference between decimal and binary means."""
    row = ("2000-01-01" if cell == "2000" else cell for cell in row)  # a year is exported as its first day
    return tuple(round(float(cell), 9) + 0.0 if type(cell) in (int, float) else repr(cell) for cell in row)


def assert_same_rows(query, graph, store, result):
    sparql = to_sparql(query, graph)
    solutions = store.query(sparql)
    theirs = [(bool(solutions),)] if query.yes_or_no else [tuple(map(from_term, row)) for row in solutions]
    ours, theirs = list(map(comparable, result.rows)), list(map(comparable, theirs))
    assert set(ours) == set(theirs), f"{query}\n{sparql}"
    assert len(ours) == len(set(ours)) or graph.entities.has_namesakes  # a text can be spelled like a thing
    if query.order and not query.yes_or_no and query.order[0].column == query.columns[0] and query.columns[0].aggregate:
        assert list(Counter(row[0] for row in ours)) == list(Counter(row[0] for row in theirs)), f"{query}\n{sparql}"


@pytest.mark.parametrize("seed", range(20))
def test_random_queries_give_the_rows_that_oxigraph_gives(seed, tmp_path, monkeypatch):
    if seed % 3 == 0:  # take the paths that large graphs take
        monkeypatch.setattr("kgqa.query.lookups.MAX_NODES", 2)
        monkeypatch.setattr("kgqa.query.matching._FEW_NODES", 0)
        monkeypatch.setattr("kgqa.query.matching._MASK_FROM", 0)
        monkeypatch.setattr("kgqa.graph.arrays._FEW_ROWS", 0)
    if seed % 4 == 0:
        monkeypatch.setattr("kgqa.graph.relations._OFFSETS_FROM", 100)
    rng = random.Random(seed)
    graph = random_graph(rng)
    store, answered = exported(graph, tmp_path / ("graph.ttl" if seed % 2 else "graph.nt")), 0
    for _ in range(100):
        query = random_query(rng, graph)
        result = run(query, graph)
        assert_same_rows(query, graph, store, result)
        answered += len(result) > 0
    assert answered > 50


@pytest.mark.parametrize("seed", range(6))
def test_cut_and_added_edges_act_as_the_same_edits_do_in_oxigraph(seed, tmp_path):
    rng = random.Random(seed)
    graph, terms = random_graph(rng), Terms()
    store, things = exported(graph, tmp_path / "graph.nt"), np.flatnonzero(~graph.is_value).tolist()
    rows = [row for row in graph.triples[:, :3].tolist() if not graph.relation(graph.relations[row[1]]).has_equal_tails]
    cut = rng.sample(rows, 15)
    added = [(rng.choice(things), r, t) for _, r, t in rng.sample(rows, 15) if r not in graph.edge_values]
    prefixes = "".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in PREFIXES.items())
    for triples, verb in ((added, "INSERT"), (cut, "DELETE")):
        for h, r, t in [*triples, *((t, r, h) for h, r, t in triples if graph.symmetric[r])]:
            s, p, o = terms.node(graph, h), terms.iri("rel", graph.relations[r]), terms.node(graph, t)
            store.update(f"{prefixes} {verb} DATA {{ {s} {p} {o} }}")
            store.update(f"{prefixes} DELETE WHERE {{ ?link rdf:subject {s} ; rdf:predicate {p} ; rdf:object {o} }}")
    edits = [[(graph.names[h], graph.relations[r], graph.names[t]) for h, r, t in part] for part in (cut, added)]
    changed = 0
    for _ in range(100):
        query = random_query(rng, graph)
        result = run(query, graph, *edits)
        assert_same_rows(query, graph, store, result)
        changed += result.rows != run(query, graph).rows
    assert changed > 5


@pytest.mark.parametrize("seed", range(3))
def test_every_query_can_be_described_and_survives_json(seed):
    rng = random.Random(seed)
    graph = random_graph(rng)
    for _ in range(100):
        query = random_query(rng, graph)
        description, copy = describe(query, graph), from_json(to_json(query))
        assert description.text == "".join(part.text for part in description.parts)
        assert description.text.count("(") == description.text.count(")")
        assert len(column_titles(query, graph)) == (1 if query.yes_or_no else len(query.columns))
        assert (copy, json.loads(to_json(copy))) == (query, json.loads(to_json(query)))
