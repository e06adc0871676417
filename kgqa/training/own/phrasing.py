"""A phrasebook from nothing but a graph's labels and kinds."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgqa.graph.graph import Chain, Graph
from kgqa.text.words import label_words
from kgqa.training.own.kinds import NUMBER, numeric_kinds
from kgqa.training.own.labels import PREPOSITIONS, Meaning, Sense, inflect
from kgqa.training.phrases import GRAMMAR, Phrase, Phrasebook, read_phrases

_RIVALS = 3  # steps between two kinds, up to which the name of the kind alone may ask for one
_CALLED = 4  # of a relation's nouns, those that also name what it leads to
_BE, _WHICH = "[<is/are>|<was/were>|is|was]", "[what|which] {kind}"
_ASKING = {"person": "who", "place": "where", "time": "when"}


def phrasebook(graph: Graph, meanings: Sequence[Meaning], words: dict[str, list[str]], path: Path | None) -> Phrasebook:
    """The phrases of `path` join those made here. None is held out: a graph has too few."""
    ends, numbers = graph.usual_ends, numeric_kinds(graph)
    starts = [ends[graph.opposite(step)] for step in range(graph.num_steps)]
    claims = defaultdict(set)  # what is said in a label's own words means that relation, and no other
    for relation, meaning in enumerate(meanings):
        for sense in meaning.own:
            claims[sense.form, sense.text, starts[graph.opposite(2 * relation) if sense.swapped else 2 * relation]].add(
                relation
            )
    between = defaultdict(list)
    for step in np.flatnonzero(graph.leaves.any(0)).tolist():
        between[starts[step], ends[step]].append(step)

    steps: dict[Chain, list[Phrase]] = defaultdict(list)
    roles = {kind: own * 3 for kind, own in words.items()}
    for relation, meaning in enumerate(meanings):
        there, back = 2 * relation, graph.opposite(2 * relation)
        asking = {
            step: _ASKING.get(kind or "person" * ("person" in words[graph.kinds[ends[step]]]), "")
            for step, kind in ((back, meaning.head), (there, meaning.tail))
        }
        called: dict[int, list[str]] = {there: [], back: []}
        for sense in [own for own in (*meaning.own, *meaning.others) if own.form == "noun"][:_CALLED]:
            called[step := back if sense.swapped else there].append(f"<{sense.text}/{inflect(sense.text, 'NNS')}>")
            if starts[step] != ends[step]:
                roles[graph.kinds[ends[step]]].append(sense.text)
        named = [
            Sense("noun", word, step != there)
            for step in {there, back}
            if len(between[starts[step], ends[step]]) <= _RIVALS and starts[step] != ends[step]
            for word in words[graph.kinds[ends[step]]]
            if word not in ("person", NUMBER)
        ]
        for sense in dict.fromkeys((*meaning.own, *meaning.others, *sorted(named))):
            out, home = (back, there) if sense.swapped else (there, back)
            if claims.get((sense.form, sense.text, starts[out]), {relation}) >= {relation}:
                bare = sense not in meaning.own and sense not in meaning.others
                for ways, form, text in _WORDINGS["kind" if bare else sense.form](
                    sense.text, asking[out], asking[home]
                ):
                    key = tuple({">": out, "<": home}[way] for way in ways)
                    if nouns := called[key[-1]]:  # "which actors starred in", besides "which people"
                        text = text.replace("{kind}", f"[{{kind}}|[{'|'.join(nouns)}]]")
                    steps[key].append(Phrase(form, text, "train", sense in meaning.own))
        if ends[there] in numbers and called[there]:
            counting = (
                f"[how many|how much|number of] {called[there][0]} [does {{x}} have|[are there|] [in|at|of] {{x}}]"
            )
            steps[there,] += [Phrase("ask", counting, "train", True)] * 2
        for text, swapped in meaning.asks:
            steps[back if swapped else there,].append(Phrase("ask", text, "train", False))

    book = read_phrases(graph, path)
    for chain, phrases in book.steps.items() if path else ():
        written = chain in book.written
        copies = 1 + written * len(steps[chain]) // (2 * len(phrases) + 1)  # so that they are not drowned
        steps[chain] += [replace(phrase, split="train", plain=written) for phrase in phrases] * copies
    kinds = {kind: [*(f"<{word}/{inflect(word, 'NNS')}>" for word in own)] * 3 for kind, own in words.items()}
    for kind, own in kinds.items():  # a word for it that was not thought of must not mislead
        own += ["<one/ones>", "{other}", *book.kinds[kind] * 3 * (book.kinds[kind] != [label_words(kind)])]
    numeric = [(step,) for step in range(graph.num_steps) if ends[step] in numbers]
    spoken = str([[phrase.text for phrase in own] for own in steps.values()] + list(kinds.values()))
    return replace(
        book,
        steps=dict(steps),
        kinds=kinds,
        roles=roles,
        counted=sorted(graph.kinds[kind] for kind in numbers),
        unknown=_unknown(book.unknown, set(re.findall("[a-z]+", spoken))),
        ends=[*book.ends, *numeric],
    )


def _unknown(phrases: list[Phrase], used: set[str]) -> list[Phrase]:
    """Without the words that this graph has an answer to."""
    telling = (
        used - set(re.findall("[a-z]+", str([GRAMMAR[part] for part in ("frame", "thing", "ask")]))) - PREPOSITIONS
    )

    def pruned(choice: re.Match[str]) -> str:
        kept = [option for option in choice[1].split("|") if telling.isdisjoint(re.findall("[a-z]{3,}", option))]
        return f"[{'|'.join(kept)}]" if kept else "{other}"

    return [replace(phrase, text=re.sub(r"\[([^\[\]]*)\]", pruned, phrase.text)) for phrase in phrases]


# Each gives (ways, form, text). Of the ways, > goes from the sense's head to its tail, and < back. `tail` and `head`
# are the words that ask for those: who, where, when, or none.
Wordings = Iterator[tuple[str, str, str]]


def _noun(text: str, tail: str, head: str) -> Wordings:
    one, many = text, inflect(text, "NNS")
    noun, either = f"<{one}/{many}>", f"[{one}|{many}]"
    which, be, role = f"[what|which] {noun}", "[is|are|was|were]", f"[the|a] {one} [of|for|in|on]"
    yield from [(">", "noun", noun)] * 4
    yield ">", "ask", f"{tail or 'what'} {_BE} [the {noun} [of|of|for|in|on] {{x}}|{{x}} 's {noun}]"
    yield (
        ">",
        "ask",
        f"[{which} {be} {{x}} [in|of|from|]|{{x}} {be} [in|of|from|] {which}]",
    )
    yield ">", "clause", f"{_BE} [the|a|listed as|] {noun} [of|for|in|on] {{x}}"
    yield ">", "thing", f"[the|] {noun} of {{x}}"
    yield "<", "owner", one
    yield (
        "<",
        "ask",
        f"[{head or 'what'} [is|was] {{x}} {role}|{{x}} [is|was] {role} {_WHICH}]",
    )
    yield "<", "clause", f"<has/have> [{{x}} as [a|the|] {one}|[the|] {one} {{x}}|{one} [in|of] {{x}}]"
    yield "<", "modifier", f"[with|of|by|for|from|in] [the {one} {{x}}|{one} {{x}}|the {{x}} {one}]"
    yield "><", "sharer", either
    yield (
        "><",
        "clause",
        f"[<has/have>|<shares/share>] [the same {either} [as|with|of]|{either} with|a {one} with] {{x}}",
    )
    yield "><", "modifier", f"whose {noun} [<is/are>|<is/are> also] [the|] {noun} [of|in] {{x}}"
    if tail == "who":
        yield "<>", "noun", f"[co -|co|fellow] {noun}"


def _verb(text: str, tail: str, head: str) -> Wordings:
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
        company = "[with|together with|alongside]"
        yield (
            "><",
            "clause",
            f"[[co -|co] {did} [{{other}}|] with|{inflect(verb, 'VBD')} [{preposition} {{other}}|||] {company}] {{x}}",
        )
        yield (
            "><",
            "ask",
            f"{{x}} [[co -|co] {did} [{{other}}|] with|{inflect(verb, 'VBD')} {company}] [who|whom|{_WHICH}]",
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


def _state(text: str, tail: str, head: str) -> Wordings:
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


def _kind(text: str, *_: str) -> Wordings:
    """ "The department of X", whatever the relation is called."""
    noun = f"<{text}/{inflect(text, 'NNS')}>"
    yield ">", "thing", f"[the {noun} [of|of|in|from|for|by] {{x}}|{{x}} 's {noun}]"
    yield (
        ">",
        "ask",
        f"[what|which] {noun} [[is|are] {{x}} in|[<is/are>|do we have] [in|at|from] {{x}}|<has/have> {{x}}]",
    )


_WORDINGS: dict[str, Callable[[str, str, str], Wordings]] = {
    "noun": _noun,
    "verb": _verb,
    "state": _state,
    "kind": _kind,
}
