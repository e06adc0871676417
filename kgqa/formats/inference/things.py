"""Guessing how a table of things identifies its rows: their kind, key and name, and which rows are one thing."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.inference import titles
from kgqa.formats.inference.edge_lists import is_index, plain
from kgqa.formats.inference.link_titles import aboutness
from kgqa.formats.inference.plan import Column, Plan, joined, row_groups
from kgqa.formats.inference.value_types import guess_type
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import matches
from kgqa.graph.arrays import first_rows, group_codes

_FULL_NAMES = ("name", "fullname", "displayname", "preflabel", "commonname", "nome", "nom", "nombre", "naam")
_NAME_PARTS = (
    r"(first|given|fore|f|christian)name|first|vorname",
    r"(middle|m)name",
    r"(last|family|sur|l)name|last|nachname",
)
_ALIASES = re.compile(r"altlabel|hiddenlabel|alt(ernat(iv)?e)?names?|alias(es)?|aka|synonyms?|nick(name)?s?")
_BARE_IDS = ("id", "nodeid", "uuid", "guid", "key", "pk", "uid", "identifier")
_SUBJECTS = ("subject", "summary", "headline", "description", "desc")
_TOTAL = r"(?i)^((grand |sub-? ?)?totals?|sum|summe|gesamt|average|mean)( \(.*\))?:?$"
_SUBTOTAL = r"(?i)^(grand |sub-? ?)total|\S total:?$|^total (for|of) "
_FOOTNOTE = r"(?i)^(\*|#|©|(notes?|sources?|generated|exported|printed|updated|confidential)\b|\(?\d+ (rows|records))"


def rows_to_skip(plan: Plan) -> dict[str, np.ndarray]:
    """The totals and the footnotes among a table's rows, by the reason to give."""
    size = len(plan.table)
    if size < 2 or plan.table.header_line is None:
        return {}
    filled, worded, labelled, footnote = (np.zeros(size, int) for _ in range(4))
    near_end = np.arange(size) >= size - 4
    for column in plan.columns:
        filled[column.rows] += 1
        worded[column.rows_with(matches(column.texts, r"\pL\pL\pL"))] += 1
    for column in plan.columns[:3]:
        if column.filled and matches(column.texts, "(?i)total|sum|gesamt|average|mean").any():
            labelled[column.rows_with(matches(column.texts, _SUBTOTAL))] = 1
            rows = column.rows_with(matches(column.texts, _TOTAL))
            labelled[rows] |= near_end[rows] | (filled[rows] < np.median(filled))
    first = plan.columns[0]
    footnote[first.rows_with(matches(first.texts, _FOOTNOTE))] = 1
    after_gap = np.diff(plan.table.lines, prepend=plan.table.lines[0]) > 1
    alone = (filled == 1) & (first.row_codes >= 0) & (np.median(filled) > 2)
    trailing = np.logical_and.accumulate(alone[::-1])[::-1]
    notes = trailing & np.logical_or.accumulate(trailing & (after_gap | (footnote > 0))) | (alone & (footnote > 0))
    totals = (labelled > 0) & (worded == 1) & ~notes
    last = size - 1 - int(notes[-4:].sum())
    if last > 1 and first.row_codes[last] < 0 and first.filled >= last and not worded[last] and worded[:last].all():
        totals[last] = True
    return {"it is a row of totals": totals, "it is a note, and no row of the table": notes}


def guess_identity(plan: Plan, others: list[Plan]) -> None:
    """Choose the key, the names, the aliases and the kinds. `others` are the tables that were given with it."""
    for column in plan.undecided():
        if is_index(column) and plain(column.title) != "id" and column is plan.columns[0] and column.words != ("no",):
            column.role, column.why = "left out", "it only numbers the rows"
    if len(others) == 0 and not plan.given.kind and plan.table.other_name:
        plan.kind = _one_word(titles.kind_of(plan.table.other_name)) or plan.kind
    plan.kind = plan.kind or titles.kind_of(plan.table.other_name)
    if not plan.having("key") and (key := _key(plan)):
        key.role = "key"
    if not plan.having("name"):
        for column in _names(plan, others):
            column.role = "name"
    for column in plan.having(None):
        if _ALIASES.fullmatch(plain(column.title)) and plan.having("name"):
            column.role = "alias"
    _guess_kind(plan, others)


def _one_word(kind: str) -> str:
    return "" if " " in kind else kind


def _key(plan: Plan) -> Column | None:
    columns = list(plan.undecided())
    if plan.table.primary_key:
        return next((column for column in columns if (column.title,) == plan.table.primary_key), None)
    is_named = any(plain(column.title) in _FULL_NAMES for column in columns)

    def rank(column: Column) -> int:
        """The higher, the likelier. An id that a few rows repeat is still the key."""
        if not titles.is_id(column.words) or column.filled < 0.9 * column.size:
            return 0
        is_own = plain(column.title) in _BARE_IDS or aboutness(column, plan)
        if column.distinct_share < 1 and not (
            is_own and aboutness(column, plan) != 1 and column.distinct_share > (0.3 if is_named else 0.9)
        ):
            return 0
        if is_own:
            is_exact = aboutness(column, plan) != 1
            return 3 + 2 * is_exact + column.words[-1].endswith("id") + (plain(column.title) == "id")
        return 2 if column is columns[0] else int(len(column.words) == 1 and column.words[0] in titles.ID_WORDS)

    return best if columns and rank(best := max(columns, key=rank)) else None


def _names(plan: Plan, others: list[Plan]) -> list[Column]:
    columns, key = [column for column in plan.undecided() if column.filled or not column.size], plan.first("key")
    by_title = {plain(column.title): column for column in reversed(columns)}
    parts = [[c for c in columns if re.fullmatch(rf"\w*?({part})", plain(c.title))][:1] for part in _NAME_PARTS]
    named = [column for column in columns if column.words and column.words[-1].endswith(("name", "title"))]
    key_stem = titles.stem_of(key.words) if key else None
    own = [c for c in named if aboutness(c, plan) or (key_stem and titles.stem_of(c.words) == key_stem)]
    full = [by_title[title] for title in _FULL_NAMES if title in by_title]
    if parts[0] and not parts[2] and full:  # "Name" beside "First name" is the surname
        parts[2] = full[:1] if full[0].share(" ") < 0.5 else []
    if parts[2] and not parts[0] and full and full[0].share(" ") < 0.5:
        parts[0] = full[:1]
    is_person = parts[0] and parts[2] and parts[0] != parts[2]
    if is_person and not any(column.share(" ") > 0.5 for column in [*full, *own] if [column] not in parts):
        return [column for part in parts for column in part]
    is_event = plan.kind.rpartition(" ")[2] in titles.EVENTS or bool(key_stem and key_stem[-1] in titles.EVENTS)
    titled = [by_title[title] for title in ("title", "label") if title in by_title]
    itself = [c for c in columns if not titles.is_id(c.words) and aboutness(c, plan) and _may_name(c)]
    first_titled = [c for c in titled if c is columns[0] or not (_may_name(columns[0]) and not key)]
    if found := full or own or itself or [c for c in first_titled if c.distinct_share > 0.5 or key] or parts[2]:
        return found[:1]
    other_kinds = [other for other in others if other.role == "things"]
    free = [c for c in columns if not any(aboutness(c, other) for other in other_kinds)]
    subjects = [
        c for c in free if (c.words and c.words[-1] in _SUBJECTS and not is_event) or plain(c.title) == "subject"
    ]
    candidates = [] if is_event else [c for c in named if c in free] + [c for c in columns[:1] if not key_stem]
    plan.has_guessed_names = True
    least = 0.8 if key else 0.5
    return [c for c in candidates + subjects if _may_name(c) and (c.distinct_share > least or _is_listing(plan, c))][:1]


def _may_name(column: Column) -> bool:
    is_short = column.share(r"^.{1,80}$") > 0.9 and column.share(r"\pL") > 0.6
    return is_short and column.filled >= 0.8 * column.size and guess_type(column) in ("category", "text")


def _is_listing(plan: Plan, column: Column) -> bool:
    """Whether rows repeat this column only to list the values of one other, as in a row for each person and skill."""
    groups = len(column.texts) + (column.filled < column.size)
    varying = (other for other in plan.having(None, "key", "value", "link") if row_groups([column, other])[1] > groups)
    return next(varying, None) is None or next(varying, None) is None


def _guess_kind(plan: Plan, others: list[Plan]) -> None:
    beside_edges = any(other.is_edge_list for other in others)
    is_node_table = titles.is_node_file(plan.table.name) or beside_edges
    key, names = plan.first("key"), plan.having("name")
    by_title = {plain(column.title): column for column in plan.having(None)}
    says_kind = any(map(titles.is_plural, titles.words_of(f"{plan.table.name} {plan.table.other_name}")))
    wanted = []
    if titles.is_node_file(plan.table.name) or (beside_edges and not (says_kind and len(others) > 1)):
        wanted = ["type", "kind", "nodetype", "entitytype", "labels", "label", "class", "category"]
    elif key and names and plain(key.title) in _BARE_IDS and not says_kind and not plan.table.primary_key:
        wanted = ["type", "kind"] * (plan.table.header_line is not None and key.title.islower())
    found = [by_title[title] for title in wanted if title in by_title and guess_type(by_title[title]) == "category"]
    if found and not plan.having("kind") and not plan.given.kind:
        found[0].role = "kind"
    if is_node_table and {"x", "y"} <= by_title.keys() and guess_type(by_title["x"]) == "number":
        for title in "xy":
            by_title[title].role, by_title[title].why = "left out", "it is a place in a drawing"
    if not plan.given.kind and not (plan.kind and (others or (" " not in plan.kind and says_kind))):
        told = [" ".join(titles.stem_of(c.words)) for c in [*[key] * bool(key), *names[: len(names) == 1]] if c]
        told = [kind for kind in told if len(kind) > 3 and kind not in ("full", "display", "node", "column", "last")]
        plan.kind = next(iter(told), plan.kind or "person" * (len(names) > 1))


def find_repeats(plan: Plan, report: Report) -> None:
    """Decide which rows are one thing: equal rows, and those that repeat an id or a name only to list more values."""
    key, names, size = plan.first("key"), plan.having("name"), len(plan.table)
    identity = [key, *names] if key else names
    if not identity or not size or (groups := row_groups(identity))[1] == size:
        return
    codes, count = groups
    read = [column for column in plan.columns if column.role != "left out"]
    varying = [column for column in read if group_codes(codes, column.row_codes + 1)[1] > count]
    is_pattern = count <= 0.7 * size and size - count > 1
    if len(varying) > 1 and is_pattern and not any(column.given.role for column in identity):
        for column in identity:  # several records of each thing, such as one for each year
            column.role = None
        if not plan.given.kind and (any(aboutness(column, plan) for column in identity) or not plan.kind):
            plan.kind = f"{plan.kind} record".strip()
        return
    if not (len(varying) <= 1 and is_pattern) and not (key and names and not is_pattern):
        codes, count = row_groups(read)
    is_known = np.any([column.row_codes >= 0 for column in identity[: 1 if key else None]], 0)
    plan.things = np.where(is_known, first_rows(codes, count)[codes], np.arange(size))
    if merged := int((plan.things != np.arange(size)).sum()):
        report.note(f"{plan.table.source}: rows that repeat another's thing are read as the same one: {merged:,}.")


def row_names(plan: Plan) -> pa.Array | None:
    """Each row's name, with its parts in the order first, middle and last. It is null where the cells are empty."""

    def place(column: Column) -> int:
        title = plain(column.title)
        return next((i for i, part in enumerate(_NAME_PARTS) if re.fullmatch(rf"\w*?({part})", title)), 1)

    columns = sorted(plan.having("name"), key=place)
    return pc.utf8_slice_codeunits(joined([c.row_texts for c in columns], " "), 0, 200) if columns else None
