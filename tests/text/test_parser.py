import pytest

from kgqa import KgqaError
from kgqa.text.parser import Parser, load_parser


@pytest.mark.parametrize(
    "text", ["what currency is used in the countries that border Peru", "Name the countries that border Peru ?"]
)
def test_a_relative_clause_is_read_as_one(text):
    words = tuple(text.split())
    (tree,) = load_parser("shipped").parse([words])
    arcs = {word: (label, words[head]) for word, head, label in zip(words, *tree, strict=True)}
    assert arcs["border"] == ("relcl", "countries")
    assert arcs["Peru"] == ("dobj", "border")


def test_a_missing_pipeline_is_named():
    with pytest.raises(KgqaError, match="'no_such_pipeline' could not be loaded"):
        Parser("no_such_pipeline")
