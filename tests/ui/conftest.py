import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from kgqa.paths import ROOT


@pytest.fixture(scope="session")
def launch(tmp_path_factory):
    """Starts a server with its KGQA_DATA, on the first free port, and gives its address."""

    @contextmanager
    def launch(command, data, keep=(), **more):
        env = {key: value for key, value in os.environ.items() if not key.startswith("GRADIO_") or key in keep}
        options = {"cwd": tmp_path_factory.mktemp("cwd"), "env": env | {"KGQA_DATA": str(data)}}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options | more) as server:
            try:
                yield next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            finally:
                server.kill()

    return launch


@pytest.fixture(scope="session")
def address(launch, tmp_path_factory):
    """`python app.py`, as a user starts it, without any benchmark's data."""
    with launch([sys.executable, "-u", ROOT / "app.py"], tmp_path_factory.mktemp("no-data")) as address:
        yield address


class ReturningVisitor:
    """A browser whose pages have seen the tour, unless they are opened with `first_visit`."""

    def __init__(self, browser):
        self.first_visit = browser.new_page

    def new_page(self, **options):
        page = self.first_visit(**options)
        page.add_init_script("try { localStorage.setItem('kgqa-tour-seen', 'yes') } catch {}")
        return page


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome") or playwright.chromium.executable_path
        if not Path(path).exists() and not os.environ.get("CI"):
            pytest.skip("needs Chromium on PATH, or `playwright install chromium`")
        yield ReturningVisitor(playwright.chromium.launch(executable_path=path))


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
