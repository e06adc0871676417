"""Stages 4 to 6 for given choices: the scores of each, and their weighted sum."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kgqa.answer.edited_graph import EditedGraph, forced_steps
from kgqa.answer.hops.ranking import Reals, rescore
from kgqa.answer.switches import Switches
from kgqa.choice.encoded_question import EncodedQuestion
from kgqa.choice.network import ChoiceNetwork, ChoiceOutput, Stem
from kgqa.choice.subgraph import Links, find_hops, subgraph_tensors
from kgqa.graph.edges import Edges
from kgqa.workspace.checkpoint import Settings


@dataclass(frozen=True)
class ScoredChoices:
    """All the scores of a question's choices. Each array has a row for each choice."""

    encoded_question: EncodedQuestion
    links: Links
    hops: tuple[Edges, Edges]
    output: ChoiceOutput
    text: Reals | None
    forward: Reals
    backward: Reals | None
    graph: Reals | None
    parts: Reals  # [choices, 4]: what the language model, the book, the embeddings and the paths add; 0 if off
    after_forward: Reals  # the score before the backward score and the graph stage


@torch.inference_mode()
def score_choices(
    encoded_question: EncodedQuestion,
    network: ChoiceNetwork,
    relations: Tensor,
    edited_graph: EditedGraph,
    switches: Switches,
    settings: Settings,
) -> ScoredChoices:
    """Compute score = a · text + b · Eq. 11 + c · graph, which is a log-probability up to a constant."""
    topics, count = encoded_question.linked.topics, len(encoded_question.choices)
    links = Links.of(encoded_question.concepts, topics)
    hops = find_hops(edited_graph, topics, links.entities)
    subgraphs = [subgraph_tensors(edited_graph.graph, topics, links, hops, count)] if switches.graph else []
    output = network(
        Stem.stack([encoded_question.stem]),
        relations,
        subgraphs,
        count,
        forced_steps(edited_graph.graph, switches).items(),
    )

    def against(probe: Tensor) -> Reals:
        return (encoded_question.vectors @ probe[0]).double().numpy()

    forward = against(output.forward)
    backward = against(output.backward) if switches.backward and output.backward is not None else None
    graph = output.flow.scores[0].double().numpy() if output.flow else None
    raw = encoded_question.text
    centred = (raw - raw.mean(0)).double().numpy() * switches.text  # only differences mean anything
    closed, text = centred[:, 0], centred[:, int(switches.book)]
    parts = [
        settings.text_weight * closed,
        settings.text_weight * (text - closed),
        settings.rescored_weight * (forward if backward is None else rescore(forward, backward, switches.alpha)),
        np.zeros(count) if graph is None else settings.path_weight * graph,
    ]
    after_forward = settings.text_weight * text + settings.rescored_weight * forward
    shown = text if switches.text else None
    return ScoredChoices(
        encoded_question, links, hops, output, shown, forward, backward, graph, np.stack(parts, 1), after_forward
    )
