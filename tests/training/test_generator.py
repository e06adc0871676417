import pytest

from kgqa.formats.questions import SPLITS
from kgqa.paths import ASSETS
from kgqa.text.phrasing.phrase_files import read_phrases
from kgqa.text.words import BRACKETED
from kgqa.training.generation.generator import Generator
from kgqa.training.generation.wording import Writer

OTHER_WORDS = ["banana", "tractor"]


@pytest.fixture(scope="module")
def book(atlas):
    return read_phrases(atlas.graph, ASSETS / "atlas" / "phrases.toml")


@pytest.fixture(scope="module")
def splits(atlas, book):
    generator = Generator(atlas.graph, book, OTHER_WORDS)
    return [generator.questions(split, 600) for split in SPLITS]


def test_splits_share_no_topic_and_no_wording(splits):
    topics = [{name for question in split for name in BRACKETED.findall(question.text)} for split in splits]
    wordings = [{BRACKETED.sub("[]", question.text) for question in split} for split in splits]
    for sets in (topics, wordings):
        assert len(set.union(*sets)) == sum(map(len, sets))


def test_every_split_has_each_hop_count_and_unanswerable_questions(splits):
    for split in splits:
        assert {question.hops for question in split if question.answers} == {1, 2, 3, None}
        assert any(not question.answers for question in split)
        assert not any(set("{}<>|@") & set(question.text) for question in split)


@pytest.mark.parametrize("split", SPLITS)
def test_a_held_out_question_has_a_phrase_of_its_own_split_and_none_of_another(atlas, book, monkeypatch, split):
    used, write = [], Writer.question

    def spy(self, kind, parts, *rest):
        used.append({part.phrase.split for part in parts})
        return write(self, kind, parts, *rest)

    monkeypatch.setattr(Writer, "question", spy)
    generator = Generator(atlas.graph, book, OTHER_WORDS)
    for hops in (1, 2, 3) * 50:
        generator._path(split, hops)
    assert len(used) > 30
    assert all(split in phrases and phrases <= {split, "train"} for phrases in used)


def test_any_graph_gets_questions_from_its_labels(library):
    def generate():
        return Generator(library, read_phrases(library), OTHER_WORDS).questions("train", 400, 8)

    questions = generate()
    assert questions == generate()
    answers = {question.text: question.answers for question in questions}
    assert answers["what is the author of [1984]"] == ("George Orwell",)
    assert any("has genre" in text for text in answers)
