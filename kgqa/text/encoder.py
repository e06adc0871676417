"""The frozen pretrained encoder (DSSAGN 2.2), which gives one vector for each word."""

import hashlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kgqa.errors import KgqaError
from kgqa.paths import ENCODER_FILES
from kgqa.progress import bar_for, report
from kgqa.text.words import OTHER, TOPIC, Masked

_BATCH, _BATCH_WORDS = 128, 2_000
NONE = "none"
SMALL, SMALL_REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


def by_length(texts: Sequence[Masked]) -> Iterator[list[int]]:
    """Yield the indices of `texts` in batches of equal length. Long texts come in smaller batches, to bound memory."""
    groups = defaultdict(list)
    for index, text in enumerate(texts):
        groups[len(text)].append(index)
    for length, indices in groups.items():
        size = max(1, min(_BATCH, _BATCH_WORDS // max(length, 1)))
        for start in range(0, len(indices), size):
            yield indices[start : start + size]


class Encoder(ABC):
    width: int
    vocabulary: dict[str, int]

    @abstractmethod
    def encode(self, texts: Sequence[Masked]) -> Tensor:
        """Return the word vectors, [texts, words, width]. Shorter texts are padded with zeros."""

    def move(self, device: torch.device) -> None:  # noqa: B027
        """Encode on `device` from now on, where there are weights to move."""

    def encode_labels(self, labels: Sequence[str]) -> Tensor:
        """Return the mean of each label's word vectors, [labels, width]."""
        texts = {label: tuple(label.split()) or (label,) for label in labels}
        distinct = list(texts.values())
        means: dict[Masked, Tensor] = {}
        for indices in by_length(distinct):
            batch = [distinct[index] for index in indices]
            means.update(zip(batch, self.encode(batch).float().mean(1).cpu(), strict=True))
        return torch.stack([means[texts[label]] for label in labels])


class WordCodes(Encoder):
    """An encoder without pretraining. Each word has a fixed random code, from which the next layer learns."""

    def __init__(self) -> None:
        self.width, self.vocabulary = 256, {}

    def encode(self, texts: Sequence[Masked]) -> Tensor:
        codes = torch.zeros(len(texts), max(map(len, texts)), self.width)
        for row, text in zip(codes, texts, strict=True):
            digests = b"".join(hashlib.sha256(word.encode()).digest() for word in text)
            row[: len(text)] = (
                torch.from_numpy(np.unpackbits(np.frombuffer(digests, np.uint8))).view(len(text), -1) - 0.5
            )
        return codes


class Pretrained(Encoder):
    def __init__(self, name: str, revision: str | None = None) -> None:
        self.model, tokenizer = load_pretrained(name, revision, add_prefix_space=True)
        self.width = self.model.config.hidden_size
        self.vocabulary = tokenizer.get_vocab()
        self._masks = {TOPIC: tokenizer.mask_token, OTHER: tokenizer.unk_token}
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.enable_truncation(self.model.config.max_position_embeddings - 2)
        self._tokenizer.enable_padding(pad_id=tokenizer.pad_token_id)

    def pieces(self, text: str) -> list[int]:
        """Return the ids of a text's word pieces, without the special ones around them."""
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def move(self, device: torch.device) -> None:
        self.model.to(device)

    @torch.no_grad()
    def encode(self, texts: Sequence[Masked]) -> Tensor:
        """Return the word vectors: the sum of the first and the last layer, averaged over each word's pieces."""
        spelled = [[self._masks.get(word, word) for word in text] for text in texts]
        pieces = self._tokenizer.encode_batch(spelled, is_pretokenized=True)
        ids, attention_mask, word_of_piece = torch.tensor(
            [
                [piece.ids for piece in pieces],
                [piece.attention_mask for piece in pieces],
                [[-1 if word is None else word for word in piece.word_ids] for piece in pieces],
            ],
            device=self.model.device,
        )
        layers = self.model(input_ids=ids, attention_mask=attention_mask, output_hidden_states=True).hidden_states
        membership = (
            word_of_piece[:, None, :] == torch.arange(max(map(len, texts)), device=ids.device)[:, None]
        ).float()
        return (membership / membership.sum(2, keepdim=True).clamp(min=1)) @ (layers[1] + layers[-1])

    @torch.no_grad()
    def sentences(self, texts: Sequence[str]) -> Tensor:
        """Return a unit vector for each text, [texts, width], by mean pooling of the last layer."""
        vectors = torch.empty(len(texts), self.width)
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for indices in (order[start : start + _BATCH] for start in range(0, len(order), _BATCH)):
            pieces = self._tokenizer.encode_batch([texts[index] for index in indices])
            ids, attention_mask = torch.tensor(
                [[piece.ids for piece in pieces], [piece.attention_mask for piece in pieces]]
            )
            last_layer = self.model(input_ids=ids, attention_mask=attention_mask).last_hidden_state
            vectors[indices] = (last_layer.float() * attention_mask[..., None]).sum(1)
        return torch.nn.functional.normalize(vectors)


def load_pretrained(name: str, revision: str | None, add_prefix_space: bool = False, **options: Any) -> tuple[Any, Any]:
    """Load a model and its tokenizer from a folder, or else from the Hub. `options` are passed to the model."""
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()  # it reports the heads of a pretrained model that are not used
    try:
        folder = Path(name) if Path(name).is_dir() else _download(name, revision)
        report(f"Loading {Path(name).name}")
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, add_prefix_space=add_prefix_space)
        return AutoModel.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, **options
        ).eval(), tokenizer
    except Exception as error:  # the Hub client, transformers and safetensors share no base class
        cause = str(error).partition("\n")[0].rstrip(".") + "."
        raise KgqaError(
            f"The encoder {name} could not be loaded: {cause} It is downloaded once "
            "from huggingface.co: connect to the internet and unset HF_HUB_OFFLINE, or point HF_HOME at a cache "
            "that holds it. If the cached copy is damaged, delete it."
        ) from error


def _download(name: str, revision: str | None) -> Path:
    """Download the encoder's files and return their folder.

    Files that are asked for by name at a pinned revision come from the cache without a request, so kgqa starts offline.
    """
    from huggingface_hub import hf_hub_download

    paths = [
        hf_hub_download(name, file, revision=revision, tqdm_class=bar_for(f"Downloading {Path(name).name}, once"))
        for file in ENCODER_FILES
    ]
    return Path(paths[0]).parent


def open_encoder(name: str, revision: str | None) -> Encoder:
    return WordCodes() if name == NONE else Pretrained(name, revision)


load_encoder = cache(open_encoder)  # workspaces that name the same encoder share it
