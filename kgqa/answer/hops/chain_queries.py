"""The chains that a question asks for, written as a query, and how far the answers are that query's rows."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import product

import numpy as np

from kgqa.answer.coverage.check import Kinds
from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explanation import QueryPart, Reading, ShownQuery, Table
from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.hop_prediction import HopPrediction
from kgqa.answer.options import MAX_READINGS
from kgqa.answer.reader.query_explain import shown_query, table_of
from kgqa.answer.reader.query_prediction import QueryReading
from kgqa.graph.edges import Edges, Ints
from kgqa.graph.graph import Chain, FindEdges, Graph
from kgqa.query.cells import Cells
from kgqa.query.chains import TopicChain, query_of_chains
from kgqa.query.english import column_titles, describe
from kgqa.query.result import Result

MIN_READING = 0.02  # the least weight of a rival reading that is listed
_WORD_SHARE = 0.5  # a word belongs to a hop if it has this share of the attention of the hop's main word

_EMBEDDING_ONLY = "The graph stage is off, so the answers come from the embedding scores alone."

Chains = tuple[TopicChain, ...]


class QueryWriter:
    """Writes the `query`, `table` and `readings` of an explanation. Recent wordings are kept for toggles."""

    def __init__(self, graph: Graph, cached: int) -> None:
        self._graph = graph
        self._written, self._described = lru_cache(cached)(self._write), lru_cache(cached)(self._describe)

    def query_and_table(
        self, prediction: EntityPrediction, chains: Sequence[Chain], edited_graph: EditedGraph
    ) -> tuple[ShownQuery, Table]:
        """Write up an answered prediction. `chains` has one for each topic, or none if no variant predicts hops."""
        graph, linked = self._graph, prediction.scored.linked
        result = Result(graph, [Cells(graph.entities, prediction.answer_nodes)])
        if not chains:
            parts = [QueryPart("what the embedding scores put first for ", "text", ())]
            for topic, place in zip(linked.topics, linked.linking.places, strict=True):
                parts += [QueryPart(graph.names[topic], "name", (place,)), QueryPart(" and ", "text", ())]
            text = "".join(part.text for part in parts[:-1])
            return ShownQuery(text, "", tuple(parts[:-1]), _EMBEDDING_ONLY), table_of(("answer",), result)
        query, columns = self._written(_with_words(prediction, chains))
        return query.with_caveat(self._caveat(prediction, chains, edited_graph)), table_of(columns, result)

    def needs_guess(self, prediction: EntityPrediction, chains: Sequence[Chain]) -> list[bool]:
        """Say of each answer whether the chains fail to reach it over the stated edges, with the user's edits."""
        graph, switches = self._graph, prediction.switches
        facts = EditedGraph(graph, graph.edges, switches.cut, switches.added)
        reached = set(self._follow(prediction, chains, facts.find).tolist()) if chains else ()
        return [node not in reached for node in prediction.answer_nodes.tolist()]

    def readings(self, prediction: EntityPrediction) -> tuple[Reading, ...]:
        """List the likeliest chains in words, with their weights."""
        return tuple(
            Reading(self._described(chains), weight, taken=not place and bool(prediction.answers))
            for place, (weight, chains) in enumerate(self._weighted_chains(prediction))
        )

    def queries(self, prediction: EntityPrediction) -> list[QueryReading]:
        """List the same readings as queries that can be run."""
        weighted = self._weighted_chains(prediction)
        return [QueryReading(query_of_chains(self._graph, chains), weight) for weight, chains in weighted]

    def _weighted_chains(self, prediction: EntityPrediction) -> list[tuple[float, Chains]]:
        """Without the graph stage no chain is weighed, so there is none."""
        linked, outputs = prediction.scored.linked, prediction.scored.outputs
        predicted = [output.hops for output in outputs if output.hops and prediction.switches.graph]
        if not predicted:
            return []
        options = product(*map(self._rival_chains, linked.topics, predicted))
        weighted = [(math.prod(weight for weight, _ in option), [chain for _, chain in option]) for option in options]
        best, *rivals = sorted(weighted, key=lambda option: -option[0])[:MAX_READINGS]
        words = [(place,) for place in linked.linking.places]
        return [
            (best[0], _with_words(prediction, best[1])),
            *((w, tuple(map(TopicChain, linked.topics, chains, words))) for w, chains in rivals if w >= MIN_READING),
        ]

    def clear(self) -> None:
        self._written.cache_clear()
        self._described.cache_clear()

    def _write(self, chains: Chains) -> tuple[ShownQuery, tuple[str, ...]]:
        """Return the query and its table's headings."""
        graph, query = self._graph, query_of_chains(self._graph, chains)
        return shown_query(graph, query), column_titles(query, graph)

    def _describe(self, chains: Chains) -> str:
        return describe(query_of_chains(self._graph, chains), self._graph).text

    def _follow(self, prediction: EntityPrediction, chains: Sequence[Chain], find: FindEdges) -> Ints:
        """The query's rows over the edges that `find` gives."""
        graph, ends = self._graph, []
        for topic, chain, _, _, kinds in _with_words(prediction, chains):
            allowed = iter(kinds)  # `follow` looks for edges once for each hop

            def of_kinds(nodes: Ints, steps: Ints, allowed: Iterator[Kinds | None] = allowed) -> tuple[Ints, Edges]:
                origin, edges = find(nodes, steps)
                if len(named := next(allowed, None) or ()) != 1:
                    return origin, edges
                kept = graph.kind_of[edges.end] == named[0]
                return origin[kept], edges[kept]

            ends.append(graph.follow(topic, chain, of_kinds))
        return reduce(np.intersect1d, ends)

    def _rival_chains(self, topic: int, hops: HopPrediction) -> list[tuple[float, Chain]]:
        """List the likeliest chain, and then the others of some weight that the graph's kinds allow."""
        graph, found = self._graph, [(hops.weight, hops.chain)]
        if hops.weight > 1 - MIN_READING:
            return found
        first = graph.leaves[graph.kind_of[topic]] | graph.unplaced[graph.kind_of[topic]]
        prefixes: list[tuple[float, Chain]] = [(1.0, ())]
        for fit, stop in zip(hops.fit, hops.stop.tolist(), strict=True):
            prefixes = [
                (weight * fit.item(step), (*chain, step))
                for weight, chain in prefixes
                for step in np.flatnonzero(weight * fit >= MIN_READING).tolist()
                if ((graph.arrives[chain[-1]] @ graph.leaves[:, step]) if chain else first[step])
            ]
            found += [(weight * stop, chain) for weight, chain in prefixes if chain != hops.chain]
        return sorted(found, key=lambda option: -option[0])[:MAX_READINGS]

    def _caveat(self, prediction: EntityPrediction, chains: Sequence[Chain], edited_graph: EditedGraph) -> str:
        """Say how the answers differ from the query's rows on the stated facts. It holds none of the user's text."""
        switches = prediction.switches
        given, rows = (
            set(prediction.answer_nodes.tolist()),
            set(self._follow(prediction, chains, self._graph.edges.find).tolist()),
        )
        extra, missing = given - rows, rows - given
        if not switches.graph:
            if not extra and not missing:
                return f"{_EMBEDDING_ONLY} This query was not used, but it gives the same rows."
            return (
                f"{_EMBEDDING_ONLY} This query was not used: it gives {_counted(len(rows), 'row')}, "
                f"with {len(given & rows):,} of the {_counted(len(given), 'answer')}."
            )
        if not extra and not missing:
            return ""
        evidence = prediction.scored.evidence
        on_chain = set(self._follow(prediction, chains, edited_graph.find).tolist())
        reached = set(evidence.entities[evidence.graph > 0].tolist())
        left_out = "the choices" if prediction.asked.choices.names else "a low score"
        beyond = (
            (extra & on_chain, "on edges that are not stated"),
            ((extra - on_chain) & reached, "on paths that this query does not describe"),
            (extra - on_chain - reached, "on the embedding scores alone"),
        )
        sentences = [f"{_answers_rest(len(nodes), len(given))} {basis}." for nodes, basis in beyond if nodes]
        if extra:
            sentences.append(f"The query does not give {'it' if len(extra) == 1 else 'them'} on the stated facts.")
        for nodes, cause in ((missing - on_chain, "a cut edge"), (missing & on_chain, left_out)):
            if nodes:
                sentences.append(f"The query also gives {_counted(len(nodes), 'row')}, left out because of {cause}.")
        return " ".join(sentences)


def _with_words(prediction: EntityPrediction, chains: Sequence[Chain]) -> Chains:
    """Give each topic its token, and each hop the tokens that it attended to if the graph stage was used."""
    linked, written = prediction.scored.linked, []
    places = linked.linking.places
    kinds = prediction.scored.coverage.kinds or [()] * len(chains)
    for topic, place, chain, output, allowed in zip(
        linked.topics, places, chains, prediction.scored.outputs, kinds, strict=True
    ):
        by_hop = output.hops.words[: len(chain)].tolist() if output.hops and prediction.switches.graph else []
        by_step = tuple(_main_words(weights, places) for weights in by_hop)
        written.append(TopicChain(topic, chain, (place,), by_step, allowed if any(allowed) else ()))
    return tuple(written)


def _main_words(weights: list[float], topics: Sequence[int]) -> tuple[int, ...]:
    least = _WORD_SHARE * max(weights)
    return tuple(place for place, weight in enumerate(weights) if weight >= least and place not in topics)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _answers_rest(count: int, total: int) -> str:
    if count == total:
        return "The answer rests" if total == 1 else "The answers rest"
    return f"{count:,} of the {total:,} answers rest{'s' * (count == 1)}"
