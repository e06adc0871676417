"""What a visitor may ask for, over HTTP or from the page."""

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kgqa.answer.base import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.errors import KgqaError


class Ask(BaseModel):
    """The arguments of `Answerer.ask`, and the name of a workspace that is being served."""

    model_config = ConfigDict(extra="forbid")

    question: str
    workspace: str | None = None
    choices: list[str] | None = None
    topic: str | list[str] | None = None
    top: int = Field(10, le=100)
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

    def answer(self, workspace: Answerer) -> Explanation:
        return workspace.ask(**self.model_dump(include=set(Ask.model_fields) - {"workspace"}))


def complaint(error: ValidationError | KgqaError) -> str:
    if isinstance(error, KgqaError):
        return str(error)
    return " ".join(f"{(*problem['loc'], 'body')[0]}: {problem['msg']}." for problem in error.errors()[:3])
