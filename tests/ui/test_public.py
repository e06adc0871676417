"""What a stranger can and cannot do."""

import http.client
import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from kgqa.paths import ROOT
from kgqa.ui.server.backend import Backend
from tests.zoo import MARKUP, RELATION


def send(address, path, body=None, method="POST", **headers):
    connection = http.client.HTTPConnection(address.removeprefix("http://"))
    connection.request(method, path, None if body is None else json.dumps(body), headers)
    response = connection.getresponse()
    return response.status, json.load(response)


@pytest.mark.parametrize(
    ("method", "path"),
    [
        *(("POST", f"/kgqa/call/{name}") for name in ("train", "preview", "training", "fetch_data", "save_note")),
        ("PUT", "/kgqa/upload?name=g.csv"),
        ("POST", "/gradio_api/upload"),
        ("POST", "/gradio_api/queue/join"),
        ("GET", f"/gradio_api/file={ROOT}/app.py"),
        ("GET", "/gradio_api/queue/data?session_hash=a"),
        ("GET", "/gradio_api/heartbeat/a"),
        ("GET", "/static/ffmpeg/ffmpeg-core.wasm"),
        ("GET", "/static/../routes.py"),
        ("GET", "/assets/%2e%2e/index.html"),
    ],
)
def test_training_downloads_notes_and_files_are_out_of_reach(address, method, path):
    assert send(address, path, {}, method)[0] == 404


def test_a_batch_is_answered_in_order_up_to_its_limit(address):
    status, found = send(address, "/api/ask", {"questions": ["capital of Peru", "capital of Kenya"], "top": 1})
    assert (status, [explanation["answers"] for explanation in found]) == (200, [["Lima"], ["Nairobi"]])
    assert send(address, "/api/ask", {"questions": ["Peru"] * 201}) == (
        413,
        {"error": "A batch for atlas holds at most 200 questions."},
    )


def test_visitors_at_once_get_what_they_would_get_alone_and_a_toggle_is_small(address):
    states = [
        {"question": f"Which countries border {country}?", "variant": variant, "cut": cut}
        for country in ("Peru", "Chile")
        for variant in ("full", "bsem", "no-gcn")
        for cut in ([], ["Peru|borders|Chile"])
    ]
    with ThreadPoolExecutor(24) as pool:
        together = list(pool.map(lambda state: send(address, "/kgqa/call/view", state), states * 4))
    alone = [send(address, "/kgqa/call/view", state) for state in states]
    assert together == alone * 4 and alone[0] != alone[1]
    assert all(status == 200 and "html" in view and len(json.dumps(view)) < 50_000 for status, view in alone)


def test_an_error_names_no_folder_of_the_server(zoo, tmp_path):
    folder = shutil.copytree(zoo.folder, tmp_path / "secret place" / "zoo")
    (folder / "full.safetensors").unlink()
    public, local = (
        backend.call(backend.calls["view"], {"question": "Where does Kissa live?"})["error"]
        for backend in (Backend([folder], local=False), Backend([folder], local=True))
    )
    assert "full.safetensors is damaged" in public and "secret" not in public and str(tmp_path) not in public
    assert "secret place" in local


@pytest.fixture(scope="module")
def guarded(launch, zoo, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGQA_PASSWORD", "öffne dich")
        patch.setenv("KGQA_NOTES", str(tmp_path_factory.mktemp("notes") / "notes"))
        with launch(
            [sys.executable, "-m", "kgqa", "serve", "--local", "--workspace", zoo.folder], zoo.folder
        ) as address:
            yield address


def test_the_password_and_the_local_pages_own_origin_are_required(guarded):
    body, right = {"question": "Where does Kissa live?"}, {"X-Password": "öffne dich".encode()}
    assert [send(guarded, "/api/ask", body, **headers)[0] for headers in ({}, {"X-Password": "no"}, right)] == [
        401,
        401,
        200,
    ]
    assert send(guarded, "/kgqa/call/workspaces", {})[0] == send(guarded, "/kgqa/upload", {}, "PUT")[0] == 401
    for foreign in ({"Origin": "http://site.example"}, {"Host": "site.example"}, {"X-Forwarded-For": "192.0.2.1"}):
        assert send(guarded, "/api/ask", body, **right | foreign)[0] == 403


def test_markup_stays_text_in_every_view_and_export(browser, guarded, tmp_path):
    def is_clean(page):
        return page.evaluate("window.ran ?? document.querySelector('#injected, img[src=x]')") is None

    def settle():
        page.wait_for_selector("#kgqa[aria-busy=false]")

    page = browser.new_page()
    page.goto(guarded)
    for password in ("wrong", "öffne dich"):
        page.fill("[name=password]", password)
        page.press("[name=password]", "Enter")
        if password == "wrong":
            expect(page.locator(".password .error")).to_have_text("That is not the password.")
    settle()
    page.fill("#question", f"Who is Bomba fed by? {MARKUP}")
    page.press("#question", "Enter")
    page.fill("[data-form=force] [name=relation]", RELATION)
    page.click("[data-form=force] button")
    page.fill("[data-form=why] input", MARKUP)
    page.click("[data-form=why] button")
    page.fill("[name=tags]", MARKUP)
    page.fill("textarea", MARKUP)
    page.click("[data-form=note] button")
    settle()
    assert MARKUP in page.inner_text(".scores") + page.inner_text(".probing") and is_clean(page)
    box = page.locator("#network").bounding_box()
    for x in range(20, int(box["width"]), 40):  # over the nodes and edges, for their tooltips
        page.mouse.move(box["x"] + x, box["y"] + box["height"] / 2)
        page.wait_for_timeout(140)
    downloads = [f"[data-export={form}]" for form in ("html", "svg")]
    for number, button in enumerate([*downloads, "[data-download=report]"]):
        if button not in downloads:
            page.click("[data-view=errors]")
            rows = f"Who is Bomba fed by? {MARKUP}\t{MARKUP}|Kissa\n{MARKUP}\tLynx".encode()
            page.set_input_files(".errors-tab [type=file]", {"name": f"{MARKUP}.tsv", "mimeType": "", "buffer": rows})
            page.select_option("[data-select=show]", '"all"')
            expect(page.locator(".analysis")).to_contain_text(MARKUP)
        with page.expect_download() as download:
            page.click(button)
        download.value.save_as(path := tmp_path / f"{number}-{download.value.suggested_filename}")
        (opened := browser.new_page()).goto(path.as_uri())
        assert is_clean(opened) and is_clean(page) and opened.locator("parsererror").count() == 0
        opened.close()
    page.close()
