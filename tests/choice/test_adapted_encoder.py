import pytest
import torch

from kgqa.choice import adapted_encoder as adapted
from kgqa.choice.adapted_encoder import APART, AdaptedEncoder
from kgqa.choice.packing import Item, visible
from kgqa.text.words import split

ITEM = Item("where do you keep a desk?", ("attic", "tool shed", "barn"), ("a barn", "you keep a garden"))


@pytest.fixture
def opened(exam_folder, monkeypatch):
    monkeypatch.setattr(adapted, "has_bfloat16", lambda _: False)
    monkeypatch.setattr(adapted, "mixed_precision", lambda _: torch.no_grad())

    def opened(use="merge"):
        torch.manual_seed(0)
        encoder = AdaptedEncoder(str(exam_folder / "encoder"), "", 2)
        for up in encoder.adapter.up:
            torch.nn.init.normal_(up, std=0.1)
        getattr(encoder, use)()
        return encoder

    return opened


def read(encoder, *items):
    return encoder.read([encoder.packer.pack(item, split(item.question)) for item in items])


def test_who_sees_whom():
    segments = torch.tensor([[0, 2, 4, 3, 5, 1, -1]])  # the question, two choices, both again, facts, padding
    rows = ["".join(map(str, row)) for row in visible(segments, mutual=True)[0, :-1].int().tolist()]
    assert rows == ["1110000", "1100000", "1010000", "1001010", "1000110", "1001110"]


def test_a_merged_adapter_scores_as_it_did_in_training(opened):
    torch.testing.assert_close(read(opened(), ITEM).scores, read(opened("attach"), ITEM).scores, atol=1e-4, rtol=0)


def test_order_padding_and_facts_leave_the_closed_book_scores_alone(opened):
    encoder = opened()
    usual, backwards = read(encoder, ITEM).scores[0], read(encoder, ITEM._replace(choices=ITEM.choices[::-1])).scores[0]
    torch.testing.assert_close(backwards.flip(0), usual)
    closed = read(encoder, ITEM._replace(facts=()), Item("a " * 60, tuple("abcde"))).scores[0]
    torch.testing.assert_close(closed[:3, 0], usual[:, 0])
    assert not torch.allclose(usual[:, 0], usual[:, 1], atol=1e-3)


def test_the_words_are_read_apart_from_the_choices(opened):
    encoder = opened()
    alone = read(encoder, Item(ITEM.question, ())).words
    torch.testing.assert_close(read(encoder, ITEM).words, alone)
    later = encoder.read([encoder.packer.pack(ITEM, split(ITEM.question))], APART + 1).words
    assert alone.shape == later.shape == (1, 6, 16) and not torch.allclose(alone, later)


def test_a_typed_special_token_stays_text(opened):
    assert 3 not in opened().packer.pieces(["[SEP]"])[0]
