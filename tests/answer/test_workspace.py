import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from kgqa import KgqaError
from kgqa.formats.questions import read_split
from kgqa.paths import CHECKPOINTS
from kgqa.text.encoder import Pretrained

PERU = "What currency is used in the countries that border Peru?"
DEV = [question for question in read_split(CHECKPOINTS / "atlas", "dev") if question.hops]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("What is the currency of Japan?", {"Japanese Yen"}),
        ("what do jamaican people speak", {"English"}),
        ("kenya neighbors", {"Ethiopia", "Somalia", "South Sudan", "Tanzania", "Uganda"}),
        (PERU, {"Bolivian Boliviano", "Brazilian Real", "Chilean Peso", "Colombian Peso", "US Dollar"}),
        ("What is the capital of the country that Lyon is in?", {"Paris"}),
        ("What is the capital of the country that Paris is in?", {"Paris"}),
        ("What currency is used in the countries that border the country where Lyon is?", {"Euro", "Swiss Franc"}),
        ("Which countries use the same currency as Switzerland?", {"Liechtenstein"}),
        ("Which countries border both Peru and Colombia?", {"Brazil", "Ecuador"}),
    ],
)
def test_answers(atlas, question, answers):
    explanation = atlas.ask(question)
    assert (explanation.status, set(explanation.answers)) == ("answered", answers)


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("languages of Peru", "Spanish"),
        ("languages of Switzerland", "German"),
        ("Which cities are in Turkey?", "Istanbul"),
    ],
)
def test_the_main_one_comes_first(atlas, question, first):
    assert atlas.ask(question).answers[0] == first


@pytest.mark.parametrize(
    "question",
    [
        "Who is the president of France?",
        "How many people live in Lima?",
        "What is the largest city in Peru?",
        "Which countries border Australia?",
        "Wie viele Einwohner wohnen eigentlich in Lima?",
    ],
)
def test_what_no_chain_answers_is_unsure_with_what_the_graph_knows(atlas, question):
    explanation = atlas.ask(question, reader=False)
    assert (explanation.status, explanation.answers) == ("unsure", ())
    assert explanation.message and explanation.candidates and explanation.topics[0].facts


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (" \n", "empty"),
        ("Peru " * 201, "limit is 1,000"),
        ("🙂🙂", "no words"),
        ("what is the meaning of life", "Nothing in"),
    ],
)
def test_no_topic_gets_a_plain_message(atlas, question, message):
    explanation = atlas.ask(question)
    assert explanation.status == "no_entity"
    assert message in explanation.message


def test_a_near_name_is_suggested_whichever_model_declines(atlas):
    for reader in (True, False):
        assert "Hungary" in atlas.ask("capital of hungry", reader=reader).suggestions


@given(st.lists(st.text(max_size=8) | st.sampled_from(["Peru", "[", "]", "capital of", "us", "[Lyon]", "+44", "<b>"])))
def test_any_text_gets_a_result(atlas, parts):
    result = json.loads(atlas.ask(" ".join(parts)).to_json())
    assert (result["status"] == "answered") == bool(result["answers"])


@given(st.sampled_from(DEV), st.booleans(), st.booleans())
def test_an_explanation_adds_up(half, question, learned, predicted):
    explanation = half.ask(question.text, learned=learned, predicted=predicted, reader=False)
    scores = [candidate.score for candidate in explanation.candidates]
    assert scores == sorted(scores, reverse=True)
    assert sum(token.weight for token in explanation.tokens) == approx(1, abs=1e-3)
    graph, allowed = half.graph, {"stated", *["learned"] * learned, *["predicted"] * predicted}
    for candidate in explanation.candidates:
        weights = [path.weight for path in candidate.paths]
        assert weights == sorted(weights, reverse=True)
        assert sum(weights) + candidate.remainder == approx(candidate.graph, rel=1e-3, abs=1e-5)
        for path in candidate.paths:
            assert [edge.start for edge in path.edges] == [
                explanation.topics[0].name,
                *(e.end for e in path.edges[:-1]),
            ]
            assert path.edges[-1].end == candidate.name
            for edge in path.edges:
                tails = graph.follow(graph.ids[edge.head], (2 * graph.relations.index(edge.relation),))
                assert edge.source in allowed
                assert (graph.ids[edge.tail] in tails) == (edge.source == "stated")


@pytest.mark.parametrize(
    "edge", ["Peru|borders|Chile", "chile | Borders | peru", ("Chile", "currency", "Chilean Peso")]
)
def test_cutting_an_edge_takes_its_answer_away(atlas, edge):
    before = set(atlas.ask(PERU).answers)
    assert set(atlas.ask(PERU, cut=[edge], predicted=False).answers) == before - {"Chilean Peso"}
    assert set(atlas.ask(PERU).answers) == before


def test_an_added_edge_brings_an_answer_and_is_marked(atlas):
    best = atlas.ask("Which countries border Australia?", add=["Australia|borders|Japan"]).candidates[0]
    assert (best.name, best.paths[0].edges[0].source) == ("Japan", "added")


def test_alpha_and_k_act_as_in_equation_11(atlas):
    candidates = atlas.ask(PERU, graph=False, alpha=0.3, top_k=4).candidates
    assert sorted(candidate.ranks.forward for candidate in candidates) == [1, 2, 3, 4]
    assert [c.score for c in candidates] == approx([0.7 * c.forward + 0.3 * c.backward for c in candidates], rel=1e-5)
    assert all(c.score == c.forward for c in atlas.ask(PERU, graph=False, backward=False).candidates)


def test_paths_that_were_not_used_keep_to_stated_edges(half):
    candidates = half.ask("Which countries border Germany?", graph=False, learned=True, predicted=True).candidates
    assert {edge.source for candidate in candidates for path in candidate.paths for edge in path.edges} == {"stated"}


def test_atlas_half_keeps_its_gaps_by_default(atlas, half):
    assert not half.switches().learned
    assert half.num_learned > 1000


def test_learned_edges_are_true_facts(atlas, half):
    def rows(edges):
        return set(zip(edges.start, edges.step, edges.end, strict=True))

    learned = rows(half.model.edges(True, False)) - rows(half.graph.edges)
    assert len(learned & rows(atlas.graph.edges)) > 0.98 * len(learned)


def test_examples_show_what_their_notes_say(atlas, half):
    opening = atlas.manifest.examples[0].question
    assert set(atlas.ask(opening).answers) != set(atlas.ask(opening, graph=False).answers)
    repairs = [example for example in half.manifest.examples if example.note]
    assert repairs
    for example in repairs:
        on = half.ask(example.question, graph=example.graph)
        off = half.ask(example.question, graph=example.graph, predicted=False, reader=False)
        if example.note.startswith("The backward score"):
            assert on.leaders.forward != on.leaders.backward in on.answers
        else:
            assert on.answers[0] in on.guessed
            assert on.answers[0] not in off.answers


def test_a_toggle_or_another_topic_reuses_the_encoding(atlas, monkeypatch):
    atlas.ask("What is the capital of Peru?")
    monkeypatch.setattr(Pretrained, "encode", lambda *_: pytest.fail("encoded again"))
    assert atlas.ask("What is the capital of Chile?", variant="no-gcn", alpha=0.9).answers == ("Santiago",)


def test_batches_and_threads_give_the_answers_of_single_questions(atlas):
    questions = [question.text for question in DEV[::60]]
    batched = [explanation.answers for explanation in atlas.ask_many(questions)]
    atlas.forget()
    with ThreadPoolExecutor(4) as pool:
        assert [explanation.answers for explanation in pool.map(atlas.ask, questions)] == batched


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 2}, "between 0 and 1"),
        ({"alpha": float("nan")}, "between 0 and 1"),
        ({"top_k": 0}, "top_k must be"),
        ({"variant": "best"}, "It has: full"),
        ({"topic": "Frnaaace"}, "Near names: .*France"),
        ({"cut": ["Peru,borders,Chile"]}, r"HEAD\|RELATION\|TAIL"),
        ({"cut": ["Peru|likes|Chile"]}, "not a relation"),
        ({"cut": ["Peru|borders|Japan"]}, "no edge"),
    ],
)
def test_bad_options_are_explained(atlas, options, message):
    with pytest.raises(KgqaError, match=message):
        atlas.ask(PERU, **options)
