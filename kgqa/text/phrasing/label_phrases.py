"""A phrasebook from nothing but a graph's labels and kinds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgqa.graph.graph import Chain, Graph
from kgqa.text.phrasing.labels import PREPOSITIONS, Meaning, Sense, inflect
from kgqa.text.phrasing.phrase_files import GRAMMAR, Phrase, Phrasebook, read_phrases
from kgqa.text.phrasing.samples import numeric_kinds
from kgqa.text.phrasing.wordings import WORDINGS, enclosing
from kgqa.text.words import label_words

_RIVALS = 3  # steps between two kinds, up to which the name of the kind alone may ask for one
_CALLED = 4  # of a relation's nouns, those that also name what it leads to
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
        if meaning.tail == "time":
            called[there] += ["<year/years>", "<date/dates>"]
        named = [
            Sense("noun", word, step != there)
            for step in {there, back}
            if len(between[starts[step], ends[step]]) <= _RIVALS and starts[step] != ends[step]
            for word in words[graph.kinds[ends[step]]]
            if word not in ("person", "number")
        ]
        for sense in dict.fromkeys((*meaning.own, *meaning.others, *sorted(named))):
            out, home = (back, there) if sense.swapped else (there, back)
            if claims.get((sense.form, sense.text, starts[out]), {relation}) >= {relation}:
                bare = sense not in meaning.own and sense not in meaning.others
                for ways, form, text in WORDINGS["kind" if bare else sense.form](sense.text, asking[out], asking[home]):
                    key = tuple({">": out, "<": home}[way] for way in ways)
                    if nouns := called[key[-1]]:  # "which actors starred in", besides "which people"
                        text = text.replace("{kind}", f"[{{kind}}|[{'|'.join(nouns)}]]")
                    steps[key].append(Phrase(form, text, "train", sense in meaning.own))
        if ends[there] in numbers and called[there] and meaning.tail != "time":
            counted = f"[{'|'.join(called[there][:2])}]"
            counting = f"[how many|how much] {counted} [does {{x}} [have|{{other}}]|[are there|] [in|at|of] {{x}}]"
            steps[there,] += [Phrase("ask", counting, "train", True)] * 3
        for text, swapped in meaning.asks:
            steps[back if swapped else there,] += [Phrase("ask", text, "train", True)] * 2
    for chain, phrase in _enclosed(graph, meanings, starts, set(between)):
        steps[chain].append(phrase)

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


def _enclosed(
    graph: Graph, meanings: Sequence[Meaning], starts: Sequence[int], joined: set[tuple[int, int]]
) -> Iterator[tuple[Chain, Phrase]]:
    """Phrases for a step to a place and on to the one that holds it, between kinds that no single step joins."""
    ends, holding = graph.usual_ends, defaultdict(list)
    for step in range(0, graph.num_steps, 2):
        if meanings[step // 2].tail == "place" and starts[step] != ends[step] and graph.partners(step).mean() < 1.1:
            holding[starts[step]].append(step)
    for first in range(0, graph.num_steps, 2):
        meaning = meanings[first // 2]
        for second in (own for own in holding[ends[first]] if (starts[first], ends[own]) not in joined):
            chains = {">": (first, second), "<": (graph.opposite(second), graph.opposite(first))}
            for sense in (own for own in (*meaning.own, *meaning.others) if not own.swapped):
                for way, form, text in enclosing(sense):
                    yield chains[way], Phrase(form, text, "train", sense in meaning.own)


def _unknown(phrases: list[Phrase], used: set[str]) -> list[Phrase]:
    """Without the words that this graph has an answer to."""
    telling = (
        used - set(re.findall("[a-z]+", str([GRAMMAR[part] for part in ("frame", "thing", "ask")]))) - PREPOSITIONS
    )

    def pruned(choice: re.Match[str]) -> str:
        kept = [option for option in choice[1].split("|") if telling.isdisjoint(re.findall("[a-z]{3,}", option))]
        return f"[{'|'.join(kept)}]" if kept else "{other}"

    return [replace(phrase, text=re.sub(r"\[([^\[\]]*)\]", pruned, phrase.text)) for phrase in phrases]
