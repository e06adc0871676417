"""Narrowing an analysis and listing its questions, in the same way for the command line, the page and HTTP."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from kgqa.answer.options import ShortText
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.analysis import Analysis, Difference, check_cause
from kgqa.evaluation.analysis.notes import Note, notes_by_question
from kgqa.evaluation.analysis.records import Row

Show = Literal["wrong", "right", "all", "fixed", "broken", "noted"]


class Filters(BaseModel):
    """Most filters narrow every figure. `cause`, `misreading` and `show` depend on being right, and narrow the list."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    search: str = Field(
        default="", max_length=300, description="words of the question, gold, the first candidate or a note"
    )
    form: str | None = Field(default=None, description="as listed, such as count")
    hops: int | None = Field(default=None, description="the hop count")
    chain: str | None = Field(default=None, description='as listed, such as "borders > currency"')
    confidence: tuple[float, float] | None = Field(default=None, description="the least and the greatest confidence")
    slices: dict[ShortText, ShortText] = Field(default={}, max_length=30, description="a value by a column's title")
    wording: ShortText | None = Field(default=None, description="a phrase of the question, as a group lists it")
    misreading: ShortText | None = Field(default=None, description="what went wrong, as a group lists it")
    cause: str | None = Field(default=None, description="one of the keys that the summary lists")
    show: Show = Field(default="wrong", description="the questions to list")

    @property
    def narrow_figures(self) -> bool:
        is_searched = self.search.strip() or self.confidence or self.slices or self.wording
        return bool(is_searched) or {self.form, self.hops, self.chain} != {None}


@dataclass(frozen=True)
class Selection:
    """What a set of filters leaves of an analysis."""

    whole: Analysis
    narrowed: Analysis  # `whole` itself, unless a filter narrows the figures
    baseline: Analysis | None
    difference: Difference | None  # from the baseline, among the narrowed questions
    rows: list[Row]
    notes: dict[str, Note]  # by the question as it was asked


def select(
    analysis: Analysis, filters: Filters, baseline: Analysis | None = None, notes: Iterable[Note] = ()
) -> Selection:
    """Apply the filters. `notes` are those of the analysed workspace."""
    check_cause(filters.cause)
    if filters.show in ("fixed", "broken") and baseline is None:
        raise KgqaError(f"Listing the {filters.show} questions needs a baseline to compare with.")
    noted, narrowed = notes_by_question(notes, (record.question for record in analysis)), analysis
    if filters.narrow_figures:
        least, greatest = filters.confidence or (0, 1)
        texts = {question: note.searched for question, note in noted.items()}
        narrowed = analysis.where(
            **filters.model_dump(include={"search", "hops", "chain", "form", "wording", "slices"}),
            min_confidence=least,
            max_confidence=greatest,
            note_texts=texts,
        )
    difference = None if baseline is None else analysis.against(baseline, narrowed if filters.narrow_figures else None)

    if difference and filters.show in ("fixed", "broken"):
        rows = difference.fixed if filters.show == "fixed" else difference.broken
    elif filters.show == "noted":
        rows = [Row(record) for record in narrowed if record.question in noted]
    else:
        rows = [Row(record) for record in narrowed if filters.show in ("all", "right" if record.right else "wrong")]
    if filters.cause:
        rows = [row for row in rows if any(record and record.cause == filters.cause for record in row)]
    if filters.misreading:
        rows = [row for row in rows if any(record and filters.misreading in record.misreadings for record in row)]
    return Selection(analysis, narrowed, baseline, difference, rows, noted)
