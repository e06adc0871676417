import pytest
from playwright.sync_api import expect

from kgqa.evaluation.effects import Effect
from kgqa.ui.views.show_me import show_me
from kgqa.workspace.results_file import read_effects, read_results
from tests.ui.browsing import answers, ask, click, edge_position, edges, settle


def test_a_first_visit_gets_a_tour_and_a_second_does_not(browser, address):
    page = browser.first_visit(viewport={"width": 1366, "height": 768})
    page.goto(address)
    for card in ("answer", "graph", "scores", "tree"):
        expect(page.locator(f".card.{card}.toured")).to_be_in_viewport(timeout=60_000)
        expect(page.locator(f".tour [data-card={card}]")).to_be_visible()
        page.click("[data-action=tour-next]")
    expect(page.locator(".tour")).to_be_hidden()
    page.reload()
    settle(page)
    expect(page.locator(".tour")).to_be_hidden()
    page.click("[data-action=tour]")
    expect(page.locator(".tour")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".tour, .toured")).to_be_hidden()
    page.close()


@pytest.mark.parametrize("leaving", ["button", "question"])
def test_leaving_an_example_restores_the_settings(page, leaving):
    ask(page, "capital of kenya")
    click(page, "[data-switch=backward]")
    page.click("[data-show=linear-scorer]")
    expect(page.locator(".example-card")).to_contain_text("Here the first answer is")
    settle(page)
    expect(page.locator("[value=linear-scorer]")).to_be_checked()
    expect(page.locator("[data-switch=graph]")).not_to_be_checked()
    if leaving == "button":
        click(page, "[data-action=leave-example]")
    else:
        ask(page, "capital of peru")
    assert answers(page) == ["Nairobi" if leaving == "button" else "Lima"]
    expect(page.locator("[value=full]")).to_be_checked()
    expect(page.locator("[data-switch=graph]")).to_be_checked()
    expect(page.locator("[data-switch=backward]")).not_to_be_checked()
    expect(page.locator(".example-card")).to_be_hidden()


@pytest.mark.parametrize("name", ["atlas", "half"])
def test_each_example_changes_the_answer_and_each_count_agrees_with_the_results(name, request):
    workspace = request.getfixturevalue(name)
    effects, results = read_effects(workspace.folder), read_results(workspace.folder)
    assert {"graph", "backward", *workspace.manifest.variants} - {"full"} <= effects.keys()
    for part, effect in ((part, Effect(**stored)) for part, stored in effects.items()):
        shown = show_me(workspace, part)
        assert ("no measurable effect" in shown["html"]) != effect.is_measurable
        if effect.example:
            sides = [workspace.ask(shown["question"], **shown[side]).answers[:1] for side in ("baseline", "switches")]
            assert sides[effect.hurts > effect.helps][0] in shown["gold"]
            assert sides[0] != sides[1]
        if part in results:
            gain = results["full"]["embedding_hits@1"] - results[part]["embedding_hits@1"]
            assert (effect.helps - effect.hurts) / effect.questions == pytest.approx(gain, abs=2e-4)


def test_a_guess_is_marked_and_unfolds_into_facts_that_can_be_cut(page):
    click(page, "nav [data-workspace=atlas-half]")
    ask(page, "Which country is Lyon in?")
    expect(page.locator(".answers .guessed")).to_have_text("France")
    expect(page.locator(".guess-reason")).to_contain_text("all 14 of the cities whose time zone is Europe/Paris")
    click(page, "[data-unfold]")
    assert sorted(edge["origin"] for edge in edges(page)) == ["predicted", *["stated"] * 7]
    page.locator("#network").click(position=edge_position(page, "0:Lyon", "1:Europe/Paris"))
    expect(page.locator(".edit.cut")).to_contain_text("Lyon → time zone → Europe/Paris")
    expect(page.locator(".card.answer")).not_to_contain_text("all 14")
