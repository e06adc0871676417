"""The way back: where the topic ranks when the backward query is asked of a candidate (BSEM Eq. 6)."""

import threading

import numpy as np
import torch
from cachetools import LRUCache
from torch import Tensor

from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.network_outputs import MaskedQuestion
from kgqa.answer.hops.trained_model import TrainedModel
from kgqa.graph.edges import Ints
from kgqa.model.complex import forward_probe
from kgqa.model.variants import VARIANTS

_BLOCK = 16_384  # entities whose scores stay in the processor's cache


class TopicRanker:
    """A rank takes a pass over all entities and depends on no switch but the variant, so recent ones are kept."""

    def __init__(self, model: TrainedModel, size: int) -> None:
        self._model, self._lock = model, threading.Lock()
        self._recent: LRUCache[tuple[MaskedQuestion, str, int, int], int] = LRUCache(size)

    def ranks(self, prediction: EntityPrediction, top: int) -> list[int]:
        """Give a rank for each of the first `top` candidates, or none where it is not defined or not wanted."""
        scored, switches = prediction.scored, prediction.switches
        query, wanted = scored.outputs[0].backward, prediction.asked.way_back and switches.backward
        if not wanted or query is None or not VARIANTS[switches.variant].complex_scorer:
            return []
        masked, topic = scored.linked.masked_questions[0], scored.linked.topics[0]
        shown = scored.evidence.entities[prediction.ranking.order[:top]].tolist()
        keys = [(masked, switches.variant, topic, candidate) for candidate in shown]
        with self._lock:
            known = {key: self._recent[key] for key in keys if key in self._recent}
        if missing := [key for key in keys if key not in known]:
            entities, columns = self._model.tables["entities"], self._model.entity_columns
            fresh = topic_ranks(entities, columns, np.array([key[-1] for key in missing]), query, topic)
            known.update(zip(missing, fresh, strict=True))
            with self._lock:
                self._recent.update(known)
        return [known[key] for key in keys]

    def clear(self) -> None:
        with self._lock:
            self._recent.clear()


@torch.inference_mode()
def topic_ranks(entities: Tensor, columns: Tensor, candidates: Ints, query: Tensor, topic: int) -> list[int]:
    """Going back from each candidate a, rank the topic among all other entities x by Re⟨a, q⁻, x̄⟩ (BSEM Eq. 6)."""
    probes, higher = forward_probe(entities[candidates], query), np.empty((len(candidates), len(entities)), bool)
    of_topic = (probes @ entities[topic]).numpy()[:, None]
    for block in (slice(start, start + _BLOCK) for start in range(0, len(entities), _BLOCK)):
        np.greater((probes @ columns[:, block]).numpy(), of_topic, out=higher[:, block])
    higher[np.arange(len(candidates)), candidates] = higher[:, topic] = False
    return [1 + int(np.count_nonzero(row)) for row in higher]
