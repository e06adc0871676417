"""The templates, which escape all text, and the page's styles and scripts."""

from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kgqa.evaluation.analysis.notes import note_key
from kgqa.paths import ASSETS
from kgqa.text.words import short_label
from kgqa.unicode import tidy

PAGE = ASSETS / "page"
SCRIPTS = ("subgraph", "choices", "link", "bench", "keeping", "studio", "page")  # after one that defines createCalls

_templates = Environment(
    loader=FileSystemLoader(PAGE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "short": short_label,
    "tidy": tidy,  # XML has no place for control characters
    "note_key": note_key,
    "percent": lambda share: f"{100 * share:.1f}",
    "count": "{:,}".format,
    "pairs": lambda values, label=None: [(value, label and label.format(value)) for value in values],
}


def render(template: str, **context: Any) -> str:
    """`static` in the context says that the result is a file, which has no controls."""
    return _templates.get_template(f"{template}.html").render({"static": False, "gallery": False} | context)


def styles() -> str:
    return "\n".join((PAGE / name).read_text(encoding="utf-8") for name in ("page.css", "workbench.css", "studio.css"))


def script(*names: str) -> str:
    return "\n".join((PAGE / f"{name}.js").read_text(encoding="utf-8") for name in names)
