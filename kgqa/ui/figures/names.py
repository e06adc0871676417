"""The names of the figures and tables, by what they are made from. This module is quick to import."""

from typing import Literal

from kgqa.errors import KgqaError

Subject = Literal["question", "analysis", "graph"]

FIGURES: dict[Subject, tuple[str, ...]] = {
    "question": ("subgraph", "tree", "scores", "ranks", "answers"),
    "analysis": ("causes", "groups", "slices", "alpha", "scatter", "reliability"),
    "graph": ("schema",),
}
TABLES: dict[Subject, tuple[str, ...]] = {
    "question": ("answers", "scores"),
    "analysis": ("causes", "groups", "slices", "reliability", "comparison", "variants"),
    "graph": (),
}
FIGURE_FORMATS, TABLE_FORMATS = ("svg", "pdf"), ("tex", "csv")
COLUMN_WIDTH, LEAST_WIDTH, GREATEST_WIDTH = 8.5, 7.0, 40.0  # centimetres


def check_request(subject: Subject, name: str, form: str, width: float = COLUMN_WIDTH) -> None:
    """Refuse a name, a file format or a width that cannot be made."""
    if form not in (*FIGURE_FORMATS, *TABLE_FORMATS):
        raise KgqaError(f"A figure is saved as svg or pdf, and a table as tex or csv, but not as '{form}'.")
    what, names = ("figure", FIGURES[subject]) if form in FIGURE_FORMATS else ("table", TABLES[subject])
    if name not in names:
        raise KgqaError(f"There is no {what} '{name}' of this {subject}. There is: {', '.join(names) or 'none'}.")
    if not LEAST_WIDTH <= width <= GREATEST_WIDTH:
        raise KgqaError(f"A figure is {LEAST_WIDTH:g} to {GREATEST_WIDTH:g} centimetres wide, and not {width:g}.")
