"""Reading files of another system's answers."""

import json

import pytest

from kgqa import KgqaError
from kgqa.formats.prediction_files import as_predictions, read_predictions
from kgqa.formats.question_files import read_questions

EDGES = (("Peru", "borders", "Chile"), ("Chile", "capital", "Santiago"))


def row(**fields):
    return as_predictions("p", [{"question": "q", "answers": ["a"], "prediction": []} | fields]).rows[0]


@pytest.mark.parametrize(
    "content",
    [
        '{"question": "q", "answers": ["a"], "prediction": ["b", "c"], "confidence": 0.5}',
        '[{"Query": "q", "ground_truth": "a", "answer": "b|c", "probability": [0.5, 0.1]}]',
        '{"question": "q", "label": "a", "predictions": [["b", 9.1], ["c", 2]], "confidence": "0.5"}',
        '{"question": "q", "answer": "a", "output": {"c": 0.1, "b": 0.5}, "confidence": 0.5}',
        "Question;Gold;Predicted answer;Confidence\nq;a;b|c;0,5\n",
        "question,answers,pred 2,pred 1,conf\nq,a,c,b,50%\n",
        "question\tanswers\tprediction\tconfidence\nq\t['a']\t[('b', 0.5), ('c', 0.1)]\t.5\n",
    ],
)
def test_the_usual_ways_to_write_a_row_read_alike(content):
    (found,) = read_predictions("p", content.encode()).rows
    assert (found.question.answers, found.names, found.confidence, found.question.columns) == (
        ("a",),
        ("b", "c"),
        0.5,
        (),
    )


@pytest.mark.parametrize(
    "paths",
    [
        EDGES,
        [[list(edge) for edge in EDGES]],
        json.dumps([EDGES]),
        ["Peru", "borders", "Chile", "capital", "Santiago"],
        ["Peru -> borders -> Chile -> capital -> Santiago"],
        "Peru|borders|Chile; Chile → capital → Santiago",
        [{"edges": [dict(zip(("head", "relation", "tail"), edge, strict=True)) for edge in EDGES]}],
    ],
)
def test_the_usual_ways_to_write_paths_read_alike(paths):
    assert row(paths=paths).cited == EDGES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no predictions"),
        ("question,answers,guess\nq,a,b\n", "no column named prediction.*question, answers, guess"),
        ("question,answers,prediction,confidence\nq,a,b,87\n", "line 2: the confidence must be .* and is 87"),
        ("question,answers,prediction,paths\nq,a,b,Peru -> Lima\n", "line 2: 'Peru -> Lima' is not a path"),
        ('{"question":"q","answers":[],"prediction":[]}\n{"question":"q","answers":[]}', 'line 2: .* "prediction"'),
        ('{"question":"q","answers":[],"prediction":[]}\n{"question":"q","prediction":[]}', 'line 2: .* "answers"'),
    ],
)
def test_a_fault_is_told_with_its_line(content, message):
    with pytest.raises(KgqaError, match=message):
        read_predictions("p.csv", content.encode())


def test_further_columns_are_kept_as_text_and_a_list_gives_each_item():
    fields = {"Level": 2.0, "tags": ["x", "y"], "seen": False, "note": None, "rows": [["a"]], "context": "w" * 500}
    columns = (("level", "2"), ("tags", "x"), ("tags", "y"), ("seen", "false"))
    (question,) = read_questions("q.jsonl", json.dumps({"question": "q", "answers": [], "hops": 1} | fields).encode())
    assert question.columns == row(**fields).question.columns == columns
