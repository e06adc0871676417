"""Steps that the browser tests share. Each one that changes the page waits until the page has caught up."""

from pathlib import Path

NETWORK = "document.querySelector('#network').network"


def settle(page):
    page.wait_for_selector("#kgqa[aria-busy=false]")


def ask(page, question):
    page.fill("#question", question)
    page.press("#question", "Enter")
    settle(page)


def click(page, selector):
    page.click(selector)
    settle(page)


def answers(page):
    return page.locator(".answers button").all_inner_texts()


def places(page):
    return page.evaluate(f"{NETWORK}.getPositions()")


def edges(page):
    return page.evaluate(f"{NETWORK}.body.data.edges.get()")


def edge_position(page, start, end):
    """Return a point on the edge between two nodes, relative to the subgraph's corner."""
    return page.evaluate(
        f"""([start, end]) => {{
          const edge = Object.values({NETWORK}.body.edges).find((edge) => edge.fromId === start && edge.toId === end);
          return {NETWORK}.canvasToDOM(edge.edgeType.getPoint(0.5));
        }}""",
        [start, end],
    )


def wait_for_word_effects(page):
    """The tree is drawn a second time once its words are measured, so a click before that can get lost."""
    if page.evaluate("(button => (button?.click(), button))(document.querySelector('[data-action=measure]'))"):
        page.wait_for_selector("[data-action=measure]", state="detached")


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return Path(download.value.path()).read_text(encoding="utf-8")
