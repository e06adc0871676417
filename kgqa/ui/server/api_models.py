"""The bodies of the HTTP API's requests, and those of its replies that the Python API has no type for."""

from pydantic import BaseModel, ConfigDict, Field

from kgqa.answer.options import Options, ShortText, SwitchOptions
from kgqa.answer.teaching.lessons import Lesson
from kgqa.evaluation.analysis.listing import Filters
from kgqa.formats.questions import Question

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


class GoldQuestion(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: ShortText
    answers: tuple[ShortText, ...] = Field(description="the gold answers; empty if the graph holds none")
    choices: tuple[ShortText, ...] = ()
    hops: int | None = Field(None, ge=1, le=100, description="splits the figures, and is never shown to the model")

    def as_question(self) -> Question:
        return Question(self.question, self.answers, self.hops, choices=self.choices)


class AnalyseRequest(SwitchOptions):
    workspace: ShortText | None = Field(None, description="the name of a served workspace; by default the first")
    split: ShortText = Field("test", description="the held-out questions to analyse")
    questions: list[GoldQuestion] | None = Field(None, min_length=1, description="your own, in place of the split")
    link: bool | None = Field(None, description="whether the linker has to find the topics that are marked")
    against: SwitchOptions | None = Field(None, description="a baseline to compare with")
    filters: Filters = Filters.model_validate({})
    limit: int = Field(100, ge=0, description="how many of the listed questions the reply holds")


class TeachRequest(Lesson):
    workspace: ShortText | None = Field(None, description="the name of a served workspace; by default the first")
    preview: bool = Field(False, description="show what it would change, and save nothing")


class ForgetRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    workspace: ShortText | None = Field(None, description="the name of a served workspace; by default the first")
    number: int = Field(description="of the correction to undo")


class ServedWorkspace(BaseModel):
    name: str
    description: str
    variants: list[str]
    has_data: bool = Field(description="false until `kgqa data fetch` has been run for it")


class Refusal(BaseModel):
    error: str = Field(description="what was wrong, as a sentence")
