import pytest

from kgqa.choice.concept_linker import ConceptLinker
from kgqa.text.words import split

NAMES = ["mouse", "mice", "go to school", "school", "you", "empty", "men's room", "t-shirt", "open door", "door", "eat"]
NAMES += ["at school"]


@pytest.fixture(scope="module")
def linker():
    return ConceptLinker({name: i for i, name in enumerate(NAMES)})


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Do you like MICE?", ["mice", "mouse"]),
        ("She went to school", ["go to school", "school"]),
        ("He ate, opening the doors", ["eat", "open door", "door"]),
        ("It is open. Door!", ["door"]),
        ("a T-shirt in the men’s room", ["t-shirt", "men's room"]),
        ("Is it empty at school", ["school"]),
    ],
)
def test_lemmas_and_long_names_are_linked_and_stop_words_are_not(linker, text, names):
    assert [NAMES[concept.entity] for concept in linker.link(split(text))] == names


def test_a_choice_counts_each_concept_by_the_words_that_it_covers(linker):
    assert [(NAMES[c.entity], c.share) for c in linker.link_choice("open the door")] == [
        ("open door", 1),
        ("door", 0.5),
    ]
    for choice, names in (("Empty", ["empty"]), ("at school", ["at school", "school"])):
        assert [NAMES[concept.entity] for concept in linker.link_choice(choice)] == names
