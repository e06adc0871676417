"""One contract for every shipped variant."""

import pytest
import torch

from kgqa.model.inputs import QuestionBatch
from kgqa.model.variants import VARIANTS
from kgqa.workspace.results_file import read_results


@pytest.fixture(params=["atlas", "half"])
def workspace(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_scores_that_it_has_and_no_others(workspace, name):
    variant, best = VARIANTS[name], workspace.ask("Which countries border Germany?", variant=name).candidates[0]
    assert (best.backward is not None) == variant.backward
    assert (best.graph is not None) == variant.graph
    assert all((path.weight is not None) == variant.graph for path in best.paths)
    assert sum(weights.numel() for weights in workspace.model.network(name).parameters()) < 420_000
    assert read_results(workspace.folder)[name]["questions"] > 2000


def test_every_variant_has_weights_of_its_own(workspace):
    assert len({workspace.manifest.sha256[name] for name in VARIANTS}) == len(VARIANTS) == 10


def test_contrast_learning_moves_only_the_backward_head(workspace):
    before, after = (workspace.model.network(name).state_dict() for name in ("no-contrast", "full"))
    moved = {key.split(".")[0] for key in before if not torch.equal(before[key], after[key])}
    assert moved == {"backward_head"}


@pytest.mark.parametrize("name", VARIANTS)
def test_only_a_variant_with_syntax_reads_the_tree(atlas, name):
    torch.manual_seed(0)
    vectors, kinds, zero = torch.randn(1, 4, 384), torch.randn(1, 384), torch.tensor([0])
    one, other = (
        atlas.model.network(name).reader(
            QuestionBatch(vectors, torch.tensor([heads]), torch.tensor([heads]), zero, zero), kinds
        )[0]
        for heads in ([1, 1, 1, 2], [3, 0, 3, 3])
    )
    assert torch.equal(one, other) != VARIANTS[name].syntax
