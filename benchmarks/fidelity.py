"""Whether the explanations are true, on MetaQA's test questions: `python benchmarks/fidelity.py [WORKSPACE]`.

The subgraph that the page shows is set against as many random edges, and as many chosen by GNNExplainer.
"""

import math
import random
import sys
import time
from collections import defaultdict
from typing import Any

import numpy as np
import torch
from bsem.gold import annotated
from scipy.stats import kendalltau
from torch import Tensor, nn
from torch_geometric.explain import Explainer, GNNExplainer, fidelity
from torch_geometric.explain import Explanation as Masks

from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explanation import Edge, Explanation
from kgqa.answer.hops.ranking import rescore
from kgqa.answer.hops.scoring import Scored
from kgqa.answer.prediction import QuestionInput
from kgqa.answer.workspace import Workspace
from kgqa.graph.edges import Edges
from kgqa.graph.steps import Step
from kgqa.model.attention import HopConv
from kgqa.text.words import plain
from kgqa.ui.tabs.ask_tab import CANDIDATES
from kgqa.ui.views.subgraph import shown_paths
from kgqa.workbench import word_effects
from kgqa.workspace.locations import find_workspace

QUESTIONS = 500
_NO_PATH = 1e-9


class GraphStage(nn.Module):
    """One question's walk as PyTorch Geometric expects a model: over the edges that it took, with a class for each
    entity that it reached and one for "no path". Classes are ranked as the workspace ranks those with equal support."""

    def __init__(self, workspace: Workspace, scored: Scored) -> None:
        super().__init__()
        switches, (walk,) = workspace.switches(), scored.walks
        self.edges = Edges.join([layer.edges for layer in walk.layers])
        nodes = np.unique(np.concatenate([self.edges.start, self.edges.end]))
        self.rows = {tuple(edge): row for row, edge in enumerate(self.edges.stacked().T.tolist())}
        self.edge_index = torch.from_numpy(nodes.searchsorted(np.stack([self.edges.start, self.edges.end])))
        self.x = torch.from_numpy(nodes == scored.linked.topics[0]).float()[:, None]
        self.attention, self.stops = (
            torch.zeros(len(walk.layers), len(self.edges), 1),
            [layer.stop for layer in walk.layers],
        )
        for attention, layer in zip(self.attention, walk.layers, strict=True):
            attention[[self.rows[tuple(edge)] for edge in layer.edges.stacked().T.tolist()], 0] = torch.tensor(
                layer.attention
            )
        self.entities, self.classes = walk.entities, torch.from_numpy(nodes.searchsorted(walk.entities))
        evidence = scored.among(walk.entities).evidence
        assert evidence.backward is not None
        ties = workspace.manifest.variants["full"].tie_weight * rescore(
            evidence.forward, evidence.backward, switches.alpha
        )
        self.ties, self.convolution = torch.from_numpy(ties - ties.max()), HopConv()

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        stopped = torch.zeros_like(x)
        for attention, stop in zip(self.attention, self.stops, strict=True):
            x = self.convolution(x, edge_index, attention, len(x))
            stopped = stopped + stop * x
        scores = (stopped[self.classes, 0] + _NO_PATH / 1e3).log() + self.ties
        return torch.cat([scores, torch.tensor([math.log(_NO_PATH)])])[None]


def step_of(workspace: Workspace, edge: Edge) -> tuple[int, int, int]:
    graph = workspace.graph
    return graph.ids[edge.start], Step.of(graph.relation_ids[edge.relation], edge.reversed), graph.ids[edge.end]


def compare(workspace: Workspace, text: str, figures: dict[str, list[Any]]) -> Explanation | None:
    """Add one question's figures for the three ways of choosing edges, and give its explanation."""
    switches, asked = workspace.switches(), QuestionInput(text, way_back=False)
    scored = next(workspace.score([asked], switches))[1]
    if not scored or not len(scored.walks[0].entities):
        return None
    prediction, started = workspace.decide(asked, scored, switches), time.perf_counter()
    explanation = workspace.explain(prediction, CANDIDATES)
    if not explanation.candidates:
        return None
    paths = shown_paths(explanation, None)
    figures["ours: seconds"].append(time.perf_counter() - started)

    model = GraphStage(workspace, scored)
    shown = sorted({model.rows[step_of(workspace, edge)] for _, path in paths for edge in path.edges})
    config = {"mode": "multiclass_classification", "task_level": "graph", "return_type": "raw"}
    explainer = Explainer(model, GNNExplainer(), "model", config, edge_mask_type="object")
    started = time.perf_counter()
    found = explainer(model.x, model.edge_index)
    figures["GNNExplainer: seconds"].append(time.perf_counter() - started)
    chosen = {
        "ours": shown,
        "GNNExplainer": found.edge_mask.topk(len(shown)).indices.tolist(),
        "random": random.sample(range(len(model.edges)), len(shown)),
    }
    for name, rows in chosen.items():
        masks = Masks(
            x=model.x, edge_index=model.edge_index, target=found.target, edge_mask=torch.zeros(len(model.edges))
        )
        masks.edge_mask[rows], masks._model_args = 1, []
        figures[name].append((*fidelity(explainer, masks), len(shown) < len(model.edges)))
    best = workspace.graph.ids[prediction.candidates[0]]
    figures["same top answer as the workspace"].append([*model.entities, -1][int(found.target)] == best)
    figures["edges"].append((len(shown), len(model.edges)))
    alone = next(
        workspace.score([text], switches, edited_graph=EditedGraph(workspace.graph, model.edges[np.array(shown, int)]))
    )[1]
    assert alone
    figures["the shown subgraph alone keeps the top answer"].append(
        workspace.decide(asked, alone, switches).candidates[:1] == prediction.candidates[:1]
    )
    return explanation


def compare_words(workspace: Workspace, explanation: Explanation, figures: dict[str, list[Any]]) -> None:
    effects, attention = word_effects(workspace, explanation.question), defaultdict[str, float](float)
    for token in explanation.tokens:
        attention[plain(token.text)] += token.weight
    figures["some word has an effect of 0.1"].append(matters := max(effects.values(), default=0) >= 0.1)
    if matters:
        figures["then the most attended word has the most effect"].append(
            effects[max(effects, key=lambda word: attention[word])] >= max(effects.values()) - 0.01
        )
        figures["tau"].append(kendalltau(list(effects.values()), [attention[word] for word in effects]).statistic)


def main() -> None:
    random.seed(0)
    torch.manual_seed(0)
    workspace, figures = (
        Workspace(find_workspace(sys.argv[1] if sys.argv[1:] else "metaqa")),
        defaultdict[str, list[Any]](list),
    )
    assert workspace.data.benchmark
    for question, chain in random.sample(list(annotated(workspace.data.benchmark)), QUESTIONS):
        if explanation := compare(workspace, question.text, figures):
            compare_words(workspace, explanation, figures)
            if (best := explanation.candidates[0]).name in question.answers:
                taken = tuple(step_of(workspace, edge)[1] for path in best.paths[:1] for edge in path.edges)
                figures["where it is right, the top path follows the gold chain"].append(taken == chain)
    seconds = {name: np.sum(figures.pop(f"{name}: seconds")) for name in ("ours", "GNNExplainer")}
    print("| edges | fidelity+ | fidelity− | the same, where not all are shown | ms |\n|---|--:|--:|--:|--:|")
    for name in ("ours", "GNNExplainer", "random"):
        table = np.array(figures.pop(name))
        whole, part = table[:, :2].mean(0), table[table[:, 2] > 0, :2].mean(0)
        ms = f"{1000 * seconds[name] / len(table):.1f}" if name in seconds else ""
        print(f"| {name} | {whole[0]:.3f} | {whole[1]:.3f} | {part[0]:.3f}, {part[1]:.3f} | {ms} |")
    print(f"\n{len(table)} questions with a path; not all edges are shown for {int(table[:, 2].sum())}.")
    print(f"Ours is {seconds['GNNExplainer'] / seconds['ours']:.0f} times as fast.")
    print("Edges shown, and walked, on average: {:.1f}, {:.1f}".format(*np.mean(figures.pop("edges"), 0)))
    print(f"Kendall's τ between attention and effect: {np.nanmean(figures.pop('tau')):.2f}")
    for title, values in figures.items():
        print(f"{title}: {np.mean(values):.1%} of {len(values)}")


if __name__ == "__main__":
    main()
