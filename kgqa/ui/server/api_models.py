"""The bodies of the HTTP API's requests, and those of its replies that the Python API has no type for."""

from pydantic import BaseModel, Field

from kgqa.answer.options import Options, ShortText

MAX_TOP = 100


class QuestionOptions(Options):
    workspace: ShortText | None = Field(None, description="the name of a served workspace; by default the first")
    top: int = Field(10, ge=1, le=MAX_TOP, description="how many candidates to explain")


class AskRequest(QuestionOptions):
    question: str | None = Field(None, description="in plain English", examples=["Which countries border Peru?"])
    questions: list[str] | None = Field(None, description="a batch, in place of `question`")


class ProbeRequest(QuestionOptions):
    question: ShortText = Field(description="in plain English", examples=["What is the capital of Peru?"])


class WhyNotRequest(ProbeRequest):
    name: ShortText = Field(description="the entity or choice that you expected", examples=["Cusco"])


class ServedWorkspace(BaseModel):
    name: str
    description: str
    variants: list[str]
    has_data: bool = Field(description="false until `kgqa data fetch` has been run for it")


class Refusal(BaseModel):
    error: str = Field(description="what was wrong, as a sentence")
