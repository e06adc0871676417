"""Guessing how a table of things identifies its rows: their kind, key and name, and which rows are one thing."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.inference import titles
from kgqa.formats.inference.edge_lists import is_index
from kgqa.formats.inference.link_titles import aboutness, holds_people
from kgqa.formats.inference.plan import Column, Plan, joined, row_groups
from kgqa.formats.inference.titles import plain
from kgqa.formats.inference.value_types import guess_type
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import matches
from kgqa.graph.arrays import first_rows, group_codes

_FULL_NAMES = ("name", "fullname", "displayname", "preflabel", "commonname", "nome", "nom", "nombre", "naam")
_NAME_PARTS = (
    r"\w*(first|given|fore|christian)name|(\w{3})?fname|first|namefirst|vorname",
    r"\w*middlename|mname",
    r"\w*(last|family|sur)name|(?!full|real)(\w{3})?lname|last|namelast|nachname",
)
_ALIASES = re.compile(r"altlabel|hiddenlabel|alt(ernat(iv)?e)?names?|alias(es)?|aka|synonyms?|nick(name)?s?")
BARE_IDS = ("id", "nodeid", "uuid", "guid", "key", "pk", "uid", "identifier")
_SUBJECTS = ("subject", "summary", "headline", "description", "desc")
_VAGUE = (*_SUBJECTS, "item", "entity", "thing", "object", "text", "value", "column", "unnamed", "index")
_NO_NAMES = titles.ROLES | titles.PEOPLE | titles.CODES | {"type", "status", "category", "city", "country", "address"}
_RANKS = ("rank", "ranking", "overallrank", "position", "pos", "place", "no", "")
_KINDS = ("type", "kind", "nodetype", "entitytype", "labels", "label", "class", "category")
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
    for column in plan.columns[:8]:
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
    units = (np.arange(size) == 0) & _starts_with_units(plan)
    return {
        "it gives the columns' units": units,
        "it is a row of totals": totals,
        "it is a note, and no row of the table": notes,
    }


def _starts_with_units(plan: Plan) -> bool:
    """Whether the first row has text where all others have numbers, and nothing else but signs or brackets."""
    cells = [(column, column.texts[column.row_codes[0]].as_py()) for column in plan.columns if column.row_codes[0] >= 0]
    if not all(len(text) <= 12 and not text[0].isdigit() for _, text in cells):
        return False
    above_numbers = [c.filled > 2 and c.share(r"^\W{0,2}\d") * c.filled > c.filled - 1.5 for c, _ in cells]
    is_blank = [not text[0].isalnum() for _, text in cells]
    return any(above_numbers) and all(map(max, above_numbers, is_blank))


def guess_identity(plan: Plan, others: list[Plan]) -> None:
    """Choose the key, the names, the aliases and the kinds. `others` are the tables that were given with it."""
    for column in plan.undecided():
        if is_index(column) and plain(column.title) != "id" and column is plan.columns[0] and column.words != ("no",):
            column.role, column.why = "left out", "it only numbers the rows"
    if len(others) == 0 and not plan.given.kind and plan.table.other_name:
        plan.kind = _one_word(titles.kind_of(plan.table.other_name)) or plan.kind
    plan.kind = plan.kind or titles.kind_of(plan.table.other_name)
    if not plan.having("key") and (key := _key(plan)):
        is_name = not titles.is_id(key.words) and _may_name(key) and not plan.having("name")
        is_titled = aboutness(key, plan) > 0 or plain(key.title).endswith(("name", "title"))
        is_name = is_name and is_titled
        key.role = "name" if is_name else "key"
        if _numbers_the_events(key, plan):
            key.label = key.given.label or f"{plan.kind} number"
    if not plan.having("name"):
        for column in _names(plan, others):
            column.role = "name"
    for column in plan.having(None):
        if _ALIASES.fullmatch(plain(column.title)) and plan.having("name"):
            column.role = "alias"
    _choose_kind_column(plan, others)
    plan.kind = plan.given.kind or _kind(plan, others)


def _one_word(kind: str) -> str:
    return "" if " " in kind else kind


def _key(plan: Plan) -> Column | None:
    columns = list(plan.undecided())
    if plan.table.primary_key:
        return next((column for column in columns if (column.title,) == plan.table.primary_key), None)
    is_named = any(plain(column.title) in (*_FULL_NAMES, "title", "summary") for column in columns)

    name_stems = ["".join(titles.stem_of(c.words)) for c in columns[:1] if plain(c.title).endswith("name")]

    def rank(column: Column) -> tuple[int, bool, bool]:
        """The higher, the likelier. The table's own id is its key even if a few rows repeat one."""
        about = 2 if plain(column.title) in BARE_IDS else aboutness(column, plan)
        stem = "".join(titles.stem_of(column.words))
        about = about or int(len(stem) > 2 and any(name.startswith(stem) for name in name_stems))  # EmpID
        least = 1 if about < 2 else 0.3 if is_named else 0.9
        is_early = column is columns[0] or (is_named and column in columns[:3]) or not titles.stem_of(column.words)
        fits = titles.is_id(column.words) and column.filled >= 0.9 * column.size and column.distinct_share >= least
        likelihood = (about + 1) * (fits and (about > 0 or is_early))
        return likelihood, plain(column.title) == "id", plain(column.title).endswith("id")

    if columns and rank(best := max(columns, key=rank))[0]:
        return best
    return next((column for column in columns[:1] if _numbers_the_events(column, plan)), None)


def _numbers_the_events(column: Column, plan: Plan) -> bool:
    """Whether a column such as `Invoice` in invoices.csv holds serial numbers, and no amounts."""
    if plan.kind not in titles.EVENTS or plain(column.title) != plan.kind or column.size < 2:
        return False
    if not column.is_integer or column.distinct_share < 1 or column.filled < column.size:
        return False
    numbers = pc.min_max(column.texts.cast(pa.float64())).as_py()
    return bool(numbers["max"] - numbers["min"] < 2 * column.size)


def _names(plan: Plan, others: list[Plan]) -> list[Column]:
    """The columns that name the rows: by their titles, or else by their cells."""
    columns, key = [column for column in plan.undecided() if column.filled or not column.size], plan.first("key")
    key_stem = titles.stem_of(key.words) if key else ()
    named = [column for column in columns if column.words and column.words[-1].endswith(("name", "title"))]
    is_event = not titles.EVENTS.isdisjoint([*plan.kind.split()[-1:], *key_stem[-1:]])
    own = [c for c in named if aboutness(c, plan) or (key_stem and titles.stem_of(c.words) == key_stem)]
    full = _titled(columns, _FULL_NAMES)
    if not is_event and (parts := _name_parts(columns, full, own)):  # a booking is not its guest
        return parts
    if full or own:
        return (full or own)[:1]
    may_name = [column for column in columns if _may_name(column)]
    itself = [
        c for c in may_name if aboutness(c, plan) == 2 and ((c is columns[0] and not key) or c.distinct_share > 0.9)
    ]
    leads = key is None and bool(may_name) and may_name[0] is columns[0]
    titled = [c for c in _titled(columns, ("title", "label")) if c is columns[0] or not leads]
    surnames = [column for column in columns if _name_part(column) == 2 and not is_event]
    if found := itself or [c for c in titled if key or c.distinct_share > 0.5] or surnames:
        return found[:1]
    plan.has_guessed_names = True
    free = [c for c in may_name if not any(aboutness(c, other) for other in others if other.role == "things")]
    subjects = [c for c in free if plain(c.title) in (_SUBJECTS[:1] if is_event else _SUBJECTS)]
    first = [c for c in may_name if c is columns[0] and not (key and _NO_NAMES.intersection(c.words))]
    candidates = subjects if is_event else [c for c in named if c in free] + [c for c in first if not key]
    for column in candidates + subjects + first * (not is_event):
        if column.distinct_share > (0.8 if key else 0.5) or (not key and _is_listing(plan, column)):
            return [column]
    if not key and not is_event and (leading := _after_numbers(columns)) in free:
        return [leading]
    if key and key.given.role and key.is_integer and not key_stem:  # a tool's own ids mean nothing to people
        for column in columns:
            if column.distinct_share > 0.9 and guess_type(column) in ("category", "text") and _is_short(column):
                column.type = "text"
                return [column]
    return []


def _after_numbers(columns: list[Column]) -> Column | None:
    """The first column of texts, if it differs in every row of a ranking or of a table too long for chance."""
    for column in columns:
        if guess_type(column) != "number":
            is_evident = column.size >= 10 or plain(columns[0].title) in _RANKS
            return column if is_evident and column.distinct_share == 1 else None
    return None


def _titled(columns: list[Column], wanted: tuple[str, ...]) -> list[Column]:
    return [column for title in wanted for column in columns if plain(column.title) == title]


def _name_part(column: Column) -> int | None:
    """0 for a first name, 1 for a middle name, and 2 for a last name."""
    return next((i for i, part in enumerate(_NAME_PARTS) if re.fullmatch(part, plain(column.title))), None)


def _name_parts(columns: list[Column], full: list[Column], own: list[Column]) -> list[Column]:
    """The columns of a person's name, unless another column has the whole of it or names a company."""
    parts = [[column for column in columns if _name_part(column) == part][:1] for part in range(3)]
    single_words = [column for column in full if column.share(" ") < 0.5][:1]
    if parts[0] or parts[2]:  # "Name" beside "Surname" is the first name
        parts[0], parts[2] = parts[0] or single_words, parts[2] or single_words
    chosen = [column for part in parts for column in part]
    has_whole = any(column.share(" ") > 0.5 for column in full + own if column not in chosen)
    return chosen if parts[0] and parts[2] and not has_whole else []


def _is_short(column: Column) -> bool:
    return column.share(r"^.{1,80}$") > 0.9 and column.filled >= 0.8 * column.size


def _may_name(column: Column) -> bool:
    return _is_short(column) and column.share(r"\pL") > 0.6 and guess_type(column) in ("category", "text")


def _is_listing(plan: Plan, column: Column) -> bool:
    """Whether rows repeat this column only to list the values of one other, as in a row for each person and skill."""
    groups = len(column.texts) + (column.filled < column.size)
    varying = (other for other in plan.having(None, "key", "value", "link") if row_groups([column, other])[1] > groups)
    return next(varying, None) is None or next(varying, None) is None


def _choose_kind_column(plan: Plan, others: list[Plan]) -> None:
    """In a table of nodes, "type" is the kind of each row. In a table of products, it is a fact about each."""
    key, beside_edges = plan.first("key"), any(other.is_edge_list for other in others)
    is_node_table = titles.is_node_file(plan.table.name) or (
        beside_edges and (len(others) == 1 or not _is_plural(plan))
    )
    is_like_one = key is not None and key.title == "id" and plan.table.header_line is not None and not _is_plural(plan)
    wanted = _KINDS if is_node_table else _KINDS[:2] if is_like_one and plan.having("name") else ()
    found = [column for column in _titled(plan.having(None), wanted) if guess_type(column) == "category"]
    if found and not plan.having("kind") and not plan.given.kind:
        found[0].role = "kind"
    place = _titled(plan.having(None), ("x", "y"))
    if is_node_table and len(place) == 2 and guess_type(place[0]) == "number":
        for column in place:
            column.role, column.why = "left out", "it is a place in a drawing"


def _is_plural(plan: Plan) -> bool:
    return any(map(titles.is_plural, titles.words_of(f"{plan.table.name} {plan.table.other_name}")))


def _kind(plan: Plan, others: list[Plan]) -> str:
    """The table's name gives its kind, unless its titles tell it better: "Employee ID" in export_final.csv."""
    key, names = plan.first("key"), plan.having("name")
    for column in plan.having("kind"):
        if len(column.texts) == 1 and column.filled == column.size:
            return str(column.texts[0].as_py())
    lists_another = plan.has_guessed_names and not key and any(aboutness(c, plan) == 2 for c in plan.having(None))
    if plan.kind and (others or (" " not in plan.kind and _is_plural(plan) and not lists_another)):
        return plan.kind
    for column in plan.having("key") + names * (len(names) == 1):
        kind = " ".join(titles.stem_of(column.words))
        if len(kind) > 3 and kind not in (*_SUBJECTS, "full", "display", "node", "column", "last", "your", "common"):
            return kind
    return plan.kind or "person" * (len(names) > 1)


def find_repeats(plan: Plan, report: Report) -> None:
    """Decide which rows are one thing: equal rows, and those that repeat an id or a name only to list more values."""
    key, names, size = plan.first("key"), plan.having("name"), len(plan.table)
    identity = [key, *names] if key else names
    if not identity or not size or (groups := row_groups(identity))[1] == size:
        return
    codes, count = groups
    read = [column for column in plan.columns if column.role != "left out"]
    varying = [column for column in read if group_codes(codes, column.row_codes + 1)[1] > count]
    equal_rows, different = row_groups(read)
    is_pattern = count <= (0.8 if different >= 10 else 0.7) * different and different - count > 1
    is_bare_name = not key and plain(names[0].title) in _FULL_NAMES
    if is_bare_name and len(varying) > 1 and np.mean(np.bincount(codes) > 1) < 1 / 3 and count > different / 2:
        is_pattern = False  # most names occur once, so the others are namesakes
    if len(varying) > 1 and is_pattern and not any(column.given.role for column in identity):
        for column in identity:  # several records of each thing, such as one for each year
            column.role = None
        is_of_records = plan.kind.rpartition(" ")[2] in titles.EVENTS | titles.AMOUNTS
        names_the_kind = is_bare_name and _is_plural(plan) and not is_of_records and not plan.given.kind
        if names_the_kind and plan.kind:  # in cars.csv, "name" then holds the cars
            names[0].label = names[0].given.label or plan.kind
        if not plan.given.kind and (names_the_kind or any(aboutness(c, plan) for c in identity) or not plan.kind):
            plan.kind = f"{plan.kind} record".strip()
        return
    if not (len(varying) <= 1 and is_pattern) and not (key and names and not is_pattern):
        codes, count = equal_rows, different
    is_known = np.any([column.row_codes >= 0 for column in identity[: 1 if key else None]], 0)
    plan.things = np.where(is_known, first_rows(codes, count)[codes], np.arange(size))
    if merged := int((plan.things != np.arange(size)).sum()):
        report.note(f"{plan.table.source}: rows that repeat another's thing are read as the same one: {merged:,}.")


def settle_kind(plan: Plan, taken: set[str]) -> None:
    """Once the links are known, call the rows what their columns show them to be. `taken` are all tables' kinds."""
    names = plan.having("name")
    key = plan.first("key")
    if plan.given.kind or plan.having("kind") or (key and (key.link or aboutness(key, plan))):
        return
    if len(names) == 1 and plan.has_guessed_names and not key:  # Employee names the rows of salaries.csv
        words = names[0].words
        kind = " ".join(titles.stem_of(words))
        is_noun = len(words) == 1 and kind == titles.singular(words[0]) and titles.is_noun(kind)
        is_vaguer = kind in _VAGUE or (kind in titles.PEOPLE and holds_people(plan))
        is_vaguer = is_vaguer or _is_code_of_rows(names[0], plan)
        if is_noun and not is_vaguer and not aboutness(names[0], plan) and kind not in taken:
            plan.kind = kind
    elif not names:  # rows that share an Order ID are no orders
        for column in plan.having("value"):
            is_own = aboutness(column, plan) == 2 and not titles.is_plural(column.words[-1])
            if is_own and len(column.texts) < column.filled and not plan.kind.endswith("record"):
                if not titles.is_id(column.words):
                    plan.kind = plan.kind if key else f"{plan.kind} record"
                    continue
                column.type, column.label = column.type or "category", column.given.label or plan.kind
                plan.kind = "line" if "line" not in taken else f"{plan.kind} line"
                return


def _is_code_of_rows(column: Column, plan: Plan) -> bool:
    """Whether a column only identifies what the table's name says that the rows are, as Plate does in vehicles.csv."""
    is_of_amounts = plan.kind in titles.AMOUNTS or any(aboutness(other, plan) == 2 for other in plan.columns)
    return bool(plan.kind) and _is_plural(plan) and not is_of_amounts and column.share(r"[\d@]") > 0.8


def row_names(plan: Plan) -> pa.Array | None:
    """Each row's name, with its parts in the order first, middle and last. It is null where the cells are empty."""
    columns = sorted(plan.having("name"), key=lambda column: part if (part := _name_part(column)) is not None else 1)
    return pc.utf8_slice_codeunits(joined([c.row_texts for c in columns], " "), 0, 200) if columns else None
