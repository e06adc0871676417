"""Rules for a reading that ranks or compares: it must go the way that the question says, and by the right field."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from kgqa.query.sketch.catalog import Catalog, Field
from kgqa.query.sketch.tree import ORDERINGS, Column, Not, Related, Sketch, Test, parts_of
from kgqa.text.word_classes import GREATEST, LEAST, LIGHT, NEGATION, forms_of
from kgqa.text.words import label_words

_RANKS = frozenset({"rank", "ranking", "position", "place", "priority"})  # where the highest may be number 1
_EARLIER = frozenset({"older", "elder", "earlier", "oldest", "eldest", "earliest"})
_LATER = frozenset({"newer", "younger", "later", "newest", "youngest", "latest"})
_BIRTH = frozenset({"dob", "birth", "born", "birthday", "birthdate"})
_BY_TIME = frozenset({"latest", "earliest", "recent"})
_BY_AMOUNT = frozenset({"least", "max", "maximum", "min", "minimum", "top", "peak", "worst"})
_RISING = frozenset({"year", "version", "season", "number", "no", "id", "week", "edition", "episode", "hour", "time"})
_LASTING = frozenset({"take", "takes", "took", "taken", "lasted", "lasts"})
_OF_A_DURATION = frozenset({"longest", "shortest", "quickest", "fastest", "slowest", "time"})
_OF_A_THING = frozenset({"oldest", "newest", "youngest", "cheapest", "dearest", "priciest"})
_OF_MEMBERSHIP = frozenset({"new", "newer", "newest", "serving", "standing", "tenure", "tenured"})


def misordered_places(words: Sequence[str], sketch: Sketch, catalog: Catalog) -> set[int]:
    """Return the places of the comparatives and superlatives that a sketch does not honour."""
    return {
        *_other_direction(words, sketch),
        *_other_direction_in_time(words, sketch),
        *_last_time_by_amount(words, sketch, catalog),
        *_duration_by_date(words, sketch),
        *_extreme_without_its_thing(words, sketch),
        *_ranked_by_birth(words, sketch),
        *_ranked_by_another_thing(words, sketch),
        *_ranked_by_what_is_shown(words, sketch),
    }


def _words_in(field: Field | None) -> set[str]:
    return set(label_words(field.label).split()) if field else set()


def _other_direction(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "cheapest" of a question whose sketch keeps the highest price. Two superlatives are left to the network."""
    column = sketch.sort
    if not column or not (column.aggregate == "count" or (column.field and column.field.type == "number")):
        return
    label = _words_in(column.field)
    least, greatest = (LEAST | {"youngest"}, GREATEST | {"oldest"}) if "age" in label else (LEAST, GREATEST)
    places = [place for place, word in enumerate(words) if word in least | greatest | {"most", "least"}]
    if len(places) == 1 and sketch.top and _RANKS.isdisjoint(label) and words[places[0]] not in label:
        yield from (place for place in places if words[place] in (least if sketch.descending else greatest))


def _other_direction_in_time(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "older" of "older than 2018", if the sketch wants a later year. It must order by one thing only."""
    parts, places = list(parts_of(sketch)), [place for place, word in enumerate(words) if word in _EARLIER | _LATER]
    orders = [(p.field, p.operator[0] == ">") for p in parts if isinstance(p, Test) and p.operator in ORDERINGS]
    orders += [
        (p.field, p.aggregate == "max") for p in parts if isinstance(p, Column) and p.aggregate in ("min", "max")
    ]
    orders += [(p.sort.field, p.descending) for p in parts if isinstance(p, Sketch) and p.sort]
    is_negated = not NEGATION.isdisjoint(words) or any(isinstance(part, Not) for part in parts)
    if len(places) == len(orders) == 1 and not is_negated:
        field, wants_later = orders[0]
        if field and field.type == "date" and words[places[0]] in (_EARLIER if wants_later else _LATER):
            yield places[0]


def _last_time_by_amount(words: Sequence[str], sketch: Sketch, catalog: Catalog) -> Iterator[int]:
    """The "last" of "when did it last rain", or the "latest" of "the latest count", if the sketch takes the most."""
    extremes = (column for column in sketch.all_columns if column is sketch.sort or column.aggregate in ("min", "max"))
    for key in (column.field for column in extremes if column.field and column.field.type == "number"):
        is_ranked = any(w not in _BY_TIME and (w.endswith("est") or w in _BY_AMOUNT) for w in words if w != "most")
        is_ranked = is_ranked or any(a == "most" and not b.startswith("recent") for a, b in pairwise([*words, ""]))
        has_dates = any(each.type == "date" for each in catalog.fields_of.get(key.kind, ()))
        if has_dates and not is_ranked and _RISING.isdisjoint(_words_in(key)):
            asked = _BY_TIME | {"first", "last"} if words[0] == "when" else _BY_TIME
            yield from (place for place, word in enumerate(words) if word in asked)


def _duration_by_date(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "longest" of "which order took longest", which the latest date does not tell."""
    if sketch.sort and sketch.sort.field and sketch.sort.field.type == "date" and not _LASTING.isdisjoint(words):
        yield from (place for place, word in enumerate(words) if word in _OF_A_DURATION)


def _extreme_without_its_thing(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "cheapest" of "the cheapest product in each category", if the sketch gives prices and no product."""
    for column in sketch.columns if len(sketch.columns) > 1 else ():
        if column.aggregate not in ("min", "max") or not column.field:
            continue
        label, kind = _words_in(column.field), label_words(column.field.kind)
        is_named = any(not label.isdisjoint(forms_of(word)) for word in words)
        if not is_named and Column(column.path) not in sketch.columns:
            for place, (word, noun) in enumerate(pairwise(words)):
                if (word.endswith("est") or words[place - 1] in ("most", "least")) and kind in forms_of(noun):
                    yield place


def _ranked_by_birth(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "newest" of "the newest member", who is not the youngest."""
    if sketch.sort and not _BIRTH.isdisjoint(_words_in(sketch.sort.field)) and _BIRTH.isdisjoint(words):
        yield from (place for place, word in enumerate(words) if word in _OF_MEMBERSHIP)


def _ranked_by_another_thing(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "oldest" of "the oldest van", if the sketch ranks by the age of its driver, whom no word names."""
    column = sketch.sort
    if not column or not column.path or not column.field or column.aggregate:
        return
    hop = column.path[-1]
    if any(shown.path == column.path for shown in sketch.columns):
        return
    naming = set(label_words(f"{hop.link.label} {hop.end} {column.field.label}").split()) - LIGHT
    if all(naming.isdisjoint(forms_of(word)) for word in words):
        yield from (place for place, word in enumerate(words) if word in _OF_A_THING)


def _ranked_by_what_is_shown(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "most" of "the capital of Peru's most populous neighbour", if the sketch ranks the capitals."""
    column, shown = sketch.sort, sketch.columns[0]
    if not column or not column.field or column.aggregate or shown.field or shown.path != column.path:
        return
    hops = column.path[-1:] or [each.hop for each in sketch.conditions if isinstance(each, Related)]
    roles = {label_words(hop.link.label) for hop in hops}
    start = next(
        (place for place, (word, after) in enumerate(pairwise(words)) if word in roles and after == "of"), None
    )
    if start is not None and {"with", "has", "have", "by", "is", "are"}.isdisjoint(words[start:]):
        yield from (p for p in range(start + 2, len(words) - 1) if words[p] in GREATEST | LEAST | {"most", "least"})
