"""Options are read rightly or refused with a message, whatever a program passes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa import KgqaError
from kgqa.answer.options import Options

QUESTION = "Which countries border Peru?"
GROWS = "\ufdfa"  # NFKC turns it into 18 characters


def test_options_given_as_text_or_none_are_read_rightly(atlas):
    explanation = atlas.ask(QUESTION, top="3", alpha="0.25", graph="false", cut=None, variant=None, omit="which")
    switches = explanation.switches
    assert (len(explanation.candidates), switches.alpha, switches.graph) == (3, 0.25, False)
    assert (switches.cut, switches.variant, switches.omitted) == ((), "full", ("which",))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": "x"}, "alpha must be between 0 and 1, not 'x'"),
        ({"top": 0}, "top must be"),
        ({"top": 10**5000}, "top must be"),
        ({"graph": "perhaps"}, "graph must be"),
        ({"choices": "Lima"}, "choices must be a list of texts"),
        ({"cut": [7]}, r"HEAD\|RELATION\|TAIL"),
        ({"cut": ["Peru|borders|Chile"] * 101}, "at most 100"),
        ({"alpah": 0.5}, "There is no option 'alpah'"),
        ({"topic": GROWS * 100}, "1,800 characters"),
        ({"omit": [GROWS * 100]}, "1,800 characters"),
        ({"choices": ["Lima", GROWS * 100]}, "1,800 characters"),
        ({"add": [f"Peru|borders|{GROWS * 100}"]}, "1,800 characters"),
    ],
)
def test_a_wrong_option_is_named(atlas, options, message):
    with pytest.raises(KgqaError, match=message):
        atlas.ask(QUESTION, **options)


def test_a_question_must_be_text(atlas):
    with pytest.raises(KgqaError, match="must be text, not None"):
        atlas.ask(None)
    with pytest.raises(KgqaError, match=r"Question 2 must be text.*not nan"):
        list(atlas.ask_many([QUESTION, float("nan")]))
    with pytest.raises(KgqaError, match="takes a list of questions"):
        atlas.ask_many(QUESTION)


def test_a_question_is_measured_after_normalising(atlas):
    explanation = atlas.ask("Peru " + GROWS * 975)
    assert (explanation.status, explanation.candidates) == ("no_entity", ())
    assert "17,555 characters" in explanation.message


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.binary(max_size=3)
useful = st.sampled_from(["Peru|borders|Chile", "1|capital", "Peru", "borders", "full", 1, 0.5])
values = st.recursive(scalars | useful, lambda inner: st.lists(inner, max_size=3), max_leaves=5)


@given(st.dictionaries(st.sampled_from(sorted(Options.model_fields)), values, min_size=1, max_size=2))
def test_any_options_give_an_explanation_or_a_message(atlas, options):
    try:
        result = atlas.ask(QUESTION, **options).to_json()
    except KgqaError as error:
        result = str(error)
    assert result
