"""The Your graph tab in Chromium, on one server that is started with --local."""

import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

import kgqa
from tests.zoo import MARKUP

BOOKS = [
    ["Title", "Author", "Genre", "Shelf", "Bought", "Place"],
    ["Emma", "Jane Austen", "romance", "north", "03/04/2021", "Highbury/Box Hill"],
    ["Persuasion", "Jane Austen", "romance", "south", "05/06/2021", "Bath"],
    ["Burmese Days", "George Orwell", "satire", "north", "07/08/2022", "Kyauktada"],
    ["Animal Farm", "George Orwell", "satire", "south", "01/02/2023", "Manor Farm"],
    ["Dracula", "Bram Stoker", "horror", "north", "02/02/2020", MARKUP],
]


@pytest.fixture(scope="module")
def workspaces(tmp_path_factory):
    return tmp_path_factory.mktemp("workspaces")


@pytest.fixture(scope="module")
def local_address(launch, workspaces, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("server")
    folders = {"KGQA_WORKSPACES": workspaces, "KGQA_NOTES": scratch / "notes", "KGQA_DATA": scratch / "data"}
    env = os.environ | {name: str(folder) for name, folder in folders.items()}
    with launch([sys.executable, "-m", "kgqa", "serve", "--local"], folders["KGQA_DATA"], env=env) as address:
        yield address


@pytest.fixture
def tab(browser, local_address):
    page, errors = browser.new_page(), []
    page.set_default_timeout(400_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(local_address)
    page.wait_for_selector("#kgqa[aria-busy=false]")
    page.click("[data-view=upload]")
    yield page
    assert page.evaluate("window.ran ?? document.querySelector('#injected')") is None
    page.close()
    assert errors == []


@pytest.fixture
def books(tmp_path):
    book = Workbook()
    book.active.title = "Books"
    for row in BOOKS:
        book.active.append(row)
    book.save(tmp_path / "books.xlsx")
    return tmp_path / "books.xlsx"


def settle(tab):
    tab.wait_for_selector(".upload[aria-busy=false]")


def upload(tab, files, control="graph"):
    if isinstance(files, dict):
        files = [{"name": name, "mimeType": "", "buffer": text.encode()} for name, text in files.items()]
    tab.set_input_files(f".upload [name={control}]", files)
    settle(tab)


def control(tab, setting, column):
    return tab.get_by_label(f"{setting} of {column}", exact=True)


def test_an_edge_list_and_its_messages_in_the_words_of_the_page(tab):
    upload(tab, {"a & b.csv": "1,2,3,4,5\n6,7,8,9,10\n"})
    tab.fill("[name=columns]", "one")
    tab.press("[name=columns]", "Tab")
    expect(tab.locator(".upload > .error")).to_have_text(re.compile("^The Columns box takes"))
    expect(tab.locator("[data-upload=train]")).to_be_disabled()
    tab.click("[data-files=graph] .chip")
    upload(
        tab, {"a & b.csv": f"head;relation;tail\nEmma;author;Jane Austen\nDracula;set in;{MARKUP}\nCandide;;Voltaire\n"}
    )
    for text in ("2 triples", "a & b.csv, line 4", "relation is missing", MARKUP):
        expect(tab.locator(".preview")).to_contain_text(text)
    assert "kgqa-" not in tab.inner_text(".upload")


def test_corrections_survive_a_reload_and_are_saved_for_the_command_line(tab, books, tmp_path):
    upload(tab, books)
    expect(tab.locator(".remark")).to_contain_text('Select "day first" or "month first" under “Tables and columns”')
    control(tab, "format", "Bought").select_option("day first")
    settle(tab)
    control(tab, "role", "Shelf").select_option("left out")
    settle(tab)
    control(tab, "separator", "Place").select_option("/")
    settle(tab)
    control(tab, "type", "Genre").select_option("text")
    settle(tab)
    control(tab, "label", "Place").fill("set in")
    control(tab, "label", "Place").press("Enter")
    expect(tab.locator(".schema")).to_contain_text("set in")
    expect(control(tab, "label", "Place")).to_be_focused()

    tab.reload()
    tab.wait_for_selector(".column-editor .corrected")
    expect(tab.locator(".schema")).not_to_contain_text("Shelf")
    with tab.expect_download() as download:
        tab.click("text=Save the mapping")
    download.value.save_as(mapping := tmp_path / "mapping.toml")
    assert {fact[1:] for fact in kgqa.inspect(books, mapping=mapping).triples() if fact[0] == "Emma"} == {
        *{("Author", "Jane Austen"), ("Genre", "romance"), ("Bought", "2021-04-03"), ("set in", "Highbury")},
        ("set in", "Box Hill"),
    }

    tab.click("text=Undo all corrections")
    expect(tab.locator(".schema")).to_contain_text("Shelf")
    upload(tab, mapping, "mapping")
    expect(control(tab, "role", "Shelf")).to_have_value("left out")


def test_a_folder_with_a_database_in_it(tab, tmp_path):
    (folder := tmp_path / "shop" / "inner").mkdir(parents=True)
    (folder.parent / "logo.png").write_bytes(b"\x89PNG\0")
    with closing(sqlite3.connect(folder / "shop.sqlite")) as database:
        database.executescript("""
            CREATE TABLE makers (id INTEGER PRIMARY KEY, name); INSERT INTO makers VALUES (1, 'Quill Mill');
            CREATE TABLE products (id INTEGER PRIMARY KEY, name, maker_id REFERENCES makers (id));
            INSERT INTO products VALUES (1, 'Ink', 1), (2, 'Paper', 1);""")
    upload(tab, folder.parent, "folder")
    expect(tab.locator("[data-files=graph]")).to_have_text("shop (2 files) ×")
    expect(tab.locator(".upload [name=name]")).to_have_value("shop")
    expect(tab.locator(".schema .arrow")).to_have_count(1)
    expect(tab.locator(".preview")).to_contain_text("not read: shop/logo.png")


def test_ask_at_once_then_replace_rename_and_delete(tab, books, workspaces):
    def save(button="save"):
        tab.click(f"[data-upload={button}]")
        tab.wait_for_selector("#kgqa[data-tab=ask] nav [data-workspace=shelf][aria-pressed=true]")
        tab.click("[data-view=upload]")
        return set(kgqa.load(workspaces / "shelf").graph.relations)

    upload(tab, books)
    tab.fill(".upload [name=name]", "shelf")
    assert "Shelf" in save()
    control(tab, "role", "Shelf").select_option("left out")
    settle(tab)
    assert "Shelf" not in save()  # it was made from these files a moment ago, so nothing is asked

    shutil.copy(books, workspaces / "shelf")
    for relation in ("editor", "printer"):  # agreeing once does not hold for the next files
        upload(tab, {"more.csv": f"head,relation,tail\nEmma,{relation},Oda Fenn\n"})
        expect(tab.locator("[data-upload=replace]")).to_be_hidden()
        tab.click("[data-upload=save]")
        settle(tab)
        assert relation not in kgqa.load(workspaces / "shelf").graph.relations
        assert relation in save("replace")

    tab.get_by_label("Rename shelf").click()
    tab.fill(".renaming:visible input", "atlas")
    tab.press(".renaming:visible input", "Enter")
    tab.wait_for_selector(".my-workspaces .error:has-text('Another workspace is called atlas')")
    tab.fill(".renaming:visible input", "my shelf")
    tab.press(".renaming:visible input", "Enter")
    tab.wait_for_selector("nav [data-workspace='my shelf']")
    assert not (workspaces / "shelf").exists()

    tab.get_by_label("Delete my shelf").click()
    tab.click("[data-delete]:visible")
    tab.wait_for_selector(".my-workspaces :has-text('Files that kgqa did not write are still in')")
    tab.wait_for_selector("nav [data-workspace='my shelf']", state="detached")
    assert [file.name for file in (workspaces / "my shelf").iterdir()] == ["books.xlsx"]


def test_train_cancel_and_ask(tab, books, workspaces):
    upload(tab, books)
    tab.dblclick("[data-upload=train]")
    tab.wait_for_selector(".running li")
    expect(tab.locator(".upload > .error")).to_be_hidden()
    tab.route("**/call/training", lambda route: route.abort())
    expect(tab.locator(".running .offline")).to_be_visible(timeout=60_000)
    tab.unroute("**/call/training")
    expect(tab.locator(".running .offline")).to_be_hidden(timeout=60_000)
    tab.click("[data-upload=cancel]")
    tab.wait_for_selector(".outcome:has-text('Cancelled')")
    assert not list(workspaces.glob("books*"))

    control(tab, "label", "Place").fill("setting")
    control(tab, "label", "Place").press("Enter")
    settle(tab)
    tab.click("[data-upload=train]")
    tab.wait_for_selector(".running li")
    tab.goto(tab.url.partition("?")[0])  # a reload, with another tab on show
    tab.wait_for_selector("nav [data-workspace=books], .outcome .error", state="attached")
    tab.click("nav [data-workspace=books]", timeout=5_000)
    tab.fill("#question", "What is the setting of Dracula?")
    tab.press("#question", "Enter")
    expect(tab.locator(".answers")).to_have_text(MARKUP, timeout=120_000)

    tab.click("[data-view=upload]")
    tab.click("[data-upload=train]")
    expect(tab.locator("[data-upload=replace]")).to_have_text("replace books")
