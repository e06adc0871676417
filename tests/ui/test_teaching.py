"""Teaching over HTTP, on a bare file that is served as `kgqa serve --graph` does. The walk-through tests the page."""

import pytest
from starlette.testclient import TestClient

import kgqa
from kgqa.ui.server.api import create_api
from kgqa.ui.server.backend import Backend
from tests.answer.test_teaching import DRONES, QUESTION
from tests.zoo import MARKUP


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "drones.csv").write_text(DRONES)
    return path


@pytest.fixture
def client(file, tmp_path):
    kgqa.from_graph(file).save(tmp_path / "served", temporary=True)
    with TestClient(create_api(Backend([tmp_path / "served"], local=True))) as client:
        yield client


def test_the_server_and_another_process_see_each_others_corrections(client, file):
    lesson, workspace = {"words": "big bird", "means": "Merlin"}, kgqa.from_graph(file)
    assert client.post("/api/teach", json=lesson | {"preview": True}).json()["learned"] == ["“big bird” means Merlin"]
    assert not workspace.corrections
    assert client.post("/api/teach", json=lesson).json()["number"] == 1
    assert workspace.teach(QUESTION, answers=997).number == 2
    assert client.post("/api/ask", json={"question": QUESTION}).json()["corrections"] == [2]
    assert [each["number"] for each in client.get("/api/corrections").json()] == [1, 2]
    assert [client.post("/api/forget", json={"number": number}).status_code for number in (1, 2, 9)] == [200, 200, 400]
    assert not workspace.corrections


def test_markup_in_a_correction_stays_text(client):
    lesson = {"question": f"{MARKUP[:34]} of Heron", "sketch": 'drone(self contains "<b>")'}
    replies = [
        client.post(f"/kgqa/call/teach_{name}", json={"lesson": lesson, **lesson}).json()
        for name in ("preview", "edit", "save", "start")
    ]
    html = "".join(part for reply in replies for part in reply.get("html", {}).values())
    assert not any("error" in reply for reply in replies)
    assert (html.count("&lt;img"), "<img" in html, "&lt;b&gt;" in html, "“<b>" in html) == (1, False, True, False)
