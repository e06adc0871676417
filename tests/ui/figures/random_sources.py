"""Random explanations, analyses and graphs, with long names, parallel edges and many scripts."""

from dataclasses import replace
from itertools import pairwise

import networkx as nx

import kgqa
from kgqa.answer.explanation import (
    Candidate,
    Edge,
    Explanation,
    Hop,
    Parts,
    Path,
    Ranks,
    Reading,
    Table,
    Token,
    Topic,
)
from kgqa.answer.switches import Switches
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.listing import Filters, select
from kgqa.evaluation.analysis.records import CAUSES, Record

WORDS = [
    *("Lima", "of", "i", "1984", "São", "Việt", "WWWMMMWWW", "Llanfairpwllgwyngyllgogerychwyrndrobwllllantysilio"),
    *("Αθήνα", "Владивосток", "ירושלים", "القاهرة", "თბილისი", "東京都千代田区", "서울특별시", "नई", "दिल्ली"),
    *("กรุงเทพมหานคร", "சென்னை", "$x^2$", "<b>&amp;", "50%_#{}", "\\input", "film.actor_of/role"),
]
SOURCES = ("stated", "stated", "learned", "predicted", "added")
SWITCHES = Switches("full", 0.5, 8, True, True, True, True)


def phrase(chance, longest=9):
    return " ".join(chance.choices(WORDS, k=chance.choice([1, 1, 1, 2, 3, longest])))


def phrases(chance, count, short=False):
    return list(dict.fromkeys(chance.choice(WORDS[:6]) + str(n) if short else phrase(chance) for n in range(count)))


def explanation(chance, mode):
    """The mode is "chain", "choices" or "query"."""
    short, exact = chance.random() < 0.4, mode == "query"
    columns = [phrases(chance, chance.randint(1, 6), short) for _ in range(chance.randint(2, 5))]
    relations = phrases(chance, chance.choice([1, 2, 5]), short)

    def path(stops):
        edges = tuple(
            Edge(*(ends[1], label, ends[0]) if back else (ends[0], label, ends[1]), source, back, 1.0, attention)
            for ends in pairwise(stops)
            for label, back in [(chance.choice(relations), chance.random() < 0.3)]
            for source, attention in [(chance.choice(SOURCES), None if exact else chance.choice([1, chance.random()]))]
        )
        return Path(None if exact else chance.uniform(0.1, 1), edges)

    def candidate(rank, name):
        routes = [[*map(chance.choice, columns[:-1]), name] for _ in range(chance.randint(1, 2))]
        paths = tuple(path(stops) for stops in routes for _ in range(chance.randint(1, 3)))  # so some are parallel
        scores = [chance.uniform(-150, 150) for _ in range(4)]
        ranks = Ranks(chance.choice([None, rank, 12_345]), chance.randint(1, 200), rank, rank)
        made = Candidate(name, *scores, ranks, 1, paths, 0.0, failed=phrase(chance) if exact and rank > 2 else "")
        return replace(made, text=-1.0, probability=0.5, parts=Parts(1, 0, 1, 1)) if mode == "choices" else made

    chain = tuple(Hop(chance.choice(relations), chance.random() < 0.3, 1.0) for _ in columns[1:] if mode == "chain")
    tokens = tuple(
        Token(chance.choice(WORDS), chance.randint(0, place), "nsubjpass", 0.5, (0.3,) * len(chain), not place % 7)
        for place in range(chance.choice([1, 8, 30]))
    )
    answers = tuple(columns[-1][:2])
    rows = tuple((name, chance.choice([None, -1e12, 0, 0.004, 7, 3.5e9])) for name in columns[-1])
    return Explanation(
        phrase(chance, 20),
        "answered",
        "",
        replace(SWITCHES, text=mode == "choices"),
        topics=tuple(Topic(name, "", 0, (), chain, ()) for name in columns[0]),
        answers=answers,
        answer_names=answers,
        candidates=tuple(candidate(rank, name) for rank, name in enumerate(columns[-1], 1)),
        tokens=tokens,
        total_weight=None if exact else 20.0,
        table=Table((phrase(chance), phrase(chance)), ((phrase(chance), 1), *rows)),
        readings=tuple(Reading(phrase(chance, 20), 0.5, 0.5, None, not number) for number in range(3)),
        form="group",
        exact=exact,
    )


def selection(chance):
    """An analysis with a baseline."""
    chains, questions, scale = phrases(chance, 8), phrases(chance, 60), chance.choice([1e-3, 10, 1e5])

    def record(question):
        right, scores = chance.random() < 0.5, (scale * chance.gauss(0, 1) for _ in range(2))
        made = Record(question, ("a",), (), "a", True, 2 - right, chance.random(), 1, chance.choice(chains), *scores, 0)
        wrong = {"cause": chance.choice(list(CAUSES)), "misreading": chance.choice(chains[:3])}
        return made._replace(by_alpha=chance.getrandbits(11), **{} if right else wrong)

    now, before = (Analysis(list(map(record, questions)), phrase(chance), phrase(chance)) for _ in range(2))
    return select(now, Filters(), before)


def inspection(chance):
    kinds, graph = phrases(chance, chance.randint(4, 12)), nx.MultiDiGraph()
    for number, kind in enumerate(kinds):
        graph.add_node(f"thing {number}", kind=kind, **dict.fromkeys(phrases(chance, 3), 1.5))
    for relation in phrases(chance, 20):
        graph.add_edge(*chance.choices(list(graph), k=2), relation=relation)
    return kgqa.inspect(graph)
