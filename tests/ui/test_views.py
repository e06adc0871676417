"""Names from a graph are text, whatever they look like."""

from dataclasses import replace

import pytest

from kgqa.answer.explanation import Edge, Path
from kgqa.ui.tabs.ask_tab import Page
from kgqa.ui.views.subgraph import subgraph
from kgqa.ui.workspace_registry import WorkspaceRegistry

HOSTILE = '"><a href=x>'


@pytest.fixture(scope="module")
def registry():
    return WorkspaceRegistry(["atlas", "metaqa"])


def with_edges(explanation, name, *relations):
    paths = tuple(Path(0.5, (Edge("Peru", label, name, "stated", False, 1.0, 0.5),)) for label in relations)
    return replace(
        explanation, answers=(name,), candidates=(replace(explanation.candidates[0], name=name, paths=paths),)
    )


def test_two_edges_between_two_nodes_are_both_drawn_and_a_number_stays_a_name(atlas):
    network = subgraph(with_edges(atlas.ask("capital of Peru"), "1984", "wrote", "directed"), None).network
    assert [edge["label"] for edge in network["edges"]] == ["wrote", "directed"]
    assert [node["label"] for node in network["nodes"]] == ["Peru", "1984"]


def test_markup_in_names_and_labels_is_escaped(registry, monkeypatch):
    atlas = registry.open("atlas")
    explanation = with_edges(atlas.ask("capital of Peru"), HOSTILE, HOSTILE)
    tokens = tuple(replace(token, text=HOSTILE, dep=HOSTILE) for token in explanation.tokens)
    monkeypatch.setattr(atlas, "ask", lambda *_, **__: replace(explanation, tokens=tokens))
    html = Page(registry, local=False).view({"question": "capital of Peru"})["html"]
    assert all("&lt;a href" in html[panel] for panel in ("answer", "scores", "ranks", "tree"))
    assert not any("<a href" in panel for panel in html.values())


def test_only_a_local_visitor_sees_an_unexpected_error(registry, monkeypatch):
    monkeypatch.setattr(registry.open("atlas"), "ask", lambda *_, **__: 1 / 0)
    for local in (False, True):
        assert ("ZeroDivision" in Page(registry, local).view({"question": "Peru"})["error"]) == local


def test_a_stranger_can_neither_fetch_data_nor_see_where_it_would_go(registry, data, monkeypatch):
    monkeypatch.setattr(registry, "fetch", lambda _: pytest.fail("fetched"))
    page = Page(registry, local=False)
    shown = page.view({"question": "", "workspace": "metaqa"})["missing"]
    assert "CC BY 3.0" in shown and "data-fetch" not in shown and str(data) not in shown
    assert "--local" in page.fetch("metaqa")["error"]
