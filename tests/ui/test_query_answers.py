"""The answers of queries on the Ask tab, on a small untrained graph whose reader is taught each question."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import kgqa
from kgqa.answer.explanation import Candidate, Edge, NodeCondition, Path, QueryPart, Ranks, Table
from kgqa.ui.tabs.ask_tab import AskTab
from kgqa.ui.views.export import export
from kgqa.ui.views.query_subgraph import query_subgraph
from kgqa.ui.views.result_table import shown_result
from kgqa.ui.workspace_registry import WorkspaceRegistry
from tests.answer.reader.fake_reader import FakeReader
from tests.ui.browsing import ask, click

PRODUCTS = """name,price,discount,colour,weight
Kettle,24.5,10%,red,12000
Mug,4,5%,blue,300
Teapot,18,15%,red,800
Spoon,2,5%,blue,40
Tray,12,10%,red,15000
<img src=x>,9,20%,blue,
"""


@pytest.fixture
def reader(monkeypatch):
    return FakeReader(monkeypatch)


@pytest.fixture
def registry(tmp_path, reader):
    (tmp_path / "products.csv").write_text(PRODUCTS)
    kgqa.from_graph(tmp_path / "products.csv", name="shop").save(tmp_path / "shop")
    return WorkspaceRegistry([tmp_path / "shop"])


@pytest.fixture
def shop(registry):
    return registry.open("shop")


@pytest.fixture
def shop_page(page, registry):
    """The shared server's page, whose views come from the shop in this process."""
    tab = AskTab(registry, local=True)

    def answer(route):
        route.fulfill(json=tab.view(route.request.post_data_json | {"workspace": "shop", "fresh": True}))

    page.route("**/call/view", answer)
    return page


def test_each_form_has_its_natural_shape(shop_page, reader):
    for sketch, shown in (
        ("product(price < 5)", ["Mug", "Spoon"]),
        ("product show sum(weight)", ["28,140"]),
        ('product("Mug", colour = "red") yesno', ["no"]),
        ("product(price > 100)", ["none"]),
        ('product("Mug") show discount', ["5%"]),
    ):
        ask(shop_page, reader.teach(sketch, sketch))
        assert sorted(shop_page.locator(".answers > *").all_inner_texts()) == shown
    expect(shop_page.locator(".scores")).to_contain_text("Training this graph adds")
    expect(shop_page.locator("[data-control=backward]")).to_have_text("Backward check", use_inner_text=True)
    expect(shop_page.locator(".add-choice:visible, [type=range]:visible, [data-form=force]:visible")).to_have_count(0)


def test_a_table_sorts_by_value_with_empty_cells_last(shop_page, reader):
    ask(shop_page, reader.teach("all", "product show self, discount, weight"))
    for column, order in (
        (1, ["20%", "15%", "10%", "10%", "5%", "5%"]),
        (2, ["15,000", "12,000", "800", "300", "40", "–"]),
        (2, ["40", "300", "800", "12,000", "15,000", "–"]),
    ):
        shop_page.click(f"[data-sort='{column}']")
        expect(shop_page.locator(f".result-table tbody td:nth-child({column + 1})")).to_have_text(order)
    assert shop_page.locator("#kgqa img").count() == 0


def test_a_rival_reading_runs_when_chosen_and_ends_with_its_question(shop_page, reader):
    ask(shop_page, reader.teach("biggest", "product sort weight desc top 1", "product sort price desc top 1"))
    expect(shop_page.locator(".readings td.forward")).to_have_text(["0.70", "0.30"])
    expect(shop_page.locator(".answers")).to_have_text("Tray")
    click(shop_page, ".rival button")
    expect(shop_page.locator(".answers")).to_have_text("Kettle")
    expect(shop_page.locator(".readings .is-answer")).to_contain_text("price")
    ask(shop_page, reader.teach("cheapest", "product sort price asc top 1"))
    expect(shop_page.locator(".answers")).to_have_text("Spoon")


def test_a_part_of_the_reading_lights_up_its_words(shop_page, shop, reader, monkeypatch):
    explanation = shop.ask(reader.teach("products under five", "product(price < 5)"))
    parts = (QueryPart("products", "kind", (0,)), QueryPart(" with a price under 5", "condition", (1, 2)))
    monkeypatch.setattr(
        shop, "ask", lambda *_, **__: replace(explanation, query=replace(explanation.query, parts=parts))
    )
    ask(shop_page, "products under five")
    shop_page.hover(".as-condition")
    expect(shop_page.locator(".tree .lit text")).to_have_text(["under", "five"])
    shop_page.focus(".as-kind")
    expect(shop_page.locator(".tree .lit text")).to_have_text(["products"])


def test_a_grouping_has_bars_from_zero_and_a_year_keeps_its_digits(shop, reader):
    explanation = shop.ask(reader.teach("by colour", "product show colour, sum(price)"))
    table = Table(("year", "profit"), ((1999, -1 / 3), (2000, 1.0), (2001, None)))
    result = shown_result(replace(explanation, table=table))
    assert [[cell.text for cell in row] for row in result.rows] == [["1999", "-0.333"], ["2000", "1"], ["2001", ""]]
    assert [(round(bar.left), round(bar.width)) for bar in result.bars] == [(0, 25), (25, 75), (25, 0)]


def test_a_ranking_of_names_is_shown_with_the_numbers_that_order_it(shop, reader):
    explanation = shop.ask(reader.teach("the 2 dearest", "product sort price desc top 2"))
    with_prices = shop.ask(reader.teach("the 2 dearest, priced", "product show self, price sort price desc top 2"))
    assert len(explanation.table.columns) == 1
    assert explanation.ranking == with_prices.table
    assert len(shown_result(explanation).bars) == len(explanation.answers)
    assert with_prices.ranking is None


def test_near_misses_keep_their_room_among_many_rows_and_show_the_failed_condition(shop, reader):
    def candidate(name, failed=""):
        path = Path(None, (Edge(name, "colour", "red", "stated", True, 1.0, None),))
        return Candidate(name, 0.0, None, None, None, Ranks(None, None, None), None, (path,), None, failed=failed)

    explanation = replace(
        shop.ask(reader.teach("cheap", "product(price < 5)")),
        candidates=(*(candidate(f"cup {number}") for number in range(8)), candidate("Tray", "price under 5")),
        conditions=(NodeCondition("cup 0", "price under 5"),),
    )
    nodes = {node["label"]: node["dim"] for node in query_subgraph(explanation, None).network["nodes"]}
    assert (len(nodes), nodes["cup 0\n✓ price under 5"], nodes["Tray\n✗ price under 5"]) == (9, False, True)


def test_rows_and_near_misses_share_a_column_with_their_values_to_the_right(shop, reader):
    nodes = query_subgraph(shop.ask(reader.teach("cheap", "product(price < 5)")), None).network["nodes"]
    columns = {node["candidate"]: node["hop"] for node in nodes}
    assert len(columns) == len(nodes)
    assert [columns[name] for name in ("Mug", "Spoon", "Tray", "4", "12")] == [0, 0, 0, 1, 1]


def test_a_querys_answer_is_exported_with_its_table_and_no_control(shop, reader):
    html = export(shop, reader.teach("by colour", "product show colour, sum(price)"), "html")
    assert "54.5" in html and '<button type="button" data-sort' not in html
