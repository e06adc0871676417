"""A prediction and the explanation that is written from it agree, in batches of any make-up."""

import pytest

from kgqa.answer.batching import USUAL_WORDS, cache_by_words, chunks
from kgqa.answer.prediction import QuestionInput
from kgqa.formats.choices import clean_choices

ASKED = [
    QuestionInput("Which countries border Peru?"),
    QuestionInput("Who is the president of France?"),
    QuestionInput("hello"),
    QuestionInput(""),
    QuestionInput("What is the capital of Peru?", clean_choices(["quito", "LIMA", "Qwxzzy"])),
    QuestionInput("What is the capital of Peru?", clean_choices(["Qwxzzy", "Zzyxqw"])),
]


@pytest.mark.parametrize("options", [{}, {"graph": False}, {"variant": "embedkgqa"}])
def test_a_prediction_has_the_fields_of_its_explanation(atlas, options):
    for asked, prediction in zip(ASKED, atlas.predict(ASKED, atlas.switches(**options)), strict=True):
        explanation = atlas.ask(asked.question, choices=asked.choices.names, top=5, **options)
        for field in ("status", "message", "leaders"):
            assert getattr(prediction, field) == getattr(explanation, field)
        assert prediction.answers == explanation.answer_names
        assert prediction.confidence == pytest.approx(explanation.confidence, abs=1e-4)
        assert list(prediction.candidates[:5]) == [candidate.name for candidate in explanation.candidates]


def test_the_leader_at_each_alpha_is_that_of_asking_again(half):
    alphas, question = (0.0, 0.4, 1.0), "Which cities are in Turkey?"
    leaders = half.request(question).predict().leaders_by_alpha(alphas)
    assert leaders == [half.ask(question, alpha=alpha).leaders.backward for alpha in alphas]


def test_a_toggle_keeps_the_topic_ranks_and_another_variant_has_its_own(atlas):
    def ranks(**options):
        return {c.name: c.topic_rank for c in atlas.ask("Which countries border Peru?", top=30, **options).candidates}

    ranks()
    toggled, other = ranks(alpha=0.9), ranks(variant="no-gcn")
    atlas.forget()
    assert other == pytest.approx(ranks(variant="no-gcn"), abs=1)
    assert toggled == pytest.approx(ranks(alpha=0.9), abs=1)


def test_long_questions_make_smaller_batches_and_take_more_of_a_cache():
    questions = [QuestionInput("short")] * 12 + [QuestionInput("x" * 500)] * 4
    assert list(map(len, chunks(questions, 10))) == [10, 4, 2]
    cache = cache_by_words(100, len)
    cache.update(dict.fromkeys(range(100), "word" * USUAL_WORDS))
    assert len(cache) == 25
