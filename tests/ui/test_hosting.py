"""`kgqa export-space`: the live Space behind a proxy's path and inside a frame, and the gallery from a folder."""

import http.client
import http.server
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from importlib.metadata import version

import pytest
import yaml
from huggingface_hub import hf_hub_download
from playwright.sync_api import expect

import kgqa
from kgqa.cli.main import main
from kgqa.paths import ENCODER_FILES, ROOT
from kgqa.text.encoder import SMALL, SMALL_REVISION
from kgqa.ui.hosting import space
from tests.zoo import MARKUP

PREFIX = "/apps/kgqa"


@contextmanager
def proxy(address):
    """Serves a page that frames the app, and passes on what lies under PREFIX."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def relay(self):
            status, headers, content = (
                200,
                [("Content-Type", "text/html")],
                f'<iframe src="{PREFIX}/" width=1300 height=900></iframe>'.encode(),
            )
            if self.path.startswith(f"{PREFIX}/"):
                upstream = http.client.HTTPConnection(address.removeprefix("http://"))
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                upstream.request(
                    self.command,
                    self.path.removeprefix(PREFIX),
                    body,
                    {**self.headers, "X-Forwarded-Host": self.headers["Host"]},
                )
                response = upstream.getresponse()
                status, headers, content = response.status, response.getheaders(), response.read()
            self.send_response(status if self.path == "/" or self.path.startswith(PREFIX) else 404)
            for name, value in headers:
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = relay

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def as_a_space(app, folder):
    """With KGQA_SPACE_PYTHON: a new environment from requirements.txt alone, and a user who owns nothing."""
    if not (python := os.environ.get("KGQA_SPACE_PYTHON")):
        return [sys.executable], {}
    subprocess.run([python, "-m", "venv", folder / "env"], check=True)
    subprocess.run([folder / "env/bin/pip", "install", "-qr", app / "requirements.txt"], check=True)
    for file in ENCODER_FILES:  # as preload_from_hub does
        hf_hub_download(SMALL, file, revision=SMALL_REVISION, cache_dir=folder / "hub")
    for path in (folder, *folder.parents[:2]):
        path.chmod(0o755)
    subprocess.run(["chmod", "-R", "a=rX", app, folder / "hub"], check=True)
    variables = [
        f"HF_HUB_CACHE={folder / 'hub'}",
        "HF_HUB_OFFLINE=1",
        f"HOME={app}",
        f"GRADIO_ROOT_PATH={PREFIX}",
        "USER=user",
        "PATH=/usr/bin:/bin",
    ]
    return ["env", "-i", *variables, folder / "env/bin/python"], {"cwd": app} | (
        {} if os.getuid() else {"user": 65534, "group": 65534}
    )


def front_matter(folder):
    return yaml.safe_load((folder / "README.md").read_text(encoding="utf-8").split("---")[1])


def test_the_repository_has_the_front_matter_of_an_exported_space(tmp_path):
    kgqa.export_space(tmp_path)
    own, exported = front_matter(ROOT), front_matter(tmp_path)
    assert exported.pop("sdk_version") == version("gradio") and own["sdk_version"][:2] == version("gradio")[:2]
    assert exported.items() <= own.items() and own["python_version"] == "3.12" and len(own["short_description"]) <= 60


def test_an_exported_space_runs_by_itself_under_a_path_in_a_frame(zoo, tmp_path, capsys, launch, browser, monkeypatch):
    own, out = shutil.copytree(zoo.folder, tmp_path / "own"), tmp_path / "space"
    (own / "private.txt").write_text("not for the public")
    assert main(["export-space", str(out), "--workspace", str(own)]) == 0
    printed = capsys.readouterr().out
    assert all(
        part in printed for part in ("zoo: its whole graph", "CC BY 4.0", f"hf upload USER/kgqa {out} . --type space")
    )
    assert not list(out.rglob("private.txt"))
    shutil.rmtree(own)
    monkeypatch.setenv("GRADIO_ROOT_PATH", PREFIX)
    command, options = as_a_space(out, tmp_path)
    with (
        launch([*command, out / "app.py"], tmp_path, ["GRADIO_ROOT_PATH"], **options) as address,
        proxy(address) as outer,
    ):
        page, failed = browser.new_page(viewport={"width": 1366, "height": 950}), []
        page.on(
            "response",
            lambda response: (
                response.ok or "favicon" in response.url or "manifest" in response.url or failed.append(response.url)
            ),
        )
        page.goto(outer)
        frame = page.frame_locator("iframe")
        expect(frame.locator("nav [data-workspace]")).to_have_text(["zoo", "atlas", "atlas-half"], timeout=90_000)
        frame.locator("nav [data-workspace=atlas]").click()
        expect(frame.locator(".answers")).to_contain_text("US Dollar", timeout=60_000)
        frame.locator("[value=bsem]").click()
        expect(frame.locator(".stages .graph")).to_contain_text("off")
        assert failed == [] and frame.locator("[data-view=own]").count() == 0
        page.close()


def test_a_new_export_removes_the_old_ones_data_and_nothing_else(zoo, tmp_path):
    kgqa.export_space(tmp_path, [zoo.folder])
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(kgqa.KgqaError, match="--force"):
        kgqa.export_space(tmp_path)
    kgqa.export_space(tmp_path, force=True)
    assert (tmp_path / "mine.txt").exists() and not list(tmp_path.rglob("*zoo*"))
    with pytest.raises(kgqa.KgqaError, match="not an exported Space"):
        kgqa.export_space(zoo.folder, force=True)


def test_a_link_in_a_workspace_is_not_followed(zoo, tmp_path):
    own = shutil.copytree(zoo.folder, tmp_path / "own")
    (tmp_path / "secret").write_text("secret")
    (own / "bsem.safetensors").symlink_to(tmp_path / "secret")
    with pytest.raises(kgqa.KgqaError, match="is a link"):
        kgqa.export_space(tmp_path / "space", [own])


def test_the_gallery_is_interactive_without_a_server(zoo, tmp_path, browser, monkeypatch):
    monkeypatch.setattr(space, "exhibits", lambda names, usual=space.exhibits: usual(names)[:1])
    kgqa.export_space(tmp_path, [zoo.folder], static=True, questions=[(f"Where does [{MARKUP}] live?", ())])
    assert front_matter(tmp_path)["sdk"] == "static" and not list(tmp_path.rglob("*.safetensors"))
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator(".answers")).to_have_text("Marsh")
    page.click("[data-switch=graph]")
    expect(page.locator(".stages .graph")).to_contain_text("off")
    page.click("tr[data-candidate] >> nth=2")
    expect(page.locator("tr[data-candidate] >> nth=2").locator("button")).to_have_attribute("aria-pressed", "true")
    page.click("[data-example] >> nth=1")
    expect(page.locator(".answers")).to_contain_text(kgqa.load(zoo.folder).ask(zoo.examples[0]).answers[0])
    assert page.locator("form input:visible:not([readonly]), [type=range]:visible, .error:visible").count() == 0
    assert problems == [] and page.evaluate("window.ran ?? document.querySelector('#injected')") is None
    page.close()
