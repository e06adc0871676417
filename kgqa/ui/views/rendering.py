"""The templates, which escape all text, and the page's styles and scripts."""

from typing import Any, Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kgqa.evaluation.analysis.notes import note_key
from kgqa.paths import ASSETS
from kgqa.text.words import short_label
from kgqa.unicode import tidy

PAGE = ASSETS / "page"
_TRANSPORTS = ("calls", "gallery")  # each defines createCalls, and a page has one of them
SCRIPTS = (*sorted({path.stem for path in PAGE.glob("*.js")} - {*_TRANSPORTS, "page"}), "page")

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
    """Join all style sheets. Those named `page*` come first, so that a tab's rules override them."""
    sheets = sorted(PAGE.glob("*.css"), key=lambda path: (not path.stem.startswith("page"), path.stem))
    return "\n".join(path.read_text(encoding="utf-8") for path in sheets)


def page_script(transport: Literal["calls", "gallery"]) -> str:
    """Join all scripts, with the one that calls a server or the one that reads a gallery. `page.js` runs last."""
    return script(transport, *SCRIPTS)


def script(*names: str) -> str:
    return "\n".join((PAGE / f"{name}.js").read_text(encoding="utf-8") for name in names)
