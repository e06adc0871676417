"""The templates, which escape all text, and the page's styles and scripts."""

from typing import Any, Literal, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kgqa.paths import ASSETS
from kgqa.text.words import short_label

PAGE = ASSETS / "page"
Transport = Literal["calls", "gallery"]  # the scripts that define createCalls, of which a page has one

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
    "percent": lambda share: f"{100 * share:.1f}",
    "count": "{:,}".format,
    "pairs": lambda values, label=None: [(value, label and label.format(value)) for value in values],
}


def render(template: str, **context: Any) -> str:
    """Render a template. With `static=True` it leaves out the controls that need a server."""
    return _templates.get_template(f"{template}.html").render(
        {"static": False, "gallery": False, "teachable": False} | context
    )


def styles() -> str:
    """Join all style sheets. Those named `page*` come first, so that a tab's rules override them."""
    sheets = sorted(PAGE.glob("*.css"), key=lambda path: (not path.stem.startswith("page"), path.stem))
    return "\n".join(path.read_text(encoding="utf-8") for path in sheets)


def page_script(transport: Transport) -> str:
    """Join all scripts, with the one that calls a server or the one that reads a gallery. `page.js` runs last."""
    shared = sorted({path.stem for path in PAGE.glob("*.js")} - {*get_args(Transport), "page"})
    return "\n".join((PAGE / f"{name}.js").read_text(encoding="utf-8") for name in (transport, *shared, "page"))
