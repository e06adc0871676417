"""The page, driven in Chromium."""

from playwright.sync_api import expect

from tests.ui.browsing import answers, ask, click, downloaded, edge_position, edges, places, settle


def test_it_opens_answered_and_a_toggle_changes_the_answer(page):
    before, table, placed = answers(page), page.inner_text(".scores"), places(page)
    assert "Chilean Peso" in before
    assert {"0:Peru", "1:Chile", "2:Chilean Peso"} <= placed.keys()
    assert page.evaluate(
        "(c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean))"
        "(document.querySelector('#network canvas'))"
    )
    expect(page.locator("#network")).to_be_in_viewport(ratio=0.9)

    click(page, "[data-switch=graph]")
    assert set(answers(page)) != set(before)
    assert page.inner_text(".scores") != table
    expect(page.locator(".moved")).to_contain_text("Against the full model")
    expect(page.locator("[data-panel=caption]")).to_contain_text("did not use these paths")
    assert all(placed[node]["y"] == place["y"] for node, place in places(page).items() if node in placed)

    click(page, "[data-action=reset]")
    assert (answers(page), page.inner_text(".scores"), places(page)) == (before, table, placed)


def test_asking_draws_every_view(page):
    ask(page, "what money do they use in lyon")
    assert answers(page) == ["Euro"]
    assert page.locator(".path b").all_inner_texts() == ["Lyon", "France", "Euro"]
    assert [places(page)[node]["x"] > 0 for node in ("0:Lyon", "1:France")] == [False, True]
    expect(page.locator(".tree .word")).to_have_count(7)
    expect(page.locator(".tree .hop")).to_have_count(2)


def test_the_reading_is_under_the_answer_with_its_sparql_and_its_table(page):
    ask(page, "What is the capital of Peru?")
    expect(page.locator(".query-text")).to_contain_text("capital")
    expect(page.locator(".sparql pre")).to_be_hidden()
    page.click(".sparql summary")
    click(page, "[data-switch=backward]")
    expect(page.locator(".sparql pre")).to_be_visible()
    expect(page.locator(".sparql pre")).to_contain_text("SELECT")
    assert downloaded(page, "[data-export='answers.csv']").splitlines()[1:] == ['"Lima"']


def test_a_variant_swaps_the_scores_and_disables_what_it_lacks(page):
    forward = page.locator("td.forward").all_inner_texts()
    click(page, "[value=embedkgqa]")
    assert page.locator("td.forward").all_inner_texts() != forward
    assert set(page.locator("td.backward").all_inner_texts()) == {"–"}
    for switch in ("graph", "backward", "alpha", "predicted"):
        expect(page.locator(f"[data-switch={switch}]")).to_be_disabled()


def test_fast_toggling_ends_on_the_last_setting(page):
    click(page, "[data-switch=graph]")
    page.evaluate("""() => {
      const slider = document.querySelector('[data-switch=alpha]');
      for (const value of [0.1, 0.9, 0.3, 0, 1]) {
        slider.value = value;
        slider.dispatchEvent(new Event('input', { bubbles: true }));
      }
    }""")
    settle(page)
    assert page.locator("td.score").all_inner_texts() == page.locator("td.backward").all_inner_texts()


def test_choosing_a_candidate_highlights_its_paths(page):
    click(page, "tr[data-candidate='Chilean Peso']")
    lit = {tuple(edge["triple"]) for edge in edges(page) if not edge["dim"]}
    assert lit == {("Peru", "borders", "Chile"), ("Chile", "currency", "Chilean Peso")}


def test_clicking_an_edge_cuts_it_and_undo_restores_it(page):
    page.dblclick("#network", position=edge_position(page, "1:Chile", "2:Chilean Peso"), delay=60)
    expect(page.locator(".edit")).to_contain_text("Chile → currency → Chilean Peso")
    assert "Chilean Peso" not in answers(page)
    click(page, "[data-undo]")
    assert "Chilean Peso" in answers(page)


def test_a_bad_edit_is_explained_and_forgotten(page):
    page.click("aside summary")
    page.fill("[name=edge]", "Peru|likes|Chile")
    click(page, "button[value=cut]")
    expect(page.locator("aside .error")).to_contain_text("not a relation")
    expect(page.locator(".card.answer")).to_have_css("opacity", "1")
    page.fill("[name=edge]", "Peru|borders|Japan")
    click(page, "button[value=add]")
    assert "Japanese Yen" in answers(page)
    expect(page.locator(".error:visible")).to_have_count(0)


def test_the_topic_can_be_changed(page):
    ask(page, "What time zone is Hyderabad in?")
    expect(page.locator(".topic-line .linked")).to_contain_text("India")
    click(page, "[data-topic='Hyderabad, Pakistan']")
    assert answers(page) == ["Asia/Karachi"]
    click(page, ".asking .primary")
    assert answers(page) == ["Asia/Karachi"]
    page.fill("[data-form=topic] input", "lima")
    page.press("[data-form=topic] input", "Enter")
    expect(page.locator(".answers")).to_have_text("America/Lima")
    page.fill("[data-form=topic] input", "Paris, France")
    page.press("[data-form=topic] input", "Enter")
    expect(page.locator(".answers")).to_have_text("Europe/Paris")


def test_a_word_that_cannot_be_used_is_named_and_a_typo_is_shown(page):
    ask(page, "Which landlocked countries border Germany?")
    assert answers(page) == []
    expect(page.locator(".tree .unused text")).to_have_text(["landlocked"])
    click(page, ".offer button")
    assert "France" in answers(page)
    expect(page.locator(".left-out")).to_contain_text("“landlocked” was left out")
    ask(page, "What is the capitl of Peru?")
    assert answers(page) == ["Lima"]
    expect(page.locator(".typos")).to_contain_text("“capitl” was read as “capital”")


def test_a_hub_stays_readable(page):
    ask(page, "Which cities are in China?")
    assert len(places(page)) <= 9
    expect(page.locator("[data-panel=caption]")).to_contain_text("% of the weight")


def test_it_says_when_it_does_not_know(page):
    ask(page, "Who is the president of France?")
    expect(page.locator(".verdict")).to_have_attribute("data-status", "unsure")
    expect(page.locator(".facts")).to_contain_text("Paris")
    ask(page, "capital of hungry")
    click(page, "[data-topic=Hungary]")
    assert answers(page) == ["Budapest"]
    ask(page, "")
    expect(page.locator(".message")).to_contain_text("empty")


def test_an_example_shows_a_predicted_edge_repairing_the_answer(page):
    click(page, "[data-workspace=atlas-half]")
    click(page, ".examples .chip:has-text('predicted edge') >> nth=0")
    repaired = answers(page)
    assert "predicted" in {edge["origin"] for edge in edges(page)}
    click(page, "[data-switch=predicted]")
    assert answers(page) != repaired


def test_markup_stays_text(page):
    ask(page, "<img src=x onerror=window.ran=1> ${window.ran=1} {{this}} capital of Peru 🙂")
    assert "<img src=x" in page.input_value("#question")
    page.fill("[data-form=topic] input", "<img src=x onerror=window.ran=1>")
    page.press("[data-form=topic] input", "Enter")
    expect(page.locator(".asking .error")).to_contain_text("<img src=x")
    assert page.locator("#kgqa img").count() == 0
    assert page.evaluate("window.ran") is None
