import pytest
import torch

from kgqa.model.complex import forward_probe
from kgqa.text.phrasing.phrase_files import parse_chain
from kgqa.training.embedding import GraphEmbedding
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


def test_the_stored_tables_rank_the_right_kind_before_all_others(library):
    torch.manual_seed(0)
    edges, kinds = torch.from_numpy(library.edges.stacked()), torch.tensor(library.kind_of)
    embedding = GraphEmbedding(edges, kinds, 2, padded((0, 1)), EmbeddingSettings(dimensions=16))
    embedding.fit(300)
    entities, relations = embedding.tables().values()
    assert len(relations) == 2
    best = (entities @ forward_probe(entities[library.ids["Emma"]], relations[0])).topk(3).indices.tolist()
    assert library.names[best[0]] == "Jane Austen"
    assert {library.kinds[library.kind_of[entity]] for entity in best} == {"person"}
