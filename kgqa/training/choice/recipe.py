"""The recipe of a multiple-choice workspace, with every setting and its default."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from kgqa.choice.adapted_encoder import APART
from kgqa.datasets.exams import EXAMS, WITH_BOOK
from kgqa.model.shape import Shape, Width
from kgqa.text.encoder import SMALL, SMALL_REVISION
from kgqa.training.base_recipe import BaseRecipe, Count, CountOrZero, Group, NonNegative, Positive, Share
from kgqa.training.choice.adapter import AdapterPlan
from kgqa.workspace.checkpoint import Choosing


class DataSettings(Group):
    """The exam to learn from, and its open book."""

    benchmark: str = ""  # "csqa" or "obqa"
    shuffled: bool = False  # a control: the graph keeps its shape, and its concepts swap places
    facts: CountOrZero = 4  # of OpenBookQA's book, for each of its questions
    retriever: str = SMALL  # the encoder that finds those facts
    retriever_revision: str = SMALL_REVISION


class AdapterSettings(Group):
    """Training the encoder's LoRA adapter."""

    exams: tuple[str, ...] = ("csqa", "obqa")  # whose training questions the adapter learns from
    rank: Annotated[Count, Field(le=256)] = 8
    adapter_epochs: Annotated[Positive, Field(ge=1)] = 2.5
    adapter_learning_rate: Positive = 0.0005
    adapter_pieces: Count = 640  # word pieces in a step


class NetworkSettings(Group):
    """The sizes and wiring that all variants share."""

    word_layer: Count = APART  # the encoder's layer whose vectors the reader gets
    width: Width = 96
    head_width: Width = 64
    dssagn_only: bool = False  # no variant has the backward score or the graph stage, so `full` is DSSAGN


class EmbeddingSettings(Group):
    """Fitting the map from a concept's name to its ComplEx vector."""

    dimensions: Annotated[Count, Field(le=4096)] = 200  # complex dimensions of an entity
    graph_steps: Count = 2_000
    graph_learning_rate: Positive = 0.003
    n3: NonNegative = 0.002  # the weight of the N3 penalty


class FittingSettings(Group):
    """Fitting each variant's network."""

    epochs: Count = 3
    batch_size: Count = 48
    learning_rate: Positive = 0.001
    dropout: Share = 0.3
    contrast_steps: Count = 100
    top_k: Count = 15  # candidates from the graph, for a question without choices
    tau: Positive = 1.0  # the temperature of contrast learning


class ChoiceRecipe(BaseRecipe):
    """Everything that decides what training on an exam produces."""

    encoder: str = "FacebookAI/roberta-large"
    encoder_revision: str = "722cf37b1afa9454edce342e7895e588b6ff1d59"
    variants: tuple[str, ...] = ("full", "dssagn", "no-syntax", "no-gcn", "linear-scorer")
    data: DataSettings = DataSettings()
    adapter: AdapterSettings = AdapterSettings()
    network: NetworkSettings = NetworkSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    fitting: FittingSettings = FittingSettings()

    @model_validator(mode="after")
    def _check_exams(self) -> Self:
        exams = self.adapter.exams
        if self.data.benchmark not in exams or sorted(set(exams) & set(EXAMS)) != sorted(exams):
            raise ValueError(f"'exams' must include {self.data.benchmark}, and be among: {', '.join(EXAMS)}")
        return self

    @property
    def shape(self) -> Shape:
        network = self.network
        return Shape(width=network.width, head_width=network.head_width, dssagn_only=network.dssagn_only)

    @property
    def plan(self) -> AdapterPlan:
        """The settings that decide the adapter. Recipes with the same plan share one."""
        data, adapter = self.data, self.adapter
        return AdapterPlan(
            encoder=self.encoder,
            encoder_revision=self.encoder_revision,
            exams=adapter.exams,
            facts=data.facts,
            retriever=data.retriever,
            retriever_revision=data.retriever_revision,
            rank=adapter.rank,
            epochs=adapter.adapter_epochs,
            learning_rate=adapter.adapter_learning_rate,
            pieces=adapter.adapter_pieces,
            seed=self.seed,
        )

    @property
    def choosing(self) -> Choosing:
        """The settings that the workspace needs at inference."""
        data = self.data
        return Choosing(
            rank=self.adapter.rank,
            word_layer=self.network.word_layer,
            dimensions=self.embedding.dimensions,
            facts=data.facts if data.benchmark == WITH_BOOK else 0,
            retriever=data.retriever,
            retriever_revision=data.retriever_revision,
            shuffled=data.shuffled,
        )
