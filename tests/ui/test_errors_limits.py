"""What the Errors tab keeps for strangers, and its background jobs."""

import base64
import contextvars
import gzip
import sys
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa import KgqaError
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.records import Record
from kgqa.ui.server.calls import current_visitor
from kgqa.ui.tabs import errors_tab
from kgqa.ui.tabs.background_jobs import Jobs, Watcher
from kgqa.ui.tabs.errors_store import BoundedStore
from kgqa.ui.tabs.errors_tab import PUBLIC_LIMITS, ErrorsTab, calls
from kgqa.ui.workspace_registry import WorkspaceRegistry


@pytest.fixture(scope="module")
def registry():
    return WorkspaceRegistry(["atlas"])


def upload(tab, visitor, content, name="q.tsv"):
    context = contextvars.copy_context()
    context.run(current_visitor.set, visitor)
    return context.run(tab.upload, {"name": name, "content": base64.b64encode(content)})["key"]


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.integers(1, 10)), max_size=60))
def test_the_store_stays_within_its_bytes_and_spares_a_modest_visitor(puts):
    store = BoundedStore(50, 20)
    store.put("modest", "kept", 1, "z")
    for key, (visitor, size) in enumerate(puts):
        store.put(key, (visitor, size), size, visitor)
    kept = list(filter(None, map(store.get, range(len(puts)))))
    assert store.num_bytes == 1 + sum(size for _, size in kept) <= 50 and store.get("modest") == "kept"
    assert all(sum(size for holder, size in kept if holder == visitor) <= 20 for visitor in "abcdef")


def test_a_visitor_who_keeps_uploading_loses_only_their_own_files(registry):
    tab, large = ErrorsTab(registry, local=False), (b"capital of Peru\t" + b"x" * 900 + b"\n") * 4_000
    modest = upload(tab, "b", b"capital of Peru\tLima\n")
    first, *_, last = [upload(tab, "a", large) for _ in range(4)]
    assert tab.uploads.get(modest) and tab.uploads.get(last) and not tab.uploads.get(first)
    assert tab.uploads.num_bytes <= PUBLIC_LIMITS.kept_uploads[1]
    with pytest.raises(KgqaError, match="Upload it again"):
        while tab.view({"tab": "t", "upload": first, "start": True}).get("running"):
            pass


def test_a_file_with_too_many_answers_or_that_unpacks_too_far_is_refused(registry):
    tab, answers = ErrorsTab(registry, local=False), "|".join(map(str, range(70_000))).encode()
    with pytest.raises(KgqaError, match="210,000 answers, and the limit is 200,000"):
        upload(tab, "a", (b"capital of Peru\t" + answers + b"\n") * 3)
    with pytest.raises(KgqaError, match="5 MB"):
        upload(tab, "a", gzip.compress(b"capital of Peru\tLima\n" * 300_000), "q.tsv.gz")
    assert tab.uploads.num_bytes == 0


def test_the_first_natural_questions_are_shown_while_the_rest_are_asked(registry, monkeypatch):
    released = threading.Event()

    def run_analysis(workspace, asked, *_):
        assert len(asked.questions) < 300 or released.wait(30)
        return Analysis([Record(q.text, q.answers, (), None, False, None, 0, 1, "", 0, 0, 0) for q in asked.questions])

    monkeypatch.setattr(errors_tab, "run_analysis", run_analysis)
    tab = ErrorsTab(registry, local=False)
    assert not tab.view({"tab": "t", "split": "test"})["running"]
    while "html" not in (view := tab.view({"tab": "t"})):
        time.sleep(0.01)
    assert (view["split"], view["running"]) == ("natural", True) and "all 30 questions" in view["html"]
    released.set()
    while (view := tab.view({"tab": "t"})).get("running"):
        time.sleep(0.01)
    assert "all 300 questions" in view["html"]


def test_only_a_local_visitor_reaches_the_notes(registry):
    assert {call.name for call in calls(registry, local=False) if not call.local_only} == {
        "analysis",
        "upload_questions",
    }


def test_one_visitor_cannot_take_every_place_in_the_queue():
    jobs, released = Jobs(BoundedStore(10**6, 10**6), max_per_visitor=2), threading.Event()

    def work(_):
        released.wait()
        return Analysis([])

    try:
        jobs.watch(Watcher("a", "tab 1"), {1: work, 2: work}, True)
        with pytest.raises(KgqaError, match="already waiting"):
            jobs.watch(Watcher("a", "tab 2"), {3: work}, True)
        assert jobs.watch(Watcher("b", "tab 1"), {3: work}, True)[0]
        assert jobs.watch(Watcher("a", "tab 1"), {4: work}, True)[0]  # in place of its earlier two
    finally:
        released.set()


def test_a_failure_is_told_once_however_the_threads_interleave():
    def fail(_):
        raise ValueError("no")

    jobs, watcher, usual = Jobs(BoundedStore(10**6, 10**6)), Watcher("a", "tab"), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for key in range(300):
            while not (job := jobs.watch(watcher, {key: fail}, True)[0]).error:
                pass
            assert str(job.error) == "no" and jobs.watch(watcher, {key: fail}, False) == [None]
    finally:
        sys.setswitchinterval(usual)
