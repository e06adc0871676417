"""The reader's recipe: everything that decides what its training produces."""

from pydantic import BaseModel, Field

from kgqa.text.encoder import SMALL, SMALL_REVISION


class Phase(BaseModel, frozen=True, extra="forbid"):
    """One pass over a mixture of sources."""

    name: str = Field(pattern=r"^[\w-]+$")
    rates: tuple[float, float]  # the share of the learning rates at its start and at its end
    generated: int = Field(default=0, ge=0)  # questions from the generator
    encoder: bool = True  # whether the encoder learns too; without it a phase is twice as fast
    copies: dict[str, float] = {}  # for the corpus and each public set, how many variations of each question


class ReaderRecipe(BaseModel, frozen=True, extra="forbid"):
    phases: tuple[Phase, ...] = Field(min_length=1)
    seed: int = 0
    encoder: str = SMALL
    encoder_revision: str = SMALL_REVISION
    batch_size: int = Field(default=32, ge=1)
    warm_up: int = Field(default=100, ge=1)  # steps
    encoder_rate: float = Field(default=2e-4, gt=0)
    decoder_rate: float = Field(default=1e-3, gt=0)
    bias_rate: float = Field(default=2e-2, gt=0)
    max_gradient: float = Field(default=5.0, gt=0)
