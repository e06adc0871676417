"""The frozen pretrained encoder (DSSAGN 2.2): one vector for each word."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from kgqa.errors import KgqaError
from kgqa.text.words import OTHER, TOPIC, Masked

_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


class Encoder:
    def __init__(self, name: str, revision: str | None = None) -> None:
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        try:
            folder = Path(name) if Path(name).is_dir() else _download(name, revision)
            tokenizer = AutoTokenizer.from_pretrained(folder)
            self.model = AutoModel.from_pretrained(folder, use_safetensors=True).eval()
        except Exception as error:  # the Hub client, transformers and safetensors share no base class
            cause = str(error).partition("\n")[0].rstrip(".") + "."
            raise KgqaError(
                f"The encoder {name} could not be loaded: {cause} It is downloaded once "
                "from huggingface.co: connect to the internet and unset HF_HUB_OFFLINE, or point HF_HOME at a cache "
                "that holds it. If the cached copy is damaged, delete it."
            ) from error
        self.width: int = self.model.config.hidden_size
        self.vocabulary: dict[str, int] = tokenizer.get_vocab()
        self._masks = {TOPIC: tokenizer.mask_token, OTHER: tokenizer.unk_token}
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.enable_truncation(self.model.config.max_position_embeddings - 2)
        self._tokenizer.enable_padding(pad_id=tokenizer.pad_token_id)

    @torch.no_grad()
    def encode(self, texts: Sequence[Masked]) -> Tensor:
        """[texts, words, width]: the mean of each word's pieces, over the first and the last layer. Padding is 0."""
        spelled = [[self._masks.get(word, word) for word in text] for text in texts]
        pieces = self._tokenizer.encode_batch(spelled, is_pretokenized=True)
        ids, seen, owners = torch.tensor(
            [
                [piece.ids for piece in pieces],
                [piece.attention_mask for piece in pieces],
                [[-1 if word is None else word for word in piece.word_ids] for piece in pieces],
            ],
            device=self.model.device,
        )
        layers = self.model(input_ids=ids, attention_mask=seen, output_hidden_states=True).hidden_states
        owns = (owners[:, None, :] == torch.arange(max(map(len, texts)), device=ids.device)[:, None]).float()
        return (owns / owns.sum(2, keepdim=True).clamp(min=1)) @ (layers[1] + layers[-1])

    def encode_labels(self, labels: Sequence[str]) -> Tensor:
        """[labels, width]: the mean of each label's words."""
        texts = [tuple(label.split()) or (label,) for label in labels]
        return self.encode(texts).sum(1).cpu() / torch.tensor([len(text) for text in texts])[:, None]


def _download(name: str, revision: str | None) -> Path:
    """Named files at a pinned revision come from the cache without any request, so kgqa starts offline."""
    from huggingface_hub import hf_hub_download

    paths = [hf_hub_download(name, file, revision=revision) for file in _FILES]
    return Path(paths[0]).parent


@cache
def load_encoder(name: str, revision: str | None) -> Encoder:
    """Workspaces that name the same encoder share it."""
    return Encoder(name, revision)
