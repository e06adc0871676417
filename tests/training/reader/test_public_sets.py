"""The converters of GrailQA, Overnight and Schema2QA, on invented lines in their formats."""

import json

import pytest

from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.notation import parse_sketch
from kgqa.training.reader.public import grailqa, overnight, schema2qa

RELATIONS = """sea.boat sea.boat.harbour sea.harbour
sea.boat sea.boat.length type.float
sea.boat sea.boat.launched type.datetime
sea.harbour sea.harbour.boats sea.boat
"""
BOOKS = "@org.schema.Book . Book ( )"
RECIPES = "( call SW.getProperty ( call SW.singleton en.recipe ) ( string ! type ) )"
WITH_LEEK = f"( call SW.filter {RECIPES} ( string requires ) ( string = ) en.ingredient.leek )"
FEW = f"( call SW.countComparative {RECIPES} ( string requires ) ( string <= ) ( number 4 ) )"


def assert_converted(domains, sketch):
    examples = [(example.sketch, domain.catalog) for domain in domains for example in domain.examples]
    assert len(examples) == bool(sketch)
    assert all(found == canonical(parse_sketch(sketch, catalog)) for found, catalog in examples)


def node(nid, node_type, name, kind, function="none"):
    fields = {"nid": nid, "node_type": node_type, "id": kind if node_type == "class" else name, "class": kind}
    return fields | {"friendly_name": name, "question_node": int(nid == 0), "function": function}


@pytest.mark.parametrize(
    ("question", "function", "sketch"),
    [
        ("which harbours have a boat over 12.5?", ">", "harbour(~harbour(length > 12.5))"),
        ("where is the longest boat moored?", "argmax", "boat show harbour sort length desc top 1"),
        ("which harbours have a boat of at least 12.5?", ">", None),
        ("where is the shortest boat moored?", "argmax", None),
    ],
)
def test_grailqa(tmp_path, question, function, sketch):
    nodes = [
        node(0, "class", "Harbour", "sea.harbour"),
        node(1, "class", "Boat", "sea.boat"),
        node(2, "literal", "12.5^^float", "type.float", function),
    ]
    edges = [
        {"start": 1, "end": 0, "relation": "sea.boat.harbour", "friendly_name": "Harbour"},
        {"start": 1, "end": 2, "relation": "sea.boat.length", "friendly_name": "Length"},
    ]
    (tmp_path / "relations.txt").write_text(RELATIONS)
    (tmp_path / "questions.jsonl").write_text(
        json.dumps({"id": "1", "question": question, "nodes": nodes, "edges": edges})
    )
    domains = grailqa.domains(tmp_path)
    assert_converted(domains, sketch)
    for domain in domains:
        assert {field.label for field in domain.catalog.fields} == {"length", "launched"}
        assert [link.label for link in domain.catalog.links] == ["harbour"]


@pytest.mark.parametrize(
    ("question", "form", "sketch"),
    [
        ("dishes made with leek", WITH_LEEK, 'recipe(requires = "leek")'),
        ("dishes of four ingredients or fewer", FEW, "recipe(count(requires) <= 4)"),
        ("dishes made with vegetables", WITH_LEEK, None),
        ("dishes without leek", WITH_LEEK, None),
        ("dishes of fewer than four ingredients", FEW, None),
    ],
)
def test_overnight(tmp_path, question, form, sketch):
    (tmp_path / "recipes_lexicon.txt").write_text("leek :- NP : en.ingredient.leek\n")
    (tmp_path / "recipes_train.tsv").write_text(f"{question}\t( call SW.listValue {form} )\n")
    assert_converted(overnight.domains(tmp_path), sketch)


@pytest.mark.parametrize(
    ("question", "code", "sketch"),
    [
        ("books over 320 pages", f"{BOOKS} filter numberOfPages >= 320", "book(number_of_pages > 320)"),
        ("books of 320 pages or more", f"{BOOKS} filter numberOfPages >= 320", "book(number_of_pages >= 320)"),
        (
            "who wrote otter 's end ?",
            f'[ author ] of {BOOKS} filter id =~ " otter \'s end "',
            'book("otter\'s end") show author',
        ),
        ("the 3 shortest books", f"sort ( numberOfPages asc of {BOOKS} ) [ 1 : 3 ]", "book sort number_of_pages top 3"),
        ("is there an abridged book ?", f"{BOOKS} filter abridged == true", "book(abridged) yesno"),
        ("long books", f"{BOOKS} filter numberOfPages >= 320", None),
    ],
)
def test_schema2qa(tmp_path, question, code, sketch):
    (tmp_path / "books-free.tsv").write_text(f"1\t{question}\t{code} ;\n")
    (tmp_path / "books-paraphrased.tsv").write_text("")
    assert_converted(schema2qa.domains(tmp_path), sketch)


def test_a_placeholder_takes_a_constant_of_the_free_questions(tmp_path):
    code = f"[ isbn ] of {BOOKS} filter id =~"
    (tmp_path / "books-free.tsv").write_text(f'1\tisbn of mudlark\t{code} " mudlark " ;\n')
    (tmp_path / "books-paraphrased.tsv").write_text(f"2\tQUOTED_STRING_0 's isbn ?\t{code} QUOTED_STRING_0 ;\n")
    free, paraphrased = schema2qa.domains(tmp_path)[0].examples
    assert (paraphrased.question, paraphrased.sketch) == ("mudlark's isbn?", free.sketch)
