"""Builds a phrasebook from nothing but a graph's labels and kinds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgqa.graph.graph import Chain, Graph
from kgqa.graph.steps import Step, steps_of
from kgqa.text.phrasing.labels import PREPOSITIONS, Meaning, Sense, inflect
from kgqa.text.phrasing.phrase_files import GRAMMAR, Phrase, Phrasebook, read_phrases
from kgqa.text.phrasing.samples import numeric_kinds
from kgqa.text.phrasing.wordings import WORDINGS, enclosing
from kgqa.text.words import label_words

_MAX_PARALLEL_STEPS = 3  # with at most this many steps between two kinds, the kind's name alone may ask for a step
_MAX_END_NOUNS = 4  # this many of a relation's nouns are also used as names for what it leads to
_QUESTION_WORDS = {"person": "who", "place": "where", "time": "when"}


def phrasebook(graph: Graph, meanings: Sequence[Meaning], words: dict[str, list[str]], path: Path | None) -> Phrasebook:
    """Make phrases for every step from the relations' `meanings` and each kind's `words`.

    The phrases in the file at `path`, if one is given, are added. No phrase is held out for dev or test, because a
    graph has too few.
    """
    ends, numbers = graph.usual_ends, numeric_kinds(graph)
    starts = [ends[graph.opposite(step)] for step in range(graph.num_steps)]
    relations_by_sense = defaultdict(set)  # a sense in a label's own words is kept for that relation alone
    for relation, meaning in enumerate(meanings):
        for sense in meaning.own:
            step = graph.opposite(steps_of(relation)) if sense.swapped else steps_of(relation)
            relations_by_sense[sense.form, sense.text, starts[step]].add(relation)
    steps_between = defaultdict(list)
    for step in np.flatnonzero(graph.leaves.any(0)).tolist():
        steps_between[starts[step], ends[step]].append(step)

    steps: dict[Chain, list[Phrase]] = defaultdict(list)
    roles = {kind: nouns * 3 for kind, nouns in words.items()}
    for relation, meaning in enumerate(meanings):
        forward, backward = steps_of(relation), graph.opposite(steps_of(relation))
        question_word = {
            step: _QUESTION_WORDS.get(kind or "person" * ("person" in words[graph.kinds[ends[step]]]), "")
            for step, kind in ((backward, meaning.head), (forward, meaning.tail))
        }
        end_nouns: dict[int, list[str]] = {forward: [], backward: []}
        for sense in [sense for sense in (*meaning.own, *meaning.others) if sense.form == "noun"][:_MAX_END_NOUNS]:
            end_nouns[step := backward if sense.swapped else forward].append(
                f"<{sense.text}/{inflect(sense.text, 'NNS')}>"
            )
            if starts[step] != ends[step]:
                roles[graph.kinds[ends[step]]].append(sense.text)
        if meaning.tail == "time":
            end_nouns[forward] += ["<year/years>", "<date/dates>"]
        kind_senses = [
            Sense("noun", word, step != forward)
            for step in {forward, backward}
            if len(steps_between[starts[step], ends[step]]) <= _MAX_PARALLEL_STEPS and starts[step] != ends[step]
            for word in words[graph.kinds[ends[step]]]
            if word not in ("person", "number")
        ]
        for sense in dict.fromkeys((*meaning.own, *meaning.others, *sorted(kind_senses))):
            to_tail, to_head = (backward, forward) if sense.swapped else (forward, backward)
            if relations_by_sense.get((sense.form, sense.text, starts[to_tail]), {relation}) >= {relation}:
                kind_only = sense not in meaning.own and sense not in meaning.others
                for directions, form, text in WORDINGS["kind" if kind_only else sense.form](
                    sense.text, question_word[to_tail], question_word[to_head]
                ):
                    phrase_steps = tuple({">": to_tail, "<": to_head}[direction] for direction in directions)
                    if nouns := end_nouns[phrase_steps[-1]]:  # "which actors starred in", besides "which people"
                        text = text.replace("{kind}", f"[{{kind}}|[{'|'.join(nouns)}]]")
                    steps[phrase_steps].append(Phrase(form, text, "train", sense in meaning.own))
        if ends[forward] in numbers and end_nouns[forward] and meaning.tail != "time":
            counted = f"[{'|'.join(end_nouns[forward][:2])}]"
            counting = f"[how many|how much] {counted} [does {{x}} [have|{{other}}]|[are there|] [in|at|of] {{x}}]"
            steps[forward,] += [Phrase("ask", counting, "train", True)] * 3
        for text, swapped in meaning.asks:
            steps[backward if swapped else forward,] += [Phrase("ask", text, "train", True)] * 2
    for chain, phrase in _larger_place_phrases(graph, meanings, starts, set(steps_between)):
        steps[chain].append(phrase)

    book = read_phrases(graph, path)
    for chain, phrases in book.steps.items() if path else ():
        written = chain in book.written
        copies = 1 + written * len(steps[chain]) // (2 * len(phrases) + 1)  # or generated ones would outnumber them
        steps[chain] += [replace(phrase, split="train", plain=written) for phrase in phrases] * copies
    kinds = {kind: [*(f"<{word}/{inflect(word, 'NNS')}>" for word in nouns)] * 3 for kind, nouns in words.items()}
    for kind, templates in kinds.items():  # arbitrary words teach the model to tolerate an unforeseen noun
        templates += ["<one/ones>", "{other}", *book.kinds[kind] * 3 * (book.kinds[kind] != [label_words(kind)])]
    numeric = [(step,) for step in range(graph.num_steps) if ends[step] in numbers]
    all_text = str([[phrase.text for phrase in phrases] for phrases in steps.values()] + list(kinds.values()))
    return replace(
        book,
        steps=dict(steps),
        kinds=kinds,
        roles=roles,
        counted=sorted(graph.kinds[kind] for kind in numbers),
        unknown=_without_graph_words(book.unknown, set(re.findall("[a-z]+", all_text))),
        ends=[*book.ends, *numeric],
    )


def _larger_place_phrases(
    graph: Graph, meanings: Sequence[Meaning], starts: Sequence[int], joined: set[tuple[int, int]]
) -> Iterator[tuple[Chain, Phrase]]:
    """Yield phrases for two steps: to a place, and on to the larger place that contains it.

    Pairs of kinds that a single step already joins, which are given in `joined`, are left out.
    """
    ends, steps_to_larger_place = graph.usual_ends, defaultdict(list)
    forward_steps = [steps_of(relation) for relation in range(len(graph.relations))]
    for step in forward_steps:
        is_place = meanings[Step(step).relation].tail == "place"
        if is_place and starts[step] != ends[step] and graph.partners(step).mean() < 1.1:
            steps_to_larger_place[starts[step]].append(step)
    for first in forward_steps:
        meaning = meanings[Step(first).relation]
        for second in (
            step for step in steps_to_larger_place[ends[first]] if (starts[first], ends[step]) not in joined
        ):
            chains = {">": (first, second), "<": (graph.opposite(second), graph.opposite(first))}
            for sense in (sense for sense in (*meaning.own, *meaning.others) if not sense.swapped):
                for direction, form, text in enclosing(sense):
                    yield chains[direction], Phrase(form, text, "train", sense in meaning.own)


def _without_graph_words(phrases: list[Phrase], used: set[str]) -> list[Phrase]:
    """Remove from the unanswerable phrases every option with a word that the graph's own phrases use."""
    graph_words = (
        used - set(re.findall("[a-z]+", str([GRAMMAR[part] for part in ("frame", "thing", "ask")]))) - PREPOSITIONS
    )

    def pruned(choice: re.Match[str]) -> str:
        kept = [option for option in choice[1].split("|") if graph_words.isdisjoint(re.findall("[a-z]{3,}", option))]
        return f"[{'|'.join(kept)}]" if kept else "{other}"

    return [replace(phrase, text=re.sub(r"\[([^\[\]]*)\]", pruned, phrase.text)) for phrase in phrases]
