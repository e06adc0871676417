"""Saying what went wrong in kgqa's own errors, in words that like errors share."""

from collections.abc import Mapping, Sequence

from kgqa.answer.answerer import Answerer
from kgqa.evaluation.analysis.graph_causes import GraphCauses, in_place_of
from kgqa.evaluation.analysis.records import Record

_OF_CHAINS = {
    "missing-edge": "the graph lacks an edge of {}",
    "overturned": "a right answer along {} is overturned",
    "condition": "a condition on {} is not met",
    "gold": "gold lacks an end of {}",
    "outranked": "gold is outranked along {}",
}
_ESTABLISHED = ("wrong-kind", "relation", "condition", "entity", "topic", "value", "gold", "no-path")


def with_misreadings(workspace: Answerer, records: list[Record], results: Mapping[int, Sequence[str]]) -> list[Record]:
    """Describe each error. `results` has the values of wrong queries, by the number of their record.

    Such a query's cause is `reading`, unless the graph establishes a more telling one.
    """
    records = [record._replace(misreading=_by_reading(record)) if record.cause else record for record in records]
    misread = [number for number, record in enumerate(records) if record.cause == "relation" and record.chain]
    if not (misread or results):
        return records
    causes, errors = GraphCauses(workspace), {}
    golds = {number: list(map(causes.names.gold, records[number].gold)) for number in (*misread, *results)}
    for number, values in results.items():
        gold_keys = frozenset[str | int]().union(*(name.keys for name in golds[number]))
        if wrong := next((name for name in map(causes.names.given, values) if gold_keys.isdisjoint(name.keys)), None):
            errors[number] = records[number].question, golds[number], wrong
        else:
            records[number] = records[number]._replace(misreading="only part of gold" if values else "an empty result")
    for number, found in zip(errors, causes.diagnose(list(errors.values())), strict=True):
        cause = found.cause if found.cause in _ESTABLISHED else "reading"
        records[number] = records[number]._replace(cause=cause, misreading=found.misreading)
    meant = causes.gold_chains([(records[number].question, golds[number]) for number in misread])
    for number, chain in zip(misread, meant, strict=True):
        if chain and chain != records[number].chain:
            records[number] = records[number]._replace(misreading=in_place_of(records[number].chain, chain))
    return records


def _by_reading(record: Record) -> str:
    """Describe an error by how its question was read, where that says enough."""
    if record.cause in _OF_CHAINS and record.chain:
        return _OF_CHAINS[record.cause].format(record.chain)
    return f"withheld a right answer of the form “{record.form}”" if record.cause == "withheld" and record.form else ""
