import json
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest


def post(address, body):
    try:
        with urlopen(f"{address}/api/ask", body if isinstance(body, bytes) else json.dumps(body).encode()) as response:
            return response.status, json.load(response)
    except HTTPError as error:
        return error.code, json.load(error)


def test_it_listens_on_loopback_with_analytics_off(address):
    assert address.startswith("http://127.0.0.1:")
    with urlopen(f"{address}/config") as response:
        assert json.load(response)["analytics_enabled"] is False


def test_http_gives_the_python_explanation(address, half):
    options = {"variant": "no-gcn", "alpha": 0.2, "learned": True}
    status, body = post(address, {"question": "Which countries border Germany?", "workspace": "atlas-half", **options})
    expected = half.ask("Which countries border Germany?", **options).to_json()

    def rounded(text):
        return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=1e-3))

    assert (status, body) == (200, rounded(expected))


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"not json", 400, "Invalid JSON"),
        ({}, 400, "question: Field required"),
        ({"question": "Peru", "alfa": 1}, 400, "alfa"),
        ({"question": "Peru", "alpha": 7}, 400, "between 0 and 1"),
        ({"question": "Peru", "workspace": "checkpoints/atlas"}, 400, "no workspace"),
        ({"question": "Heat", "workspace": "metaqa"}, 503, "kgqa data fetch metaqa"),
        ({"question": "a" * 100_001}, 413, "larger than"),
    ],
)
def test_a_bad_request_is_explained(address, body, status, message):
    code, reply = post(address, body)
    assert code == status
    assert message in reply["error"]
