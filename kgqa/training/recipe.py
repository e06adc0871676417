"""The recipe of a workspace that answers open questions, with every setting and its default."""

from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from kgqa.datasets.benchmark import BENCHMARKS
from kgqa.datasets.exams import EXAMS
from kgqa.model.shape import Shape
from kgqa.model.variants import VARIANTS
from kgqa.text.encoder import NONE, SMALL, SMALL_REVISION
from kgqa.training.base_recipe import BaseRecipe, Count, CountOrZero, Group, NonNegative, Positive, Share
from kgqa.training.search import LENGTH_PENALTY


class DataSettings(Group):
    """The graph or benchmark to learn from."""

    graph: str = ""  # "atlas", or a graph folder relative to the recipe; a phrases.toml in it words the questions
    benchmark: str = ""  # in place of a graph: "metaqa" or "webqsp", with its own questions
    half: bool = False  # train on half of the triples; the answers still come from all of them
    only_hops: CountOrZero = 0  # keep only a benchmark's questions of this hop count
    filtered: bool = False  # the answers are often only some of a relation's ends, as for "who played Lois in X"
    per_hop: Positive = LENGTH_PENALTY  # multiplies a chain's weight for each hop, in the search that explains answers


class QuestionSettings(Group):
    """How many questions are generated and held out."""

    train_texts: CountOrZero = 66_000  # generated wordings
    garbled_texts: CountOrZero = 0  # damaged copies of given wordings
    topics_per_text: Count = 8
    held_out_texts: Count = 4_000  # for dev, and again for test
    dev_questions: Count = 6_000  # the most given questions on which settings are chosen


class EmbeddingSettings(Group):
    """Fitting ComplEx to the graph, and then tuning the entity table on questions."""

    dimensions: Count = 96  # complex dimensions of an entity
    graph_steps: Count = 6_000
    graph_learning_rate: Positive = 0.25
    path_share: Share = 0.8  # the share of those steps that fit walks along the chains that questions ask for
    mixed_batches: bool = False  # draw a batch from all edges alike, where the default draws it from one last step
    n3: NonNegative = 0.01  # the weight of the N3 penalty
    table_steps: CountOrZero = 3_000  # steps in which questions tune the entities; with 0 they never see an answer
    table_prompts: Count = 128  # prompts in each of those steps
    table_questions: Count = 2  # questions of each of those prompts


class FittingSettings(Group):
    """Fitting each variant's network."""

    start_from: str = ""  # a shipped workspace whose reader, judge and hop head each variant begins with
    epochs: Count = 7
    given_visits: Count = 1  # how often a benchmark's or a user's prompt comes in an epoch
    batch_size: Count = 128  # prompts
    questions_per_prompt: Count = 4
    among_own: Share = 0.0  # the share of the hop head's loss that ranks only the first steps that the topic has
    negatives: Count = 512
    learning_rate: Positive = 0.004
    dropout: Share = 0.2
    label_smoothing: Share = 0.0  # above 0, it lifts entities of every kind alike, so wrong kinds come near the top
    contrast_steps: Count = 200
    top_k: Count = 100  # forward candidates that contrast learning compares, and that are re-scored at inference
    tau: Positive = 1.0  # the temperature of contrast learning


class AnsweringSettings(Group):
    """The defaults at inference that are not chosen on dev, and limits on those that are."""

    learned: bool = False  # whether learned edges are on by default
    try_predicted: bool = True  # whether dev may switch predicted edges on by default
    least_confidence: NonNegative = 0.0  # the lowest threshold for an answer that dev may choose
    tie_weight: Share = 0.0  # the embedding score's weight between candidates that the graph supports equally
    absent_step: Annotated[Share, Field(gt=0)] = 1.0  # multiplies the fit of a first step that the topic lacks


class Recipe(BaseRecipe):
    """Everything that decides what training on a graph or on a benchmark with open questions produces."""

    encoder: str = SMALL
    encoder_revision: str = SMALL_REVISION
    variants: tuple[str, ...] = tuple(VARIANTS)
    data: DataSettings = DataSettings()
    questions: QuestionSettings = QuestionSettings()
    network: Shape = Shape()
    embedding: EmbeddingSettings = EmbeddingSettings()
    fitting: FittingSettings = FittingSettings()
    answering: AnsweringSettings = AnsweringSettings()

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        data, questions = self.data, self.questions
        if bool(data.graph) == bool(data.benchmark) or data.benchmark not in ("", *BENCHMARKS):
            benchmarks = ", ".join([*BENCHMARKS, *EXAMS])
            raise ValueError(f'it must name its graph, as in graph = "atlas", or a benchmark: {benchmarks}')
        if not data.benchmark and (data.only_hops or not questions.train_texts):
            raise ValueError("without a benchmark, 'train_texts' must be above 0 and 'only_hops' has no meaning")
        if self.encoder == NONE and (questions.train_texts or questions.garbled_texts):
            raise ValueError("generating questions needs a pretrained encoder. Set train_texts and garbled_texts to 0")
        inherited = replace(self.network, lexical=False, head_width=Shape.head_width)
        if self.fitting.start_from and (self.encoder, inherited) != (SMALL, Shape()):
            raise ValueError("'start_from' needs the default encoder and the default sizes of the networks")
        if data.only_hops > self.network.max_hops:
            raise ValueError(f"'only_hops' must be at most {self.network.max_hops}")
        if self.network.dssagn_only:
            raise ValueError("'dssagn_only' is for multiple choice. Train the variant dssagn instead")
        return self
