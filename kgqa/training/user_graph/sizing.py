"""The recipe for a graph, from its size alone."""

from kgqa.graph.graph import Graph
from kgqa.training.embedding import BATCH
from kgqa.training.recipe import Recipe


def recipe_for(graph: Graph, name: str, questions: int, variants: tuple[str, ...]) -> Recipe:
    """Scale the training time with the triples. Within that time, more relations get more texts."""
    triples, relations = len(graph.triples), len(graph.relations)
    texts = min(1_500 + 1_000 * relations, 6_000 + triples // 12, 48_000)
    return Recipe.from_settings(
        name=name,
        graph="graph",
        description=f"{len(graph.entities):,} entities and {relations:,} relations",
        variants=variants,
        try_predicted=False,
        least_confidence=0.5,  # dev is worded as in training, and so would trust the model too much
        per_hop=0.95,
        tie_weight=0.1,
        absent_step=0.001,
        train_texts=texts,
        garbled_texts=texts // 8,
        topics_per_text=3,
        held_out_texts=500,
        dev_questions=2_000,
        lexical=True,
        dimensions=64 if len(graph.entities) < 200_000 else 32,
        graph_steps=300 + (min(40 * triples, 1_000_000) + min(8 * triples, 4_000_000 + 3 * triples)) // BATCH,
        path_share=0.6,
        table_steps=200 if questions else 0,
        start_from="atlas",
        head_width=256,
        epochs=5,
        batch_size=48,
        learning_rate=0.003,
        given_visits=2 if questions < 20_000 else 1,
        questions_per_prompt=3,
        negatives=256,
        contrast_steps=50,
    )
