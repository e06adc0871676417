"""What the page keeps and what it forgets as a visitor moves through questions, tabs and workspaces, in Chromium."""

from playwright.sync_api import expect

from tests.ui.browsing import answers, ask, click, settle, wait_for_word_effects

SWITCHES = "[...document.querySelectorAll('[data-switch]')].map((input) => [input.checked, input.value])"


def force(page, relation):
    page.fill("[name=relation]", relation)
    click(page, "text=Force it")


def test_no_example_changes_a_setting(page):
    for flipped in (False, True):
        settings = page.evaluate(SWITCHES)
        for number in range(page.locator("[data-example]").count()):
            click(page, f"[data-example] >> nth={number}")
            assert page.evaluate(SWITCHES) == settings
            assert flipped or page.locator(".more").count() == 0
        click(page, "[data-switch=backward]")


def test_omitted_words_and_forced_relations_stay_with_their_question(page):
    wait_for_word_effects(page)
    click(page, "[data-omit=used]")
    force(page, "borders")
    expect(page.locator(".left-out")).to_contain_text("“used” was left out")
    expect(page.locator(".caveat.forced")).to_contain_text("borders")
    click(page, "[data-action=pin]")
    ask(page, "Which currency is used in Chile?")
    assert answers(page) == ["Chilean Peso"]
    expect(page.locator(".edit, .caveat, .sides")).to_have_count(0)


def test_the_errors_tab_is_not_sent_a_forced_relation(page):
    force(page, "currency")
    with page.expect_request(lambda sent: '"switches"' in (sent.post_data or "")) as request:
        page.click("[data-view=errors]")
    assert not request.value.post_data_json["switches"].get("force")
    expect(page.locator(".edit")).to_be_hidden()


def test_a_double_click_undoes_one_edit(page):
    page.click("aside summary")
    for country in ("Chile", "Brazil", "Bolivia"):
        page.fill("[name=edge]", f"Peru|borders|{country}")
        click(page, "button[value=cut]")
    page.hover("[data-undo] >> nth=0")
    for count in (1, 2):  # the page has redrawn by the second click, and another Undo is under the pointer
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)
    expect(page.locator(".edit")).to_contain_text(["Brazil", "Bolivia"])


def test_a_failed_question_dims_the_old_answer_and_is_asked_again_with_the_next_change(page):
    page.route("**/call/view", lambda route: route.abort(), times=1)
    ask(page, "What is the capital of Chile?")
    expect(page.locator(".asking .error")).to_be_visible()
    expect(page.locator(".card.answer")).to_have_css("opacity", "0.3")
    click(page, "[data-switch=backward]")
    assert answers(page) == ["Santiago"]
    expect(page.locator(".card.answer")).to_have_css("opacity", "1")


def test_a_probes_error_shows_beside_its_form(page):
    page.fill("[data-form=why] input", "Zzyzzxqq")
    click(page, "[data-form=why] button >> nth=0")
    expect(page.locator(".probing .error")).to_be_in_viewport()
    expect(page.locator(".probing .error")).to_contain_text("Zzyzzxqq")


def test_a_typed_question_follows_to_another_workspace_and_an_example_does_not(page):
    page.fill("#question", "What is the capital of Chile?")
    click(page, "nav [data-workspace=atlas-half]")
    expect(page.locator("#question")).to_have_value("What is the capital of Chile?")
    expect(page.locator(".topic-line b")).to_have_text("Chile")
    click(page, "[data-example] >> nth=-1")
    click(page, "nav [data-workspace=atlas]")
    expect(page.locator("[data-example]").first).to_have_attribute("aria-pressed", "true")


def test_back_and_forward_go_through_questions_and_tabs(page):
    first = answers(page)
    ask(page, "What is the capital of Chile?")
    click(page, "[data-switch=backward]")
    page.click("[data-view=errors]")
    page.go_back()
    expect(page.locator(".answers")).to_be_visible()
    expect(page.locator(".answers")).to_have_text("Santiago")
    settle(page)
    expect(page.locator("[data-switch=backward]")).not_to_be_checked()
    page.go_back()
    expect(page.locator(".answers button")).to_have_text(first)
    expect(page.locator("[data-switch=backward]")).to_be_checked()
    page.go_forward()
    expect(page.locator("#question")).to_have_value("What is the capital of Chile?")
    expect(page.locator(".answers")).to_have_text("Santiago")


def test_a_reload_keeps_the_tab_and_the_theme(page):
    light = page.evaluate("getComputedStyle(document.querySelector('aside .card')).backgroundColor")
    page.click("[data-action=theme]")
    page.click("[data-view=errors]")
    page.reload()
    settle(page)
    expect(page.locator(".errors-tab")).to_be_visible()
    expect(page.locator("aside .card").first).not_to_have_css("background-color", light)


def test_a_baseline_can_be_unpinned(page):
    click(page, "[value=no-gcn]")
    click(page, "[data-action=pin]")
    expect(page.locator(".pinned")).to_contain_text("Baseline: no-gcn")
    click(page, "[data-action=unpin]")
    expect(page.locator(".moved")).to_contain_text("Against the full model")
    expect(page.locator("[data-action=unpin]")).to_be_hidden()


def test_it_works_by_keyboard_alone(page):
    expect(page.locator("#question")).to_be_focused()
    page.keyboard.type("What time zone is Hyderabad in?\n")
    settle(page)
    page.press("[data-topic='Hyderabad, Pakistan']", "Enter")
    settle(page)
    expect(page.locator(".topic-line :focus")).to_have_count(1)
    wait_for_word_effects(page)
    page.press("[data-omit=is]", "Space")
    expect(page.locator(".left-out")).to_contain_text("“is”")
    expect(page.locator(".tree .word:focus")).to_have_count(1)

    page.focus("[data-view=ask]")
    for key in ("Tab", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("nav [data-workspace=atlas-half]")).to_be_focused()
    for key in ("Tab", "Tab", "Tab"):  # past the tour and the theme
        page.keyboard.press(key)
    expect(page.locator("#question")).to_be_focused()
