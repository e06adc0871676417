"""Writing up a question that was answered, or declined, by running a query."""

from collections.abc import Iterator
from dataclasses import replace

from kgqa.answer.explanation import Explanation, QueryPart, Reading, ShownQuery, Table, Token, Topic, Typo
from kgqa.answer.reader.query_evidence import with_evidence
from kgqa.answer.reader.query_prediction import QueryPrediction
from kgqa.answer.reader.sketch_reader import ReadQuestion
from kgqa.answer.switches import Switches
from kgqa.graph.graph import Graph
from kgqa.query.english import STATED_ONLY, column_titles, describe
from kgqa.query.executor import run
from kgqa.query.result import Result, cell_text
from kgqa.query.sparql import to_sparql
from kgqa.query.tree import Node, Query

CLOSE_RIVAL = 0.15  # the share from which another reading is pointed out
MAX_TOPICS = 8
_EDITED = "The answers take the cut and added edges into account. On the stated facts, the query gives other rows."
_GUESSED = "The answers take predicted edges into account. On the stated facts, the query gives other rows."


def explain_query(graph: Graph, prediction: QueryPrediction, top: int) -> Explanation:
    """Write up a prediction, with the evidence for its first `top` rows. A declined one shows only how it was read."""
    read, query, result = prediction.read, prediction.query, prediction.result
    answered = prediction.status == "answered"
    readings = tuple(
        Reading(describe(each, graph).text, weight, forward, backward, answered and place == prediction.taken)
        for place, (each, weight, forward, backward, _) in enumerate(prediction.readings)
    )
    explanation = Explanation(
        prediction.asked.question,
        prediction.status,
        prediction.message,
        prediction.switches,
        prediction.confidence,
        topics=tuple(_topics(graph, query))[:MAX_TOPICS] if query else (),
        answers=prediction.answers,
        tokens=_tokens(read) if read else (),
        notes=tuple(_notes(prediction, readings)) if answered else (),
        unused_words=prediction.unused_words,
        typos=tuple(Typo(*pair) for pair in read.typos) if read else (),
        answer_names=prediction.answers,
        readings=readings,
        form=prediction.form,
        exact=True,
        guessed=prediction.guessed,
    )
    if not answered or not query or result is None:
        return explanation
    shown, table = shown_query(graph, query, _caveat(graph, prediction)), table_of(column_titles(query, graph), result)
    ranking = _with_ranked_numbers(graph, query, result, prediction.switches) if prediction.form == "ranking" else None
    explanation = replace(explanation, query=shown, table=table, ranking=ranking)
    return with_evidence(explanation, graph, query, top, prediction.guesses)


def _with_ranked_numbers(graph: Graph, query: Query, result: Result, switches: Switches) -> Table | None:
    """The rows of "the top 5 by population" with their populations. None if showing those would change the rows."""
    if (key := query.order[0].column) in query.columns:
        return None
    wider = replace(query, columns=(*query.columns, key))
    widened = run(wider, graph, switches.cut, switches.added)
    is_same = tuple(row[:-1] for row in widened.rows) == result.rows
    has_numbers = any(type(row[-1]) in (int, float) for row in widened.rows)
    return table_of(column_titles(wider, graph), widened) if is_same and has_numbers else None


def shown_query(graph: Graph, query: Query, caveat: str = "") -> ShownQuery:
    """Write a query in plain English and as SPARQL."""
    description = describe(query, graph)
    parts = tuple(QueryPart(part.text, part.role, part.words) for part in description.parts)
    return ShownQuery(description.text, to_sparql(query, graph), parts).with_caveat(caveat)


def _caveat(graph: Graph, prediction: QueryPrediction) -> str:
    query, result, switches = prediction.query, prediction.result, prediction.switches
    if prediction.guesses:
        return _GUESSED
    if query and result is not None and (switches.cut or switches.added) and run(query, graph).rows != result.rows:
        return _EDITED
    return ""


def table_of(columns: tuple[str, ...], result: Result) -> Table:
    """Make a table, which has `texts` only if the source wrote some value otherwise than plainly."""
    plainly = tuple(tuple(map(cell_text, row)) for row in result.rows)
    return Table(columns, result.rows, () if result.texts == plainly else result.texts)


def _topics(graph: Graph, query: Query) -> Iterator[Topic]:
    """Yield the things that the query names."""
    named = {name: node.words for node in query.walk() if isinstance(node, Node) for name in node.names}
    for name, words in named.items():
        if words and not graph.is_value[entity := graph.ids[name]]:
            yield Topic(name, graph.kinds[graph.kind_of[entity]], words[-1], (), (), ())


def _tokens(read: ReadQuestion) -> tuple[Token, ...]:
    """The weights are the decoder's attention, scaled to add up to 1."""
    weights = read.weights or (1.0,) * len(read.words)
    total = sum(weights) or 1.0
    return tuple(
        Token(word, head, label, weight / total, (), place in read.unused)
        for place, (word, head, label, weight) in enumerate(zip(read.words, *read.tree, weights, strict=True))
    )


def _notes(prediction: QueryPrediction, readings: tuple[Reading, ...]) -> Iterator[str]:
    if chosen := prediction.switches.reading:
        ignored = ", ".join(f"“{word}”" for word in prediction.unused_words)
        yield f"Reading {chosen} was run because you chose it." + f" It may not account for {ignored}." * bool(ignored)
    elif len(readings) > 1 and readings[1].weight >= CLOSE_RIVAL and readings[0].weight < 1:  # 1 is the owner's
        taken, rival = (reading.text.removesuffix(STATED_ONLY) for reading in readings[:2])
        yield f"This was taken to mean {taken}. It may also mean {rival}, which is reading 2."
