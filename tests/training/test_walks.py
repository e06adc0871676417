import pytest
import torch

from kgqa.model.complex import forward_probe
from kgqa.text.phrasing.phrase_files import parse_chain
from kgqa.training.embedding import EdgeLoss, GraphEmbedding
from kgqa.training.recipe import EmbeddingSettings
from kgqa.training.walks import edge_pairs, pool_pairs, walk_pairs


def padded(*chains):
    return torch.tensor([[*chain, -1, -1][:3] for chain in chains])


def test_walks_end_where_their_chain_does_and_never_at_their_start(library):
    torch.manual_seed(0)
    chains = [parse_chain(library, text) for text in ("author", "author>~author", "~author>hasGenre>~hasGenre")]
    edges = torch.from_numpy(library.edges.stacked())
    walks = walk_pairs(edges, padded(*chains))
    assert sorted(each.chain for each in walks) == sorted(chains[1:])
    for chain, starts, ends, _ in walks:
        expected = {
            (start, end) for start in range(len(library.names)) for end in library.follow(start, chain).tolist()
        }
        assert set(zip(starts.tolist(), ends.tolist(), strict=True)) == expected
    groups = pool_pairs(edge_pairs(edges), walks, 0.8, len(library.relations))
    assert sum(float(group.cumulative[-1]) for group in groups) == pytest.approx(1)
    on_walks = (group.cumulative.diff(prepend=torch.zeros(1))[group.vectors >= 2].sum() for group in groups)
    assert float(sum(on_walks)) == pytest.approx(0.8)


def test_one_pool_of_mixed_pairs_holds_what_the_pools_of_each_step_hold(library):
    stated = edge_pairs(torch.from_numpy(library.edges.stacked()))

    def rows(mixed):
        pools = pool_pairs(stated, [], 0, len(library.relations), mixed)
        return len(pools), sorted(row for pool in pools for row in torch.stack(pool[:4], 1).tolist())

    edges = sorted([start, step // 2, step % 2, end] for start, step, end in library.edges.stacked().T.tolist())
    assert rows(mixed=True) == (1, edges)
    assert rows(mixed=False) == (library.num_steps, edges)


def test_the_correction_of_mixed_batches_is_each_entitys_chance_of_being_a_candidate():
    torch.manual_seed(0)
    things = torch.arange(1, 5001)
    edges = torch.stack([things, 0 * things, torch.where(things % 2 > 0, 0, things + 5000)])
    loss = EdgeLoss(pool_pairs(edge_pairs(edges), [], 0, 1, mixed=True), torch.zeros(10_001).long(), 0.0)
    looked_up = []

    def entities(ids):
        looked_up.append(ids)
        return (torch.ones(len(ids), 2),) * 2

    for _ in range(100):
        loss(entities, lambda ids: torch.ones(len(ids), 2))
    seen = torch.cat(looked_up[1::2]).bincount(minlength=10_001) / 100
    for part in (slice(0, 1), slice(1, 5001), slice(5002, None, 2)):  # the hub, no ends, and rare ends
        assert float(seen[part].mean()) == pytest.approx(float(loss._correction[part].exp().mean()), rel=0.05)


@pytest.mark.parametrize("mixed", [False, True])
def test_the_stored_tables_rank_the_answer_first_and_by_default_its_kind_next(library, mixed):
    torch.manual_seed(0)
    edges, kinds = torch.from_numpy(library.edges.stacked()), torch.tensor(library.kind_of)
    embedding = GraphEmbedding(edges, kinds, 2, padded((0, 1)), EmbeddingSettings(dimensions=16, mixed_batches=mixed))
    embedding.fit(300)
    entities, relations = embedding.tables().values()
    assert len(relations) == 2
    best = (entities @ forward_probe(entities[library.ids["Emma"]], relations[0])).topk(3).indices.tolist()
    assert library.names[best[0]] == "Jane Austen"
    assert mixed or {library.kinds[library.kind_of[entity]] for entity in best} == {"person"}
