"""Why not, what if, and the sums that explanations claim."""

from collections import defaultdict
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa import KgqaError
from kgqa.workbench import smallest_cut, why_not, word_effects

QUESTION = "What currency is used in the countries that border Peru?"
COUNTRIES = st.sampled_from(["Peru", "Laos", "Chad", "Austria", "Spain", "Nepal", "Bolivia", "Mali"])
TEXTS = st.sampled_from(
    [
        "Which countries border {}?",
        "What languages do the neighbours of {} speak?",
        "What are the capitals of the countries that use the same currency as {}?",
        "Which countries border both {} and Brazil?",
    ]
)


@cache
def held_out(workspace):
    return workspace.questions("dev")


@given(TEXTS, COUNTRIES, st.booleans())
def test_for_each_topic_the_paths_add_up_to_the_graph_score(half, text, country, predicted):
    for candidate in half.ask(text.format(country), predicted=predicted, reader=False).candidates:
        sums = defaultdict(float)
        for path in candidate.paths:
            sums[path.topic] += path.weight
        if "both" not in text:
            assert sum(sums.values()) + candidate.remainder == pytest.approx(candidate.graph, abs=1e-4)
        elif candidate.remainder < 1e-5 and candidate.graph:
            assert min(sums.values()) == pytest.approx(candidate.graph, abs=1e-4) and len(sums) == 2


def test_why_not_names_the_break_and_an_edge_that_mends_it(atlas):
    why = why_not(atlas, QUESTION, "euro")
    assert (why.candidate.name, why.candidate.graph) == ("Euro", 0)
    assert why.missing.relation == why.gap.step.relation == ("borders", "currency")[why.gap.hop - 1]
    assert why.missing.start in why.gap.starts
    assert "Euro" in atlas.ask(QUESTION, add=[why.missing.triple]).answers
    assert str(why_not(atlas, QUESTION, "Lima").detour) == "Peru → capital → Lima"


@pytest.mark.parametrize("cut", ["Chile|currency|Chilean Peso", "Peru|borders|Chile", "Chile|borders|Peru"])
def test_why_not_blames_the_users_cut_and_never_offers_to_add_it(atlas, cut):
    why = why_not(atlas, QUESTION, "Chilean Peso", cut=[cut, "France|capital|Paris"])
    assert (why.undo, why.missing) == ((tuple(cut.split("|")),), None)


def test_why_not_offers_no_edge_of_the_wrong_kind_or_for_a_name_that_is_no_choice(atlas):
    why = why_not(atlas, "What is the calling code of Peru?", "Cusco")
    assert (why.missing, why.gap) == (None, None) and "calling code" in why.message and "city" in why.message
    why = why_not(atlas, "capital of Peru", "Oslo", choices=["Lima", "Quito"])
    assert (why.missing, why.message) == (None, "Oslo is none of the choices.")
    assert why_not(atlas, "capital of Costa Rica", "San Jose").message == "San José is the answer."


@given(st.integers(0, 999), st.booleans())
def test_every_offered_edge_makes_the_name_an_answer(half, number, cutting):
    question = [question for question in held_out(half) if question.answers][number]
    before = half.ask(question.text)
    cut = [path.edges[-1].triple for best in before.candidates[:1] for path in best.paths[:1] if cutting]
    why = why_not(half, question.text, question.answers[-1], cut=cut) if before.candidates else None
    if why and why.missing:
        after = half.ask(question.text, cut=cut, add=[why.missing.triple])
        assert after.status == "answered" and why.candidate.name in after.answers and why.missing.triple not in cut
    if why and why.undo:
        assert why.candidate.name in before.answers


def test_why_not_agrees_with_the_ranking(atlas):
    for switches in ({}, {"graph": False}):
        for listed in atlas.ask(QUESTION, top=8, **switches).candidates:
            found = why_not(atlas, QUESTION, listed.name, **switches).candidate
            assert (found.ranks, found.score, found.paths) == (listed.ranks, pytest.approx(listed.score), listed.paths)
    assert "outside the forward top 3" in why_not(atlas, QUESTION, "Paris", graph=False, top_k=3).message
    with pytest.raises(KgqaError, match="not in this graph"):
        why_not(atlas, QUESTION, "Qwxzzy")
    with pytest.raises(KgqaError, match="Nothing is ranked"):
        why_not(atlas, "hello there", "Peru", reader=False)


@pytest.mark.parametrize("country", ["Peru", "Spain", "Mali"])
def test_no_smaller_cut_changes_the_answer(atlas, country):
    question = f"What currency do the neighbours of {country} use?"
    before, found = atlas.ask(question), smallest_cut(atlas, question)
    best = before.answers[0]
    assert found.proven and best not in found.answers == atlas.ask(question, cut=found.edges).answers
    edges = {edge.triple for path in before.candidates[0].paths for edge in path.edges}
    for smaller in combinations(edges, len(found.edges) - 1):
        assert best in atlas.ask(question, cut=smaller).answers


def test_a_large_cut_is_found_greedily_and_not_called_smallest(atlas):
    question = "What currency do the countries of Europe use?"
    found = smallest_cut(atlas, question)
    assert len(found.edges) > 8 and not found.proven and "Euro" not in atlas.ask(question, cut=found.edges).answers
    assert smallest_cut(atlas, question, graph=False).edges == ()


def test_a_forced_hop_takes_its_relation_and_leaves_the_embedding_alone(atlas):
    forced = atlas.ask(QUESTION, force=["2|Capital"])
    assert "Quito" in forced.answers and forced.switches.forced == ((2, "capital", False),)
    assert forced.leaders.forward == atlas.ask(QUESTION).leaders.forward
    assert atlas.ask(QUESTION, force=forced.switches.forced) == forced
    assert "Spain" in atlas.ask("currency of France", force=["2|~currency"]).answers
    for spec in ("4|capital", "capital", "1|nothing", ""):
        with pytest.raises(KgqaError, match=r"HOP\|RELATION|not a relation"):
            atlas.ask(QUESTION, force=[spec])


def test_leaving_a_word_out_is_asking_without_it(atlas):
    shorter = atlas.ask(QUESTION, omit=["Currency", "Peru"])
    assert shorter.candidates == atlas.ask(QUESTION.replace("currency ", "")).candidates
    effects = word_effects(atlas, QUESTION)
    assert effects["currency"] > 0.5 and effects["the"] < 0.05 and "peru" not in effects


def test_the_probes_work_among_choices(quiz):
    question, given = "Where do you keep computer speakers?", {"choices": ["desk", "attic", "barn"]}
    why = why_not(quiz, question, "Attic", **given, cut=["computer speaker|AtLocation|desk"])
    assert why.candidate.name == "attic"
    assert "no candidate" in why_not(quiz, question, "cellar", **given).message
    given["choices"] = ["attic", "desk"]
    found = smallest_cut(quiz, question, **given)
    lead = quiz.ask(question, **given).decision.lead
    assert bool(found.edges) == (lead.text + lead.book + lead.embedding < 0)
    assert quiz.ask(question, **given, cut=found.edges).answers == ("attic" if found.edges else "desk",)
    assert set(word_effects(quiz, question, **given)) == {"where", "do", "you", "keep", "computer", "speakers"}
    assert [topic.name for topic in quiz.ask(question, **given, omit=["computer"]).topics] == ["speaker"]
    assert not any(
        len(p.edges) == 1 and p.weight for c in quiz.ask(question, **given, force=["1|IsA"]).candidates for p in c.paths
    )
