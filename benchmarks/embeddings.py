"""What the embedding scores and the guesses are worth: `python benchmarks/embeddings.py WORKSPACE... [--split dev]`.

For the variant `full` it gives the forward score's hits@1, how many of its top ten are of a gold answer's kind, and
how many answers that the embedding scores have right the graph stage overturns. For a half graph it also gives how
many predicted edges on the first candidates' paths have a rule, and how well their confidence is calibrated.
"""

import argparse

import numpy as np

import kgqa
from kgqa.answer.explanation import Edge
from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.workspace import Workspace
from kgqa.datasets.benchmark import Benchmark
from kgqa.evaluation.analysis.analysis import calibration_error, reliability
from kgqa.evaluation.measure import grade_prediction, predict_all
from kgqa.formats.graph_folder import BUILT_IN, read_graph
from kgqa.formats.questions import spread

TOP = 10


def measure(workspace: Workspace, split: str, limit: int) -> None:
    graph, manifest = workspace.graph, workspace.manifest
    questions = spread([question for question in workspace.questions(split) if question.answers], limit)
    switches = workspace.switches(reader=False, learned=False, predicted=manifest.half)
    outcomes, of_kind, guesses = [], [], dict[tuple[str, str, str], Edge]()
    for question, prediction in zip(
        questions, predict_all(workspace, questions, not workspace.data.benchmark, switches), strict=True
    ):
        outcomes.append(grade_prediction(workspace, question, prediction))
        if isinstance(prediction, EntityPrediction):
            forward = prediction.scored.forward.copy()
            forward[list(prediction.scored.linked.topics)] = -np.inf
            kinds = graph.kind_of[[graph.ids[name] for name in question.answers if name in graph.ids]]
            of_kind.append(np.isin(graph.kind_of[np.argpartition(-forward, TOP)[:TOP]], kinds).mean())
            if manifest.half:
                guesses |= {
                    edge.triple: edge for edge in workspace.explain(prediction, 1).candidates[0].predicted_edges
                }
    stages = np.array([(o.forward_right, o.embedding_right, o.gold_rank == 1) for o in outcomes])
    print(f"{workspace.name}, {len(questions):,} questions of {split}, without learned edges")
    print("  hits@1: forward {:.1f}, with backward {:.1f}, final {:.1f}".format(*100 * stages.mean(0)))
    print(f"  of the forward top {TOP}, {100 * np.mean(of_kind):.1f}% are of a gold answer's kind")
    print(f"  right by the embedding scores and overturned: {np.count_nonzero(stages[:, 1] > stages[:, 2])}")
    if not guesses:
        return
    whole = Benchmark(manifest.graph, False).graph if workspace.data.benchmark else read_graph(BUILT_IN[manifest.graph])
    true = {(whole.names[h], whole.relations[r], whole.names[t]) for h, r, t, _ in whole.triples.tolist()}
    with_rule = np.mean([bool(edge.reason and edge.reason.edges) for edge in guesses.values()])
    print(f"  {len(guesses):,} predicted edges on the first candidates' paths; {with_rule:.1%} have a rule")
    edges = workspace.predicted_edges.edges
    everything = {
        (graph.names[start], graph.relations[step // 2], graph.names[end]): confidence
        for start, step, end, confidence in zip(*(column.tolist() for column in edges.columns[:4]), strict=True)
        if step % 2 == 0
    }
    for title, chances in (("those", {t: e.confidence for t, e in guesses.items()}), ("all predicted", everything)):
        right = np.array([triple in true for triple in chances])
        error = calibration_error(reliability(list(zip(chances.values(), right, strict=True))))
        print(f"  {title} edges: {len(right):,}, {right.mean():.1%} true, calibration error {error:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspaces", nargs="+")
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int, default=6_000, metavar="N", help="measure an even sample")
    options = parser.parse_args()
    for name in options.workspaces:
        opened = kgqa.load(name)
        assert isinstance(opened, Workspace)
        measure(opened, options.split, options.limit)
