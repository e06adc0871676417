"""The Ask tab's panels, drawn from explanations that the tests construct."""

import csv
import random
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from kgqa import figures
from kgqa.answer.explanation import Alternative, Edge, Path, QueryPart, ShownQuery, Table, Typo
from kgqa.ui.tabs.ask_tab import AskTab
from kgqa.ui.views.modes import MULTIPLE_CHOICE, OPEN_QUESTIONS
from kgqa.ui.views.rendering import PAGE
from kgqa.ui.views.subgraph import attention_subgraph
from kgqa.ui.workspace_registry import WorkspaceRegistry
from tests.ui.browsing import NETWORK, answers, ask, click

HOSTILE = '"><a href=x>'


@pytest.fixture(scope="module")
def registry():
    return WorkspaceRegistry(["atlas", "metaqa"])


@pytest.fixture(scope="module")
def lima(registry):
    return registry.open("atlas").ask("What is the capital of Peru?")


@pytest.fixture
def view_of(registry, monkeypatch):
    def view_of(explanation):
        monkeypatch.setattr(registry.open("atlas"), "ask", lambda *_, **__: explanation)
        return AskTab(registry, local=False).view({"question": explanation.question}) | {"measure": False}

    return view_of


def show(page, view):
    page.route("**/call/view", lambda route: route.fulfill(json=view), times=1)
    ask(page, view["question"])


def with_edges(explanation, name, *relations, topic="Peru"):
    paths = tuple(Path(0.5, (Edge(topic, label, name, "stated", False, 1.0, 0.5),)) for label in relations)
    candidates = (replace(explanation.candidates[0], name=name, paths=paths),)
    return replace(
        explanation,
        answers=(name,),
        answer_names=(name,),
        candidates=candidates,
        topics=(replace(explanation.topics[0], name=topic),),
    )


def test_two_edges_between_two_nodes_are_drawn_apart_and_a_number_stays_a_name(lima):
    network = attention_subgraph(with_edges(lima, "1984", "wrote", "directed"), None).network
    assert [(edge["label"], edge["bend"]) for edge in network["edges"]] == [("wrote", -0.5), ("directed", 0.5)]
    assert [node["label"] for node in network["nodes"]] == ["Peru", "1984"]


def test_no_label_covers_a_long_name_or_a_parallel_edges_label(page, lima, view_of):
    relations = ("written by", "directed by", "executive producer of")
    show(page, view_of(with_edges(lima, "WWW MMM WORLDWIDE MOVIEMAKERS", *relations, topic="Up")))
    page.wait_for_function("document.querySelector('#network').labels.length === 3")
    labels = page.evaluate("document.querySelector('#network').labels")
    names = page.evaluate(f"{NETWORK}.body.nodeIndices.map((id) => {NETWORK}.getBoundingBox(id))")
    assert {label["text"] for label in labels} == set(relations)
    for a, b in combinations(labels + names, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_the_svg_is_well_formed_whatever_the_names(lima):
    chance, alphabet = random.Random(0), "\ufffe\uffff\x00\x0b\x1f\ud800\u202e<>&\"']a é🙂"
    for _ in range(4):
        name, relation, question = ("".join(chance.choices(alphabet, k=40)) for _ in range(3))
        svg = figures.export(replace(with_edges(lima, f"Li{name}", relation), question=question), "subgraph", "svg")
        assert any(text.startswith("Li") for text in ElementTree.fromstring(svg.encode()).itertext())


def test_unused_words_are_named_and_marked_and_leaving_them_out_is_a_separate_choice(page, lima, view_of):
    tokens = tuple(replace(token, unused=token.text == "the") for token in lima.tokens)
    unsure = replace(
        lima,
        status="unsure",
        answers=(),
        answer_names=(),
        tokens=tokens,
        unused_words=("the",),
        without_unused=("Lima",),
    )
    show(page, view_of(unsure))
    expect(page.locator(".verdict h2")).to_have_text("Unsure")
    expect(page.locator(".unused-words .unused")).to_have_text(["the"])
    expect(page.locator(".tree .unused text")).to_have_text(["the"])
    expect(page.locator(".offer")).to_contain_text("Without “the”, the answer would be: Lima")
    assert answers(page) == []

    click(page, ".offer button")
    assert answers(page) == ["Lima"]
    expect(page.locator(".verdict h2")).to_contain_text("Answer to a shorter question")
    expect(page.locator(".left-out")).to_contain_text("“the” was left out")
    click(page, ".left-out button")
    expect(page.locator(".left-out")).to_have_count(0)


def test_the_card_shows_a_corrected_typo_and_which_namesake_is_meant(lima, view_of):
    others = (Alternative("Peru, Indiana", "city", "city of the United States"),)
    topics = (replace(lima.topics[0], description="country of South America", alternatives=others),)
    card = view_of(replace(lima, typos=(Typo("captial", "capital"),), topics=topics))["html"]["answer"]
    assert "“captial” was read as “<b>capital</b>”" in card
    assert "<b>Peru</b> country of South America" in card and "<em>city of the United States</em>" in card


def test_markup_in_names_labels_and_words_is_escaped(lima, view_of):
    explanation = replace(
        with_edges(lima, HOSTILE, HOSTILE),
        tokens=tuple(replace(token, text=HOSTILE, dep=HOSTILE) for token in lima.tokens),
        switches=replace(lima.switches, omitted=(HOSTILE,)),
        unused_words=(HOSTILE,),
        without_unused=(HOSTILE,),
        typos=(Typo(HOSTILE, HOSTILE),),
        query=ShownQuery(HOSTILE, HOSTILE, (QueryPart(HOSTILE, HOSTILE, ()),), HOSTILE),
    )
    html = view_of(explanation)["html"]
    assert all("&lt;a href" in html[panel] for panel in ("answer", "scores", "ranks", "tree", "edits"))
    assert not any("<a href" in panel for panel in html.values())


def test_a_value_is_shown_by_its_text_and_still_selects_its_candidate(lima, view_of):
    html = view_of(replace(with_edges(lima, "1999 (price)", "price"), answers=("1999",)))["html"]
    assert 'data-candidate="1999 (price)" aria-pressed="false">1999<' in html["answer"]
    assert "is-answer" in html["scores"]


def test_no_cell_of_the_saved_table_can_run_as_a_formula(registry, lima, monkeypatch):
    table = Table(("=title", "change"), (("=1+1", -5), ("@x", 2.5), ("-2+3", 0), ("Côte d'Ivoire, CI", 1)))
    monkeypatch.setattr(registry.open("atlas"), "ask", lambda *_, **__: replace(lima, table=table))
    content = AskTab(registry, local=False).export({"question": "", "form": "csv"})["content"]
    assert list(csv.reader(content.removeprefix("\ufeff").splitlines())) == [
        ["'=title", "change"],
        ["'=1+1", "-5"],
        ["'@x", "2.5"],
        ["'-2+3", "0"],
        ["Côte d'Ivoire, CI", "1"],
    ]


def test_both_modes_define_the_same_parts():
    def names(mode):
        lines = (PAGE / "templates" / mode.template).read_text(encoding="utf-8").splitlines()
        return [line.split()[2] for line in lines if line.startswith(("{% macro", "{% set")) and "loop" not in line]

    assert names(OPEN_QUESTIONS) == names(MULTIPLE_CHOICE) != []


def test_a_stranger_is_offered_no_download_and_is_not_told_where_the_data_would_go(registry, data):
    shown = AskTab(registry, local=False).view({"question": "", "workspace": "metaqa"})["missing"]
    assert "CC BY 3.0" in shown and "data-fetch" not in shown and str(data) not in shown
