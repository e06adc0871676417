"""`kgqa export-space`: the live Space behind a proxy's path and inside a frame, and the gallery from a folder."""

import base64
import gzip
import http.client
import http.server
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from importlib.metadata import version
from itertools import pairwise

import pytest
import yaml
from huggingface_hub import hf_hub_download
from huggingface_hub.utils import filter_repo_objects
from playwright.sync_api import expect

import kgqa
from kgqa.answer.reader.sketch_reader import Reader
from kgqa.cli.main import main
from kgqa.paths import ENCODER_FILES, ROOT
from kgqa.text.encoder import SMALL, SMALL_REVISION
from kgqa.ui.hosting import space
from tests.zoo import MARKUP, rows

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
    repository, exported = front_matter(ROOT), front_matter(tmp_path)
    assert exported.pop("sdk_version") == version("gradio") and repository["sdk_version"][:2] == version("gradio")[:2]
    assert (
        exported.items() <= repository.items()
        and repository["python_version"] == "3.12"
        and len(repository["short_description"]) <= 60
    )


def test_an_exported_space_runs_by_itself_under_a_path_in_a_frame(zoo, tmp_path, capsys, launch, browser, monkeypatch):
    workspace, out = shutil.copytree(zoo.folder, tmp_path / "workspace"), tmp_path / "space"
    (workspace / "private.txt").write_text("not for the public")
    assert main(["export-space", str(out), "--workspace", str(workspace)]) == 0
    printed = capsys.readouterr().out
    assert all(
        part in printed for part in ("zoo: its whole graph", "CC BY 4.0", f"hf upload USER/kgqa {out} . --type space")
    )
    assert not list(out.rglob("private.txt"))
    shutil.rmtree(workspace)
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
        assert failed == [] and frame.locator("[data-view=upload]").count() == 0
        page.close()


def test_an_export_holds_the_reader(tmp_path):
    kgqa.export_space(tmp_path)
    assert Reader(tmp_path / "checkpoints/reader").manifest == Reader.shipped().manifest


def test_a_new_export_removes_the_old_ones_data_and_nothing_else(old_workspace, tmp_path, capsys):
    kgqa.export_space(out := tmp_path / "space", [old_workspace])
    exported = {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()}
    assert any("entities" in name for name in exported if name.startswith("checkpoints/1-"))
    mine = ["private.csv", "kgqa/notes [1].py", "checkpoints/old/data.csv", "more/README.md"]
    for name in (*mine, "kgqa/__pycache__/paths.pyc"):
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).write_text("mine")
    (out / "empty").mkdir()
    with pytest.raises(kgqa.KgqaError, match="--force"):
        kgqa.export_space(out)
    assert main(["export-space", str(out), "--force"]) == 0
    printed = capsys.readouterr().out
    assert all((out / name).read_text() == "mine" and f"- {name}" in printed for name in mine)
    assert (out / "empty").is_dir() and len(list(out.glob("checkpoints/[0-9]*"))) == 2 and "--space-sdk" in printed

    words = shlex.split(next(line for line in printed.splitlines() if "hf upload" in line))
    include, exclude, delete = (
        [value for option, value in pairwise(words) if option == name]
        for name in ("--include", "--exclude", "--delete")
    )
    files = [path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()]
    uploaded = set(filter_repo_objects(files, allow_patterns=include, ignore_patterns=exclude))
    assert set(files) - uploaded == {*mine, "kgqa/__pycache__/paths.pyc", ".kgqa-space"}
    assert set(filter_repo_objects(exported - uploaded, ignore_patterns=delete)) == {".kgqa-space"}
    assert any("private.csv" in line for line in kgqa.export_space(out, force=True))


def test_an_export_overwrites_no_file_that_is_the_users(old_workspace, tmp_path):
    with pytest.raises(kgqa.KgqaError, match="not an exported Space"):
        kgqa.export_space(old_workspace, force=True)
    kgqa.export_space(out := tmp_path / "space")
    (out / "README.md").write_text("mine")
    with pytest.raises(kgqa.KgqaError, match="has changed since"):
        kgqa.export_space(out, force=True)
    listed = [line.split("  ")[1] for line in (out / ".kgqa-space").read_text().splitlines()]
    (out / ".kgqa-space").write_text("\n".join(set(listed) - {"README.md"}))  # 0.4.0 listed no checksums.
    with pytest.raises(kgqa.KgqaError, match="did not write it"):
        kgqa.export_space(out, force=True)
    (out / "README.md").rename(out / "mine.md")
    assert kgqa.export_space(out, force=True)[-1].startswith("mine.md") and (out / "mine.md").read_text() == "mine"


def test_a_link_in_a_workspace_is_not_followed(old_workspace, tmp_path):
    (old_workspace / "full.safetensors").rename(tmp_path / "secret")
    (old_workspace / "full.safetensors").symlink_to(tmp_path / "secret")
    with pytest.raises(kgqa.KgqaError, match="is a link"):
        kgqa.export_space(tmp_path / "space", [old_workspace])


@pytest.fixture
def without_atlas(monkeypatch):
    monkeypatch.setattr(space, "exported_workspaces", lambda names, usual=space.exported_workspaces: usual(names)[:1])


def test_a_gallery_holds_only_what_its_questions_ask_for(zoo, tmp_path, without_atlas):
    questions = [("Where does Kissa live?", ()), ("Who is the oldest friend of Lumba?", ())]
    kgqa.export_space(tmp_path, [zoo.folder], static=True, questions=questions)
    texts = [(tmp_path / name).read_text(encoding="utf-8") for name in ("page.js", "index.html", "README.md")]
    for path in tmp_path.glob("views/*.js"):
        texts.append(gzip.decompress(base64.b64decode(path.read_text().split('"')[-2])).decode())
    names = {name for head, _, tail in rows() for name in (head, tail) if not name.isdigit()}
    home = next(tail for head, relation, tail in rows() if (head, relation) == ("Kissa", "lives_in"))
    assert {name for name in names if any(name in text for text in texts)} == {"Kissa", "Lumba", home}
    assert "withheld 1" in "".join(texts) and not re.search("fed_by|injected", texts[0])


def test_the_gallery_is_interactive_without_a_server(zoo, tmp_path, browser, without_atlas):
    questions = [(f"Where does [{MARKUP}] live?", ()), (zoo.examples[0], ())]
    kgqa.export_space(tmp_path, [zoo.folder], static=True, questions=questions)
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
