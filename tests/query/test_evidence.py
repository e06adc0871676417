import random

import pytest

from kgqa.query.evidence import Evidence
from kgqa.query.executor import run
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.graph_catalog import graph_catalog
from kgqa.query.sketch.notation import parse_sketch
from kgqa.query.tree import Column
from tests.query.random_queries import random_graph, random_query


@pytest.fixture
def evidence(firm):
    catalog = graph_catalog(firm)
    return lambda text, **edits: Evidence(compile_sketch(parse_sketch(text, catalog), catalog), firm, **edits)


def triples(support):
    return {" ".join(fact[:3]) for fact in support.facts}


def walked(path):
    return [(fact.tail, fact.head) if fact.reversed else (fact.head, fact.tail) for fact in path]


def test_a_row_has_its_path_from_the_named_thing_and_its_conditions(evidence):
    (support,) = evidence('person(WORKS_IN = "Lab", salary > 60) show manager').supports()
    assert (support.name, list(map(walked, support.paths))) == ("Cy", [[("Lab", "Di"), ("Di", "Cy")]])
    assert [check.sentence for check in support.checks] == ["Di is among those whose salary is more than 60."]
    assert "Di salary 70" in triples(support)


def test_a_ranking_is_supported_by_its_winner_and_not_by_another_with_the_same_value(evidence):
    (support,) = evidence("person show city sort salary desc top 1").supports()
    assert (support.name, triples(support)) == ("Oslo", {"Ann city Oslo", "Ann salary 90"})


def test_totals_and_groups_are_supported_by_what_they_take_in(evidence):
    assert [each.name for each in evidence('person(city = "Oslo") show count(self)').supports(2)] == ["Ann", "Cy"]
    assert [triples(each) for each in evidence("person show max(salary)").supports()] == [{"Ann salary 90"}]
    (group,) = evidence("person show WORKS_IN sort count(self) desc top 1").supports()
    assert triples(group) == {"Cy WORKS_IN Lab", "Di WORKS_IN Lab", "Ed WORKS_IN Lab"}


def test_a_no_is_decided_by_both_values(evidence):
    deciding = evidence('person("Bo", salary > of "Di") yesno').deciding()
    assert (len(deciding.failed), triples(deciding)) == (1, {"Bo salary 50", "Di salary 70"})


def test_a_near_miss_fails_one_condition(evidence):
    misses = evidence('person(WORKS_IN = "Lab", salary > 60)').near_misses()
    assert [(miss.name, [check.text for check in miss.failed]) for miss in misses] == [
        ("Ann", ["that work in Lab"]),
        ("Cy", ["whose salary is more than 60"]),
    ]
    assert evidence('person(WORKS_IN = "Lab")').near_misses() == []
    assert [miss.name for miss in evidence("person sort salary desc top 1").near_misses(1)] == ["Di"]


def test_why_not_names_the_failed_condition_however_deep(evidence):
    failed = evidence("person(manager(salary > 60))").why_not("Di").failed
    assert failed[-1].sentence == "Cy is not among those whose salary is more than 60."
    assert evidence("person(manager(salary > 60))").why_not("Bo").failed == ()
    assert evidence("person(salary > 60)").why_not("tea").failed[0].text == "that are people"
    assert (
        evidence("person sort salary desc top 2").why_not("Bo").failed[0].text
        == "with the highest salary (the first 2)"
    )
    assert evidence("person(salary > 60) show city").why_not("Rome").failed[-1].name == "Bo"


def test_edits_change_the_evidence(evidence):
    edited = evidence('person(WORKS_IN = "Legal")', added=[("Bo", "WORKS_IN", "Legal")])
    assert [fact.added for fact in edited.supports()[0].facts] == [True]
    assert evidence('person(WORKS_IN = "Lab")', cut=[("Di", "WORKS_IN", "Lab")]).why_not("Di").failed


@pytest.mark.parametrize("seed", range(5))
def test_evidence_is_true_of_random_queries(seed):
    rng = random.Random(seed)
    graph = random_graph(rng)
    stated = {(graph.names[h], graph.relations[r], graph.names[t]) for h, r, t, _ in graph.triples}
    for _ in range(60):
        query = random_query(rng, graph)
        evidence, name = Evidence(query, graph), rng.choice(graph.names)
        supports, misses, tried = evidence.supports(50), evidence.near_misses(), evidence.why_not(name)
        for support in (*supports, *misses, tried, *filter(None, [evidence.deciding()])):
            assert {fact[:3] for fact in support.facts} <= stated
        for support in supports:
            assert not support.failed
        assert all(len(miss.failed) == 1 for miss in misses), query
        if query.columns == (Column(),) and query.root.kind in graph.things and not query.yes_or_no:
            answers = run(query, graph).answers
            assert {support.name for support in supports} == set(answers)
            assert bool(tried.failed) == (name not in answers) or graph.ids[name] not in graph.things[query.root.kind]
            assert all(walked(path)[-1][1] == support.name for support in supports for path in support.paths)
