"""What a visitor may ask for, over HTTP or from the page, and what a failure tells them."""

import logging
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.answer.options import describe_problems
from kgqa.answer.switches import MAX_EDITS
from kgqa.errors import KgqaError
from kgqa.ui.server.refusals import RefusalError

log = logging.getLogger(__name__)


class Switching(BaseModel):
    """The arguments of `Answerer.switches`."""

    model_config = ConfigDict(extra="forbid")

    variant: str = "full"
    alpha: float | None = None
    top_k: int | None = None
    backward: bool = True
    graph: bool = True
    learned: bool | None = None
    predicted: bool | None = None
    cut: list[str | list[str]] = []
    add: list[str | list[str]] = []
    text: bool = True
    book: bool = True
    omit: list[str] = Field(default=[], max_length=MAX_EDITS)
    force: list[str | tuple[int, str, bool]] = Field(default=[], max_length=MAX_EDITS)

    @property
    def options(self) -> dict[str, Any]:
        return self.model_dump(include=set(Switching.model_fields))


class Ask(Switching):
    """The arguments of `Answerer.ask`, and the name of a workspace that is being served."""

    question: str
    workspace: str | None = None
    choices: list[str] | None = None
    topic: str | list[str] | None = None
    top: int = Field(10, le=100)

    @property
    def options(self) -> dict[str, Any]:
        return super().options | {"choices": self.choices, "topic": self.topic, "top": self.top}

    def answer(self, workspace: Answerer) -> Explanation:
        return workspace.ask(self.question, **self.options)


def guarded(action: Callable[[], dict[str, Any] | None], local: bool) -> dict[str, Any]:
    """Run `action`, and turn a failure into a reply with an `error`. Only a `local` visitor sees a bug's details."""
    try:
        return action() or {}
    except KgqaError as error:
        return {"error": str(error)}
    except ValidationError as error:
        return {"error": describe_problems(error.errors())}
    except RefusalError:
        raise
    except Exception as error:
        log.exception("A request failed")
        return {"error": f"Something went wrong: {error!r}" if local else "Something went wrong.", "status": 500}
