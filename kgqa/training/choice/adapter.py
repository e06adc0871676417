"""Training an encoder's adapter. It is the slow stage, so it is kept in the user's cache folder and trained once."""

import hashlib
import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from platformdirs import user_cache_path
from torch import Tensor, nn
from tqdm import tqdm

from kgqa.choice.adapted_encoder import AdaptedEncoder
from kgqa.choice.open_book import Book
from kgqa.choice.packing import Item, by_size
from kgqa.datasets.exams import WITH_BOOK, read_book, read_exam
from kgqa.formats.choices import MAX_CHOICES, choice_key, clean_choices
from kgqa.formats.questions import Question
from kgqa.model.losses import HIDDEN
from kgqa.model.precision import best_device, mixed_precision
from kgqa.text.encoder import Pretrained
from kgqa.training import distributed
from kgqa.training.work_folder import WorkFolder
from kgqa.unicode import tidy

SAVE_EVERY = 25  # steps
_WARM_UP = 100  # steps
_CLOSED_SHARE = 0.5  # the weight of a question's loss without the book, where it also has one with it
_ADAPTER, _PROGRESS, _FACTS = "adapter", "progress", "facts"
_FIRST = "first_scores"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AdapterPlan:
    """Everything that decides an adapter."""

    encoder: str
    encoder_revision: str
    exams: tuple[str, ...]
    facts: int
    retriever: str
    retriever_revision: str
    rank: int
    epochs: float
    learning_rate: float
    pieces: int
    seed: int


def as_item(question: Question) -> tuple[Item, int]:
    """Return what the encoder reads of a question, and the index of the right choice."""
    names = clean_choices(question.choices).names
    gold = list(map(choice_key, names)).index(choice_key(question.answers[0]))
    return Item(tidy(question.text), tuple(map(tidy, names))), gold


class AdapterTraining:
    """The training of one adapter, in a folder named after a hash of its plan and its questions."""

    def __init__(self, plan: AdapterPlan, folder: Path | None = None) -> None:
        self._plan = plan
        self.exams = {exam: [as_item(question) for question in read_exam(exam, "train")] for exam in plan.exams}
        self._facts = read_book() if plan.facts and WITH_BOOK in plan.exams else []
        self.stamp = hashlib.sha256(repr((plan, self.exams, self._facts)).encode()).hexdigest()
        self.work = WorkFolder((folder or user_cache_path("kgqa") / "adapters") / self.stamp[:16])

    def trained(self, exam: str) -> tuple[dict[str, Tensor], Tensor]:
        """The adapter, and the text scores [questions, choices] that the exam's questions got when first step_scores.

        The model had not yet learned from a question then, so those scores err as they do on new questions.
        """
        weights = self.work.load(_ADAPTER)
        scores = weights.pop(_FIRST).split([len(questions) for questions in self.exams.values()])
        return weights, scores[self._plan.exams.index(exam)]

    def train(self) -> None:
        """Train the adapter unless it is cached. Processes share each step's questions; the first keeps the files."""
        plan, work = self._plan, self.work
        if distributed.broadcast(work.has(_ADAPTER)):
            return
        log.info("Training the adapter of %s. Its progress is kept in %s", plan.encoder, work.folder)
        if distributed.is_first():
            work.folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(plan.seed)
        encoder = AdaptedEncoder(plan.encoder, plan.encoder_revision, plan.rank, best_device())
        encoder.attach()
        adapter = encoder.adapter
        items = distributed.broadcast(
            [item for exam in plan.exams for item in self._items(exam)] if distributed.is_first() else []
        )
        packs = list(map(encoder.packer.pack, items))
        gold = torch.tensor([gold for questions in self.exams.values() for _, gold in questions], device=encoder.device)
        batches = _schedule(packs, plan)
        optimizer = torch.optim.AdamW(adapter.parameters(), betas=(0.9, 0.98), fused=True)
        first, done = torch.full((len(packs), MAX_CHOICES), torch.nan), 0
        if saved := distributed.broadcast(
            work.load(_PROGRESS) if distributed.is_first() and work.has(_PROGRESS) else None
        ):
            first, done = _restore(saved, adapter, optimizer)
        mean_size, recent_loss = sum(map(len, batches)) / len(batches), 1.5
        for step in tqdm(range(done, len(batches)), "adapt the encoder", len(batches), initial=done, disable=None):
            share = min((step + 1) / min(_WARM_UP, len(batches) / 10), 1 - step / len(batches))
            optimizer.param_groups[0]["lr"] = plan.learning_rate * share
            places, step_scores = (
                torch.tensor(batches[step]),
                torch.zeros(len(batches[step]), MAX_CHOICES, device=encoder.device),
            )
            if len(taken := places[distributed.rank() :: distributed.size()]):
                closed, opened = encoder.read([packs[place] for place in taken.tolist()]).scores.unbind(2)
                has_book = opened[:, 0] > HIDDEN
                scores = torch.where(has_book[:, None], opened, closed)
                main, extra = (nn.functional.cross_entropy(s, gold[taken], reduction="none") for s in (scores, closed))
                ((main + _CLOSED_SHARE * has_book * extra).sum() / mean_size).backward()
                padding = (0, MAX_CHOICES - scores.shape[1])
                step_scores[distributed.rank() :: distributed.size()] = nn.functional.pad(
                    scores.detach(), padding, value=HIDDEN
                )
                recent_loss += (main.mean().item() - recent_loss) / 50
            distributed.sum_in_place([step_scores, *map(_gradient, adapter.parameters())])
            nn.utils.clip_grad_norm_(adapter.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            first[places] = torch.where(first[places].isnan(), step_scores.cpu(), first[places])
            if (step + 1) % SAVE_EVERY == 0 and distributed.is_first():
                work.save(_PROGRESS, _snapshot(adapter, optimizer) | {_FIRST: first, "done": torch.tensor(step + 1)})
            if (step + 1) % 200 == 0:
                log.info("Step %d of %d, loss %.3f", step + 1, len(batches), recent_loss)
        if distributed.is_first():
            work.save(_ADAPTER, adapter.state_dict() | {_FIRST: first})
            work.drop(_PROGRESS)

    def _items(self, exam: str) -> list[Item]:
        plan, items = self._plan, [item for item, _ in self.exams[exam]]
        if exam != WITH_BOOK or not self._facts:
            return items
        if not self.work.has(_FACTS):
            retriever = Pretrained(plan.retriever, plan.retriever_revision)
            with mixed_precision(torch.device("cpu")):
                consulted = Book(self._facts, retriever.sentences(self._facts), retriever, plan.facts).consult(items)
            ids = {fact: i for i, fact in enumerate(self._facts)}
            self.work.save(_FACTS, {_FACTS: torch.tensor([[ids[fact] for fact in item.facts] for item in consulted])})
        found = self.work.load(_FACTS)[_FACTS].tolist()
        return [item._replace(facts=tuple(self._facts[i] for i in row)) for item, row in zip(items, found, strict=True)]


def _gradient(weight: Tensor) -> Tensor:
    """Return the weight's gradient, which is zero in a process that had no question in this step."""
    if weight.grad is None:
        weight.grad = torch.zeros_like(weight)
    return weight.grad


def _schedule(packs: Sequence[Tensor], plan: AdapterPlan) -> list[list[int]]:
    """Return each step's questions. They follow from the seed, so a resumed run takes the same steps."""
    rng = random.Random(plan.seed)
    steps: list[list[int]] = []
    for epoch in range(int(plan.epochs) + 1):
        order = rng.sample(range(len(packs)), len(packs))
        batches = [[order[place] for place in batch] for batch in by_size([packs[i] for i in order], plan.pieces)]
        steps += rng.sample(batches, round(len(batches) * min(1.0, plan.epochs - epoch)))
    return steps


def _snapshot(adapter: nn.Module, optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimizer.state_dict()["state"]
    return adapter.state_dict() | {
        f"{i}/{key}": value for i, moments in state.items() for key, value in moments.items()
    }


def _restore(saved: dict[str, Tensor], adapter: nn.Module, optimizer: torch.optim.Optimizer) -> tuple[Tensor, int]:
    adapter.load_state_dict({name: saved[name] for name in adapter.state_dict()})
    state: dict[int, dict[str, Tensor]] = {}
    for place, key in (name.split("/") for name in saved if "/" in name):
        state.setdefault(int(place), {})[key] = saved[f"{place}/{key}"]
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return saved[_FIRST], int(saved["done"])
