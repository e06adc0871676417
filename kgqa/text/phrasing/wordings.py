"""Templates that put one sense of a relation into phrases."""

from collections.abc import Callable, Iterator

from kgqa.text.phrasing.labels import PREPOSITIONS, Sense, inflect

_BE, _WHICH = "[<is/are>|<was/were>|is|was]", "[what|which] {kind}"

# Each function below yields (directions, form, template). There is one direction for each step of the phrase: > goes
# from the sense's head to its tail, and < goes back. The arguments `tail` and `head` are the question words that ask
# for those ends: "who", "where", "when", or an empty string. A template that is yielded twice is drawn twice as often.
Wordings = Iterator[tuple[str, str, str]]


def _noun_wordings(text: str, tail: str, head: str) -> Wordings:
    """Yield the templates for a noun, such as "the capital of X"."""
    singular, plural = text, inflect(text, "NNS")
    noun, either = f"<{singular}/{plural}>", f"[{singular}|{plural}]"
    which, be, role = f"[what|which] {noun}", "[is|are|was|were]", f"[the|a] {singular} [of|for|in|on]"
    yield from [(">", "noun", noun)] * 4
    yield ">", "ask", f"{tail or 'what'} {_BE} [the {noun} [of|of|for|in|on] {{x}}|{{x}} 's {noun}]"
    yield (
        ">",
        "ask",
        f"[{which} {be} {{x}} [in|of|from|]|{{x}} {be} [in|of|from|] {which}]",
    )
    yield ">", "clause", f"{_BE} [the|a|listed as|] {noun} [of|for|in|on] {{x}}"
    yield ">", "thing", f"[the|] {noun} of {{x}}"
    yield "<", "owner", singular
    yield (
        "<",
        "ask",
        f"[{head or 'what'} [is|was] {{x}} {role}|{{x}} [is|was] {role} {_WHICH}]",
    )
    yield "<", "clause", f"<has/have> [{{x}} as [a|the|] {singular}|[the|] {singular} {{x}}|{singular} [in|of] {{x}}]"
    yield "<", "modifier", f"[with|of|by|for|from|in] [the {singular} {{x}}|{singular} {{x}}|the {{x}} {singular}]"
    yield "><", "sharer", either
    yield (
        "><",
        "clause",
        f"[<has/have>|<shares/share>] [the same {either} [as|with|of]|{either} with|a {singular} with] {{x}}",
    )
    yield "><", "modifier", f"whose {noun} [<is/are>|<is/are> also] [the|] {noun} [of|in] {{x}}"
    if tail == "who":
        yield "<>", "noun", f"[co -|co|fellow] {noun}"


def _verb_wordings(text: str, tail: str, head: str) -> Wordings:
    """Yield the templates for a verb, such as "who directed X"."""
    base, does, did, done, doing = (inflect(text, tag) for tag in ("VB", "VBZ", "VBD", "VBN", "VBG"))
    who = head or "what"
    finite, do = f"[<{does}/{base}>|{did}|{did}|<has/have> {done}]", "[does|did|did|do]"
    verb, _, preposition = base.rpartition(" ") if base.split()[-1] in PREPOSITIONS else (base, "", "")
    yield ">", "thing", f"the {{kind}} [that|which||] {{x}} [{does}|{did}]"
    yield ">", "ask", f"[{_WHICH}|{_WHICH}|{tail or 'what'}] {do} {{x}} {base}"
    yield ">", "ask", f"{{x}} [also||] [{does}|{did}] [{_WHICH}|{tail or 'what'}]"
    yield ">", "thing", f"{{x}} [-|] {done} {{kind}}"
    yield from [("<", "clause", f"{finite} {{x}}")] * 2
    yield "<", "ask", f"{who} [{does}|{did}] {{x}}"
    yield "<", "modifier", f"{doing} {{x}}"
    yield "><", "clause", f"{finite} the same [{{other}}|one] as {{x}}"
    if head == "who":
        together = "[with|together with|alongside]"
        yield (
            "><",
            "clause",
            f"[[co -|co] {did} [{{other}}|] with|{inflect(verb, 'VBD')} [{preposition} {{other}}|||] {together}] {{x}}",
        )
        yield (
            "><",
            "ask",
            f"{{x}} [[co -|co] {did} [{{other}}|] with|{inflect(verb, 'VBD')} {together}] [who|whom|{_WHICH}]",
        )
        yield "><", "ask", f"[who|{_WHICH}] {inflect(verb, 'VBD')} [in|on|for|] the same {{other}} [with|as] {{x}}"
        yield "<>", "modifier", f"[whose {{other}}|of someone who|by the person who] also {did} {{x}}"
    if preposition:
        yield ">", "ask", f"{preposition} {_WHICH} {do} {{x}} {verb}"
        if tail in ("where", "when") or (not tail and preposition in ("in", "at")):
            yield ">", "ask", f"{tail or 'where'} {do} {{x}} {verb}"
    else:
        yield from [(">", "modifier", f"{done} by {{x}}")] * 2
        yield ">", "clause", f"{_BE} {done} by {{x}}"
        yield (
            "<",
            "ask",
            f"[{who} [is|was|were] {{x}} {done} by|{{x}} [is|was|were] {done} by [{who}|{_WHICH}]]",
        )
        yield "<>", "modifier", f"{done} by the same [{{other}}|{'person' if head == 'who' else 'one'}] as {{x}}"


def _state_wordings(text: str, tail: str, head: str) -> Wordings:
    """Yield the templates for a state, such as "what is located in X"."""
    rest, _, preposition = text.rpartition(" ") if text.split()[-1] in PREPOSITIONS else (text, "", "")
    be = "[is|is|was|are|were]"
    yield ">", "thing", f"the {{kind}} [that|which||] {{x}} {be} {text}"
    yield (
        ">",
        "ask",
        f"[[{_WHICH}|{_WHICH}|{'who' if tail == 'who' else 'what'}] {be} {{x}} {text}|{{x}} {be} {text} {_WHICH}]",
    )
    yield from [("<", "clause", f"{_BE} {text} {{x}}"), ("<", "modifier", f"{text} {{x}}")]
    yield "<", "ask", f"{'who' if head == 'who' else 'what'} {be} {text} {{x}}"
    yield "><", "modifier", f"{text} the same [{{other}}|one] as {{x}}"
    if preposition:
        yield ">", "ask", f"{preposition} {_WHICH} {be} {{x}} {rest}"
        if tail in ("where", "when") or (not tail and preposition in ("in", "at")):
            yield from [(">", "ask", f"{tail or 'where'} {be} {{x}} {rest}")] * 2


def _kind_wordings(text: str, *_: str) -> Wordings:
    """Yield the templates that name only the kind of the answer, such as "the department of X"."""
    noun = f"<{text}/{inflect(text, 'NNS')}>"
    yield ">", "thing", f"[the {noun} [of|of|in|from|for|by] {{x}}|{{x}} 's {noun}]"
    yield (
        ">",
        "ask",
        f"[what|which] {noun} [[is|are] {{x}} in|[<is/are>|do we have] [in|at|from] {{x}}|<has/have> {{x}}]",
    )


def enclosing(sense: Sense) -> Wordings:
    """Yield the templates that ask for a larger place than the graph states.

    An example is "in which country was X born", where the graph has the town of birth.
    """
    rest, _, preposition = sense.text.rpartition(" ")
    if preposition not in ("in", "at") or not rest or sense.form == "noun":
        return
    if sense.form == "verb":
        be, clause = "[does|did]", f"[<{inflect(rest, 'VBZ')}/{rest}>|{inflect(rest, 'VBD')}] in {{x}}"
    else:
        be, clause = "[is|was]", f"{_BE} {rest} in {{x}}"
    yield ">", "ask", f"[in {_WHICH} {be} {{x}} {rest}|{_WHICH} {be} {{x}} {rest} in]"
    yield "<", "clause", clause


WORDINGS: dict[str, Callable[[str, str, str], Wordings]] = {
    "noun": _noun_wordings,
    "verb": _verb_wordings,
    "state": _state_wordings,
    "kind": _kind_wordings,
}
