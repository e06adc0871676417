"""Guessing what a column's cells are: empty, lists, numbers, dates, booleans, categories or text."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.inference import titles
from kgqa.formats.inference.plan import Column, Plan
from kgqa.formats.mapping import ValueType
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import Mask, as_text, integers, mask, matches, nulled, positions
from kgqa.formats.tabular.table import Table
from kgqa.formats.values.dates import LAST_SHORT_YEAR
from kgqa.formats.values.numbers import COMMA, POINT
from kgqa.formats.values.words import is_among, is_placeholder, means_empty, read_booleans
from kgqa.graph.arrays import factorize, flatten_lists

MOST = 0.75  # the share of its cells that must fit for a column to have a type
YEAR = r"^(1\d|20|21)\d\d(\.0)?$"
_HAS_CODES = frozenset({"country", "iso", "code", "region", "continent", "cc", "alpha", "territory", "market"})
_LISTS = frozenset({"cast", "starring", "list"})
_NO_LISTS = titles.PROSE | {"address", "details", "hours", "coordinates", "instructions", "directions", "headquarters"}
_BRACKETED = r"^\[.*\]$"
_NOT_TEXT = r"(?i)^(https?://|www\.)|^\S+@\S+\.\w+$|^[-+(\d][-\d\s()./:x+]{6,}$|^[0-9a-f-]{24,}$|^\d+:\d\d"
_NOT_TEXT += r"|^#[0-9a-f]{6}$|^(multi)?(point|linestring|polygon) ?\("  # colours and shapes on a map


def drop_empty_words(plan: Plan, columns: list[Column], report: Report) -> None:
    """Empty the cells that say "n/a", "null" and the like. NA stays where it may be a name or a country's code."""
    found = set()
    for column in columns:
        empty, is_na = means_empty(column.texts), is_among(column.texts, ("NA",))
        if is_na.any():
            others = column.share(matches(column.texts, "^[A-Z]{2}$") & ~is_na) / max(column.share(~is_na), 1e-9)
            is_code = others >= 0.5 or (_HAS_CODES.intersection(column.words) and column.share("^[A-Z]{2,5}$") > 0.9)
            if not (is_code or column.role in ("key", "name") or column.words == ("name",)):
                empty = empty | is_na
        if empty.any():
            found.update(column.texts.filter(empty).to_pylist())
            column.set_items(column.rows, column.codes, nulled(column.texts, empty))
    if found:
        report.note(f"{plan.table.source}: these cells are read as empty: {', '.join(sorted(found))}")


def guess_type(column: Column) -> ValueType:
    """The type that most of a column's cells have, judged with its title."""
    words, counted = set(column.words), ~is_placeholder(column.texts)

    def fits(chosen: Mask) -> bool:
        fitting, all_cells = column.counts[chosen & counted].sum(), column.counts[counted].sum()
        return bool(fitting >= MOST * all_cells > 0 or fitting >= max(all_cells - 1, 2))

    if _is_boolean(column, counted):
        return "boolean"
    if words & titles.CODES and not words & {"count", "price", "cost", "sales", "number of", "visits"}:
        return "text"
    if fits(matches(column.texts, r"\d|\p{Sc} ?-|- ?\p{Sc}")):
        if not column.is_integer or words & titles.DATES:
            dated = column.dates.readable
            if dated.any() and fits(dated | matches(column.texts, YEAR)):
                return "date"
        if words & titles.YEARS and not words & {"price", "salary", "cost"} and fits(matches(column.texts, YEAR)):
            return "year"
        numbers = column.numbers
        is_label = titles.is_id(column.words) and not words & {"number", "num", "no"}
        if fits(numbers.readable) and not numbers.is_code.any() and not is_label and len(numbers.units) <= 1:
            return "number"
        if fits(numbers.readable | numbers.is_code) or column.share(numbers.readable) > 0.5:
            return "text"
    lengths = integers(pc.utf8_length(column.texts))
    is_prose = column.share(lengths > 60) > 0.2 or words & titles.PROSE
    is_code = titles.is_id(column.words) or "".join(column.words) in titles.CODE_TITLES
    is_address = bool(re.search(r"address(line)?\d?$", titles.plain(column.title)))
    is_address |= bool(words & {"street", "address"} and column.share(r"\d") > 0.5)
    is_code = is_code or (column.filled >= 20 and column.share(r"^[A-Z\d][A-Z\d/_-]+$") == 1)
    if is_code and len(column.texts) >= 0.95 * column.filled:
        return "text"
    return "text" if is_prose or is_address or column.share(_NOT_TEXT) > 0.5 else "category"


def _is_boolean(column: Column, counted: Mask) -> bool:
    if not 0 < counted.sum() <= 12 or read_booleans(texts := column.texts.filter(counted)).null_count:
        return False
    spellings = set(pc.utf8_lower(texts).to_pylist())
    asks = bool(titles.FLAGS.intersection(column.words)) or column.title.endswith("?") or column.words[-1:] == ("yn",)
    if spellings & {"0", "1", "0.0", "1.0"}:
        return asks or (len(column.words) == 1 and column.words[0].endswith("ed") and len(spellings) == 2)
    if spellings == {"no"} and _HAS_CODES.intersection(column.words):
        return False
    return asks or spellings in ({"y", "n"}, {"t", "f"}) or any(len(s) > 1 or not s.isascii() for s in spellings)


def choose_formats(all_columns: list[Column], table: Table, report: Report) -> None:
    """Settle whether the day or the month comes first, and which mark is decimal. What stays open is kept as text."""
    assumed = []
    for value_type in ("date", "number"):
        columns = [column for column in all_columns if column.type == value_type]
        readers = [column.dates if value_type == "date" else column.numbers for column in columns]
        in_table = {form for reader in readers for form in reader.formats} | {c.format for c in columns if c.format}
        for column, reader in zip(columns, readers, strict=True):
            if column.format or not reader.ambiguous.any():
                continue
            evident = reader.formats or {form for form in in_table if form in reader.fits}
            if len(evident) == 1:
                column.format = evident.pop()  # type: ignore[assignment]
            elif value_type == "number" and table.decimal_mark and not evident and not _was_typed(column):
                column.format = "decimal point"
            elif value_type == "number" and not evident and _is_likely_english(table, column, reader.ambiguous):
                column.format = "decimal point"
                assumed.append(column)
            else:
                _note_ambiguous(table, column, reader.ambiguous, report)
    _note_decimal_points(table, assumed, report)
    for column in all_columns:
        if column.type == "date" and column.dates.has_short_year.any():
            span = f"{LAST_SHORT_YEAR - 99} to {LAST_SHORT_YEAR}"
            report.note(f"{table.source}: the years of two digits in {column.title} are read as {span}.")
        if column.type == "date" and column.dates.are_serial:
            report.note(f"{table.source}: the numbers in {column.title} are read as a spreadsheet's dates.")
        is_numeric_text = column.type == "text" and not column.given.type and column.share(r"^\D{0,4}\d") >= MOST
        if is_numeric_text and column.share(column.numbers.readable) >= MOST and len(column.numbers.units) > 1:
            report.note(
                f"{table.source}: {column.title} mixes {', '.join(column.numbers.units[:6])}, so it is kept as text. "
                "Write it in one unit to compare or add its values."
            )
        elif is_numeric_text and _is_partly_numbers(column):
            report.note(
                f"{first_cell(table, column, ~column.numbers.readable)[1]} is no number. With so many such cells, the "
                "column is kept as text. To compare the others, make it a number in a mapping."
            )


def _is_partly_numbers(column: Column) -> bool:
    is_code = titles.is_id(column.words) or titles.CODES.intersection(column.words) or column.numbers.is_code.any()
    return not is_code and 0.5 < column.share(column.numbers.readable) < MOST


def _was_typed(column: Column) -> bool:
    """Whether a person wrote these numbers as text. A program does not write 50.000 or 1,250."""
    return bool((column.numbers.ambiguous & matches(column.texts, r",|0\D*$")).any())


def first_cell(table: Table, column: Column, chosen: Mask) -> tuple[int, str]:
    """Return the code of the first cell whose text is chosen, and words that say where and what it is."""
    item = chosen[column.codes].argmax()
    code, line = column.codes[item], table.lines[column.rows[item]]
    return code, f"{table.source}, line {line}: {column.texts[code].as_py()[:60]} in {column.title}"


def _note_decimal_points(table: Table, columns: list[Column], report: Report) -> None:
    if columns:
        code, where = first_cell(table, columns[0], columns[0].numbers.ambiguous)
        others = f", and likewise {', '.join(column.title for column in columns[1:])}" * (len(columns) > 1)
        report.note(
            f"{where} is read as {as_text(float(columns[0].numbers.read(POINT)[code]))}{others}. "
            f'If that is wrong, set format = "{COMMA}" in a mapping.'
        )


def _note_ambiguous(table: Table, column: Column, ambiguous: Mask, report: Report) -> None:
    where = first_cell(table, column, ambiguous)[1]
    options = ("day first", "month first") if column.type == "date" else (POINT, COMMA)
    doubt = (
        "the day or the month may come first" if column.type == "date" else "its mark may be decimal or for thousands"
    )
    plainly = "2024-12-31" if column.type == "date" else "1234.5"
    column.why = f"ambiguous: {doubt}"
    report.note(
        f"{where} is ambiguous, since {doubt}. Such cells are kept as text, and cannot be compared. "
        f'Set format = "{options[0]}" or "{options[1]}" in a mapping, or write them as {plainly}.'
    )


def _is_likely_english(table: Table, column: Column, ambiguous: Mask) -> bool:
    """Semicolons go with decimal commas. 50.000, or 950 beside 1.250, suggests that the dot marks thousands."""
    if column.share("[$£]") > 0.5:
        return True
    dotted = ambiguous & matches(column.texts, r"\.")
    like_thousands = dotted.any() and (not ambiguous.all() or matches(column.texts, r"00\D*$").any())
    return table.separator != ";" and not like_thousands


def split_lists(column: Column) -> None:
    """Split cells such as "welding; casting" or "['a', 'b']" into their items."""
    if column.separator is None and not column.has_lists:
        column.separator = _list_separator(column)
    if not column.separator:
        return
    owners, items = _items(column.texts, column.separator)
    sizes = np.bincount(owners, minlength=len(column.texts))
    repeats = sizes[column.codes]
    offsets = np.arange(repeats.sum()) - (repeats.cumsum() - repeats).repeat(repeats)
    column.has_lists = True
    column.set_items(
        column.rows.repeat(repeats), (sizes.cumsum() - sizes)[column.codes].repeat(repeats) + offsets, items
    )


def _items(texts: pa.Array, separator: str) -> tuple[np.ndarray, pa.Array]:
    """Return the items of all texts, and the index of the text that each is from."""
    if separator != "," or not matches(texts, _BRACKETED).all():
        owners, items = flatten_lists(pc.split_pattern(texts, separator))
        return owners, pc.utf8_trim_whitespace(items)
    inner = pc.utf8_slice_codeunits(texts, 1, -1)
    between = r"""['"], ?['"]""" if matches(inner, r"""^['"]""").any() else ", ?"
    owners, items = flatten_lists(pc.split_pattern_regex(inner, between))
    return owners, pc.utf8_trim(items, "'\" ")


def _list_separator(column: Column) -> str | None:
    if not column.filled or not matches(column.texts, r"[;|,\[]").any():
        return None
    if matches(column.texts, _BRACKETED).all() and not matches(column.texts, "[{]").any():
        return ","
    if _NO_LISTS.intersection(column.words) or column.share("://") > 0.5:
        return None
    says_many = bool(column.words) and (titles.is_plural(column.words[-1]) or bool(_LISTS & set(column.words)))
    is_one_name = column.words[-1:] in (("name",), ("title",))
    for separator in "|;,":
        if not matches(column.texts, f"[{separator}]").any():
            continue
        if separator == "," and not titles.is_id(column.words) and _has_commas_of_its_own(column):
            return None
        if separator == "," and is_one_name:
            return None
        owners, items = _items(column.texts, separator)
        is_phrase = (integers(pc.count_substring(items, " ")) > 5) | matches(items, r"\([^)]*$|&\w+$")
        if is_phrase.mean() > 0.1:
            continue
        if (separator != "," and not is_one_name) or says_many or _are_lists(owners, items):
            return separator
    return None


def _are_lists(owners: np.ndarray, items: pa.Array) -> bool:
    """In "Paris, Texas" and "Voss, Ilka" each place has its own words. The items of a list turn up in any place."""
    sizes, is_first = np.bincount(owners), np.diff(owners, prepend=-1) > 0
    if (sizes > 1).mean() < 0.15:  # among whole names, "Hong Kong, China" is one too, unless both parts recur
        codes = factorize(items)[0]
        return bool((np.bincount(codes)[codes[sizes[owners] > 1]] > 1).mean() > 0.7)
    if sizes.min() == 1 and sizes.max() > 2 and not matches(items, r"\d").any() and (sizes > 1).mean() > 0.3:
        return True
    later = items.filter(~is_first).unique()
    anywhere = positions(later, items.filter(is_first & ~mask(pc.equal(items, pc.take(items, _next(owners))))))
    return bool((anywhere >= 0).sum() >= max(0.3 * len(later), 1 + (len(later) > 3)))


def _has_commas_of_its_own(column: Column) -> bool:
    """Whether the cells with commas are mostly numbers such as 1,200 or dates such as May 3, 2008."""
    with_comma = matches(column.texts, ",")
    if not matches(column.texts, r"\d")[with_comma].any():
        return False
    return bool((column.numbers.readable | column.dates.readable)[with_comma].mean() >= 0.5)


def _next(owners: np.ndarray) -> pa.Array:
    """The index of the item after each in its list, or null."""
    is_last = np.diff(owners, append=-1) != 0
    return pa.array(np.arange(1, len(owners) + 1), mask=is_last)


def merge_numbered(plan: Plan) -> None:
    """Give skill1 and skill2 one label. Numbered measurements and lines of an address keep their own."""
    families = defaultdict(list)
    for column in plan.having("value", "link"):
        if found := re.fullmatch(r"(.*[^\W\d_])[ _.#-]*(\d\d?)?", titles.without_id(column.label)):
            families[found[1].lower()].append((int(found[2] or 0), titles.without_id(found[1]), column))
    numbered = [
        family
        for stem, family in families.items()
        if len(family) > 1 and len(stem) > 2 and 0 < max(number for number, *_ in family) <= len(family) + 1
        if not {"address", "line", "street", "level", "question", "column", "unnamed"}.intersection(
            titles.words_of(stem)
        )
    ]
    if all(column.link or column.type in ("category", "text") for family in numbered for *_, column in family):
        for family in numbered:
            for _, _, column in family:
                column.label = column.given.label or family[0][1]
