"""A table and its columns together with what has been decided about them so far."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.inference.titles import CODE_TITLES, DATES, is_id, kind_of, words_of
from kgqa.formats.mapping import ColumnMapping, ColumnRole, TableMapping
from kgqa.formats.tabular.cells import TEXT, Mask, cleaned, is_list, look_up, matches, pick, texts_of
from kgqa.formats.tabular.table import Table
from kgqa.formats.values.dates import Dates
from kgqa.formats.values.numbers import Numbers
from kgqa.graph.arrays import factorize, flatten_lists, group_codes
from kgqa.graph.edges import Ints

SURNAME_FIRST = r"^([^,\d]+), ([^,\d]+)$"
_SAMPLE = 2_000  # texts


class Link(NamedTuple):
    """The rows that a column points at."""

    tables: tuple["Plan", ...]  # several where they share an id space
    by: tuple[str, ...] = ()  # the titles of the columns there that the cells match; none for the key or the names
    with_columns: tuple["Column", ...] = ()  # the further columns of a composite key

    @property
    def is_by_name(self) -> bool:
        """Whether the cells are names, which mean something even where no row has them."""
        table = self.tables[0]
        if self.by:
            return len(self.by) == 1 and table[self.by[0]].role == "name"
        return not table.having("key")


class Column:
    """A column's distinct texts, and for each filled cell or item of a list, its row and which text it is."""

    def __init__(self, title: str, cells: pa.Array, given: ColumnMapping) -> None:
        self.title, self.words, self.given, self.size = title, words_of(title), given, len(cells)
        self.role, self.type, self.format, self.separator = given.role, given.type, given.format, given.separator
        self.label = given.label or title
        self.link: Link | None = None
        self.why = ""  # what a user should know of the guess
        self.has_lists = is_list(cells)
        rows, cells = flatten_lists(cells) if self.has_lists else (np.arange(len(cells)), cells)
        codes, distinct = factorize(cells if cells.type != pa.null() else cells.cast(TEXT))
        written = texts_of(distinct)
        self.set_items(rows, codes, written)

    def set_items(self, rows: Ints, codes: Ints, texts: pa.Array) -> None:
        """Replace the cells. The texts are cleaned, and those that are then empty or null are dropped."""
        tidy = cleaned(texts)
        if tidy.null_count or not tidy.equals(texts) or self.has_lists:
            merged, tidy = factorize(tidy)
            codes = look_up(merged, codes)
        self.rows, self.codes, self.texts = rows[codes >= 0], codes[codes >= 0], tidy
        for derived in ("counts", "row_codes", "numbers", "dates", "folded", "folded_sample", "is_integer"):
            vars(self).pop(derived, None)

    @property
    def filled(self) -> int:
        return len(self.codes)

    def __repr__(self) -> str:
        return f"Column({self.title!r}, {self.role}, {self.type})"

    @cached_property
    def counts(self) -> Ints:
        """How often each text occurs."""
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def row_codes(self) -> Ints:
        """Each row's text, or the first of its list, as an index into `texts`. An empty cell has -1."""
        codes = np.full(self.size, -1)
        codes[self.rows[::-1]] = self.codes[::-1]
        return codes

    @property
    def row_texts(self) -> pa.Array:
        return pick(self.texts, self.row_codes)

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.texts)

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.texts, are_dates=self.given.type == "date" or bool(DATES.intersection(self.words)))

    @cached_property
    def folded(self) -> pa.Array:
        return fold(self.texts)

    @cached_property
    def folded_sample(self) -> pa.Array:
        """Enough of the folded texts to judge a link by. Which ones does not depend on the order of the rows."""
        texts = self.folded.unique()
        return texts.take(pc.bottom_k_unstable(pc.utf8_reverse(texts), _SAMPLE)) if len(texts) > _SAMPLE else texts

    @cached_property
    def is_integer(self) -> bool:
        return bool(matches(self.texts, r"^-?\d+(\.0+)?$").all())

    @property
    def distinct_share(self) -> float:
        """The number of different texts for each row. It is 1 for a key."""
        return len(self.texts) / self.size if self.size and not self.has_lists else float(not self.size)

    @property
    def is_fact(self) -> bool:
        """Whether its cells are stated in the graph. Those of a key or a name are, if it has a type."""
        return self.role in ("value", "link") or (
            self.role in ("key", "name") and self.type is not None and not self.link
        )

    @property
    def is_code(self) -> bool:
        """Whether its cells are codes such as LHR, by which a question may call their rows."""
        is_second_key = self.words[-1:] in (("key",), ("code",)) and is_id(self.words) and self.distinct_share == 1
        is_titled = self.role == "key" or (
            self.type == "text" and ("".join(self.words) in CODE_TITLES or is_second_key)
        )
        return self.is_fact and is_titled and not self.link and not self.is_integer

    def share(self, chosen: Mask | str) -> float:
        """The share of the filled cells whose text is chosen, or matches a regular expression."""
        chosen = matches(self.texts, chosen) if isinstance(chosen, str) else chosen
        return float(self.counts[chosen].sum() / max(self.filled, 1))

    def rows_with(self, chosen: Mask) -> Ints:
        return self.rows[chosen[self.codes]]

    def mapping(self) -> ColumnMapping:
        to = by = None
        if self.link:
            target, titles = self.link.tables[0], self.link.by
            to = target.id_space if len(self.link.tables) > 1 or self.given.to == target.id_space else target.table.name
            by = titles[0] if len(titles) == 1 and target[titles[0]].role != "key" else None
        return ColumnMapping(
            role=self.role,
            type=self.type
            if self.role == "value" or (self.role in ("key", "name", "tail") and not self.link)
            else None,
            label=self.label if self.is_fact and self.label != self.title else None,
            to=to,
            by=by,
            separator=self.separator,
            format=self.format,
        )


class Plan:
    """How one table is to be read. What the format or the user's mapping gives is never changed by a guess."""

    def __init__(self, table: Table, given: TableMapping) -> None:
        self.table, self.given = table, given
        self.role, self.relation, self.has_header = given.role, given.relation, given.header
        self.kind = given.kind or kind_of(table.name)
        self.id_space = given.id_space or table.name
        self.is_edge_list = False  # its ends are names or ids of any table, and its cells are taken as they stand
        self.has_guessed_names = False  # no title says that the column of names holds names
        self.things = np.arange(len(table))  # for each row, the first row that is the same thing
        self.columns = [
            Column(title, cells, given.columns.get(title, ColumnMapping()))
            for title, cells in zip(table.titles, table.columns, strict=True)
        ]

    def __getitem__(self, title: str) -> Column:
        return self.columns[self.table.titles.index(title)]

    def __repr__(self) -> str:
        return f"Plan({self.table.name!r}, {self.role})"

    def having(self, *roles: ColumnRole | None) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def first(self, role: ColumnRole) -> Column | None:
        return next(iter(self.having(role)), None)

    def undecided(self) -> Iterator[Column]:
        """The columns without a role that hold one value a row."""
        return (column for column in self.having(None) if not column.has_lists)

    def mapping(self) -> TableMapping:
        if self.role == "left out":
            return TableMapping(role=self.role)
        return TableMapping(
            role=self.role,
            kind=self.kind or None if self.role == "things" else None,
            relation=self.relation if self.role == "edges" else None,
            header=self.has_header,
            id_space=self.id_space if self.id_space != self.table.name else None,
            columns={column.title: column.mapping() for column in self.columns},
        )


def fold(texts: pa.Array) -> pa.Array:
    """Write ids so that they match across tables: in lower case, 7 for 007 and for 7.0, and the surname last."""
    return surname_last(pc.replace_substring_regex(pc.utf8_lower(texts), r"^0*(\d+?)(?:\.0+)?$", r"\1"))


def surname_last(names: pa.Array) -> pa.Array:
    """Write "Voss, Ilka" as "Ilka Voss"."""
    return pc.replace_substring_regex(names, SURNAME_FIRST, r"\2 \1") if matches(names, ", ").any() else names


def row_groups(columns: Sequence[Column]) -> tuple[Ints, int]:
    """Number the rows so that those which agree in these columns share a number. Also return how many differ."""
    return group_codes(*(column.row_codes + 1 for column in columns))


def composite(columns: Sequence[Column]) -> pa.Array:
    """Each row's cells in these columns as one text."""
    return joined([column.row_texts for column in columns], "\x1f")


def joined(texts: Sequence[pa.Array], separator: str) -> pa.Array:
    """Join each row's texts, leaving out the null ones. A row without any is null."""
    result = texts[0]
    for part in texts[1:]:
        result = pc.coalesce(pc.binary_join_element_wise(result, part, pa.scalar(separator, TEXT)), result, part)
    return result
