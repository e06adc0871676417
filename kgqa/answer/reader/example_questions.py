"""Example questions for any graph, one of each form. Each is asked, and kept only if it is read as it was meant."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from kgqa.answer.explanation import FORMS
from kgqa.answer.reader.query_forms import form_of
from kgqa.answer.reader.query_prediction import QueryPrediction
from kgqa.errors import KgqaError
from kgqa.query.executor import run
from kgqa.query.labels import plural, wording_of, words_of
from kgqa.query.result import Cell, Result, cell_text
from kgqa.query.sketch.catalog import Field, Hop
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.query.sketch.tree import Column, Named, Related, Sketch, Test, Value
from kgqa.text.phrasing.labels import Meaning
from kgqa.text.phrasing.samples import meanings_of
from kgqa.workspace.checkpoint import Example

_KINDS, _FIELDS = 5, 2  # the kinds that questions are written about, and the fields of each type
_TRIES = 3  # questions of one form that are asked before it is given up
_SAMPLE = 200  # rows from which a name or a value is taken
_LONGEST_NAME = 32
_COUNT = Column(aggregate="count")

Draft = tuple[str, Sketch]
"""A question, and what it is meant to ask."""


def example_questions(catalog: GraphCatalog, predict: Callable[[str], QueryPrediction]) -> tuple[Example, ...]:
    """Return examples in the order of `FORMS`. A form that the graph cannot give is left out."""
    kinds = [kind for kind in catalog.kinds if kind not in catalog.edge_kinds and not kind.startswith("thing ")]
    kinds.sort(key=lambda kind: -len(catalog.fields_of[kind]) - len(catalog.hops_from[kind]))
    by_form: dict[str, list[Draft]] = {form: [] for form in FORMS}
    meanings = meanings_of(catalog.graph)
    for kind in kinds[:_KINDS]:
        for text, sketch in _Writer(catalog, meanings, kind).drafts():
            try:
                by_form[form_of(compile_sketch(sketch, catalog))].append((text, sketch))
            except KgqaError:
                continue

    def is_understood(draft: Draft) -> bool:
        text, sketch = draft
        meant = _run(sketch, catalog).answers
        is_telling = bool(meant) and (not sketch.top or len(meant) <= float(sketch.top.value))  # and no long tie
        return is_telling and set(predict(text).answers) == set(meant)

    chosen = (next(filter(is_understood, drafts[:_TRIES]), None) for drafts in by_form.values())
    return tuple(Example(draft[0]) for draft in chosen if draft)


class _Writer:
    """Writes questions about one kind, the more natural ones of each form first."""

    def __init__(self, catalog: GraphCatalog, meanings: Sequence[Meaning], kind: str) -> None:
        self._catalog, self._meanings, self._kind = catalog, meanings, kind
        self._one, self._many = words_of(kind), plural(words_of(kind))

    def drafts(self) -> Iterator[Draft]:
        fields = self._catalog.fields_of[self._kind]
        numbers = [field for field in fields if field.type == "number" and not _is_identifier(field)]
        for hop in self._catalog.hops_from[self._kind][: 2 * _FIELDS]:
            yield from self._about_link(hop)
        for field in islice((field for field in fields if len(field.values) > 1), _FIELDS):
            yield from self._about_category(field)
        for field in numbers[:_FIELDS]:
            yield from self._about_number(field)
        for field in islice((field for field in fields if field.type == "date"), 1):
            latest = Sketch(self._kind, sort=Column(field=field), descending=True, top=Value(1))
            yield f"Which {self._one} has the latest {words_of(field.label)}?", latest
        yield f"How many {self._many} are there?", Sketch(self._kind, columns=(_COUNT,))
        shown = [field for field in fields if field.type != "boolean" and not _is_identifier(field)][:2]
        for name in self._names(*(Test(field, "has") for field in shown))[: len(shown) // 2]:
            labels, columns = " and ".join(words_of(f.label) for f in shown), tuple(Column(field=f) for f in shown)
            yield f"What are the {labels} of {name}?", self._of(name, columns=columns)

    def _about_link(self, hop: Hop) -> Iterator[Draft]:
        link, others = hop.link, plural(words_of(hop.end))
        wording = wording_of(link.label, link.head == link.tail)
        if hop.reversed:
            if link.head != link.tail:
                most = Sketch(self._kind, sort=Column((hop,), aggregate="count"), descending=True, top=Value(1))
                yield f"Which {self._one} has the most {others}?", most
            return
        for name in self._names(Related(hop))[:1]:
            text = {
                "noun": f"{self._asking_word(link.label)} is the {wording.text} of {name}?",
                "state": f"Which {words_of(hop.end)} is {name} {wording.text}?",
                "verb": f"Which {others} {'did' if wording.text == wording.plural else 'does'} {name} {wording.base}?",
            }
            yield text[wording.form], self._of(name, columns=(Column((hop,)),))

    def _about_category(self, field: Field) -> Iterator[Draft]:
        label, value, column = words_of(field.label), field.values[0], Column(field=field)
        test = Test(field, "=", (Value(value),))
        yield f"How many {self._many} have the {label} {value}?", Sketch(self._kind, (test,), (_COUNT,))
        yield f"How many {self._many} are there in each {label}?", Sketch(self._kind, columns=(column, _COUNT))
        for name in self._names(test)[:1]:
            yield f"What is the {label} of {name}?", self._of(name, columns=(column,))
            yield f"Is the {label} of {name} {value}?", Sketch(self._kind, (_named(name), test), yes_or_no=True)
        yield f"Which {self._many} have the {label} {value}?", Sketch(self._kind, (test,))

    def _about_number(self, field: Field) -> Iterator[Draft]:
        label, column, many = words_of(field.label), Column(field=field), self._many
        highest = Sketch(self._kind, sort=column, descending=True, top=Value(1))
        mean = Sketch(self._kind, columns=(Column(field=field, aggregate="avg"),))
        yield f"Which {self._one} has the highest {label}?", highest
        yield f"Top 5 {many} by {label}", Sketch(self._kind, sort=column, descending=True, top=Value(5))
        yield f"What is the average {label} of the {many}?", mean
        values = sorted(v for v in self._sample(Sketch(self._kind, columns=(column,))) if isinstance(v, int | float))
        if len(values) > 2:
            limit = values[len(values) * 3 // 4 - 1]
            limit = limit if 1000 <= limit <= 2100 else float(f"{limit:.2g}")  # a year is not rounded
            over = Test(field, ">", (Value(limit),))
            yield f"Which {many} have {_with_article(label)} over {limit:.12g}?", Sketch(self._kind, (over,))
        if len(names := self._names(Test(field, "has"))) > 1:
            pair = Sketch(self._kind, (_named(*names[:2]),), sort=column, descending=True, top=Value(1))
            yield f"Which has the higher {label}, {names[0]} or {names[1]}?", pair
            yield f"What is the {label} of {names[0]}?", self._of(names[0], columns=(column,))

    def _asking_word(self, label: str) -> str:
        return "Who" if self._meanings[self._catalog.graph.relation_ids[label]].tail == "person" else "What"

    def _of(self, name: str, columns: tuple[Column, ...]) -> Sketch:
        return Sketch(self._kind, (_named(name),), columns)

    def _names(self, *conditions: Test | Related) -> list[str]:
        """List short, unqualified names of things that meet the conditions, the best known first."""
        graph, names = self._catalog.graph, map(cell_text, self._sample(Sketch(self._kind, conditions)))
        plain = [name for name in names if len(name) <= _LONGEST_NAME and graph.texts[graph.ids[name]] == name]
        return sorted(plain, key=lambda name: -graph.prominence[graph.ids[name]])

    def _sample(self, sketch: Sketch) -> list[Cell]:
        try:
            return [row[0] for row in _run(sketch, self._catalog).head(_SAMPLE).rows]
        except KgqaError:
            return []


def _run(sketch: Sketch, catalog: GraphCatalog) -> Result:
    return run(compile_sketch(sketch, catalog), catalog.graph)


def _named(*names: str) -> Named:
    return Named(tuple(map(Value, names)))


def _with_article(noun: str) -> str:
    return noun if plural(noun) == noun else f"{'an' if noun[0].lower() in 'aeio' else 'a'} {noun}"


def _is_identifier(field: Field) -> bool:
    """Say whether a field is a code, which nobody would average or rank by."""
    return words_of(field.label).lower().split()[-1:] in (["id"], ["no"], ["number"], ["code"], ["zip"], ["phone"])
