"""A multiple-choice recipe: everything that decides what training produces."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from kgqa.choice.adapted_encoder import APART
from kgqa.datasets.exams import EXAMS, WITH_BOOK
from kgqa.model.shape import Shape
from kgqa.text.encoder import SMALL, SMALL_REVISION
from kgqa.training.choice.adapting import AdapterPlan
from kgqa.workspace.checkpoint import Choosing


@dataclass(frozen=True)
class ChoiceRecipe:
    name: str
    benchmark: str = ""  # "csqa" or "obqa"
    description: str = ""
    seed: int = 0
    encoder: str = "FacebookAI/roberta-large"
    encoder_revision: str = "722cf37b1afa9454edce342e7895e588b6ff1d59"
    parser: str = "shipped"
    variants: tuple[str, ...] = ("full", "dssagn", "no-syntax", "no-gcn", "linear-scorer")
    examples: tuple[str, ...] = ()  # "question | choice | choice"
    shuffled: bool = False  # a control: the graph keeps its shape, and its concepts swap places

    exams: tuple[str, ...] = ("csqa", "obqa")  # whose training questions the adapter learns from
    facts: int = 4  # of OpenBookQA's book, for each of its questions
    retriever: str = SMALL
    retriever_revision: str = SMALL_REVISION
    rank: int = 8
    adapter_epochs: float = 2.5
    adapter_learning_rate: float = 0.0005
    adapter_pieces: int = 640  # word pieces in a step
    word_layer: int = APART  # the encoder's layer whose vectors the reader gets

    dimensions: int = 200  # complex dimensions of an entity
    graph_steps: int = 2_000
    graph_learning_rate: float = 0.003
    n3: float = 0.002

    width: int = 96
    head_width: int = 64
    dssagn_only: bool = False  # no variant has the backward score or the graph stage, so `full` is DSSAGN
    epochs: int = 3
    batch_size: int = 48
    learning_rate: float = 0.001
    dropout: float = 0.3
    contrast_steps: int = 100
    top_k: int = 15  # candidates from the graph, for a question without choices
    tau: float = 1.0

    @property
    def shape(self) -> Shape:
        settings = {"width": self.width, "head_width": self.head_width, "dssagn_only": self.dssagn_only}
        return TypeAdapter(Shape).validate_python(settings)

    def flaw(self) -> str:
        """What is wrong with these settings together, if anything."""
        if self.benchmark not in self.exams or sorted(set(self.exams) & set(EXAMS)) != sorted(map(str, self.exams)):
            return f"'exams' must include {self.benchmark}, and be among: {', '.join(EXAMS)}."
        return "'adapter_epochs' must be at least 1." if self.adapter_epochs < 1 else ""

    @property
    def plan(self) -> AdapterPlan:
        return AdapterPlan(
            self.encoder,
            self.encoder_revision,
            self.exams,
            self.facts,
            self.retriever,
            self.retriever_revision,
            self.rank,
            float(self.adapter_epochs),
            self.adapter_learning_rate,
            self.adapter_pieces,
            self.seed,
        )

    @property
    def choosing(self) -> Choosing:
        facts = self.facts * (self.benchmark == WITH_BOOK)
        return Choosing(
            self.rank, self.word_layer, self.dimensions, facts, self.retriever, self.retriever_revision, self.shuffled
        )
