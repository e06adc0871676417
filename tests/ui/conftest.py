import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from kgqa.paths import ROOT


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    """`python app.py`, as a user starts it, on the first free port."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("GRADIO_")}
    env["KGQA_DATA"] = str(tmp_path_factory.mktemp("no-data"))
    command = [sys.executable, "-u", ROOT / "app.py"]
    with subprocess.Popen(
        command, cwd=tmp_path_factory.mktemp("cwd"), env=env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            server.kill()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome") or playwright.chromium.executable_path
        if not Path(path).exists() and not os.environ.get("CI"):
            pytest.skip("needs Chromium on PATH, or `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, address):
    """The opened page. Every test also checks that it threw no error and called no other host."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda sent: sent.url.startswith((address, "data:", "blob:")) or problems.append(sent.url))
    page.goto(address)
    page.wait_for_selector("#kgqa[aria-busy=false]")
    yield page
    page.close()
    assert problems == []
