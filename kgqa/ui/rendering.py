"""The templates, which escape all text; and turning a failure into a message."""

import logging
from collections.abc import Callable
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import ValidationError

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.notes import note_key
from kgqa.paths import ASSETS
from kgqa.text.words import short_label, tidy
from kgqa.ui.requests import complaint

PAGE = ASSETS / "page"

log = logging.getLogger(__name__)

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
    return _templates.get_template(f"{template}.html").render({"static": False} | context)


def styles() -> str:
    return "\n".join((PAGE / name).read_text(encoding="utf-8") for name in ("page.css", "workbench.css"))


def guarded(action: Callable[[], dict[str, Any] | None], local: bool) -> dict[str, Any]:
    try:
        return action() or {}
    except (ValidationError, KgqaError) as error:
        return {"error": complaint(error)}
    except Exception as error:
        log.exception("The page could not be drawn")
        return {"error": f"Something went wrong: {error!r}" if local else "Something went wrong."}
