"""WebQuestionsSP (Yih et al. 2016), cut to the questions that FB15k can answer."""

import hashlib
import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from kgqa.datasets.fb15k import describe, read_fb15k
from kgqa.errors import KgqaError
from kgqa.formats.graph_folder import read_text
from kgqa.formats.questions import Question
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.steps import steps_of

DEV_SHARE = 8  # one training question in this many, by the hash of its id


class WebQSP:
    splits = ("train", "dev", "test")

    def __init__(self, data: Path) -> None:
        self._data = data

    @cached_property
    def _freebase(self) -> tuple[Graph, dict[str, str]]:
        return read_fb15k(self._data / "fb15k")

    def graph(self, half: bool) -> Graph:
        whole, names = self._freebase
        return describe(whole.half() if half else whole, names)

    def questions(self, split: str) -> Iterator[Question]:
        return (question for question, _ in self.annotated(split))

    def annotated(self, split: str) -> Iterator[tuple[Question, Chain]]:
        """Yield each question whose annotated query reaches a gold answer in FB15k, with that query's chain."""
        path = self._data / "webqsp" / f"WebQSP.{'test' if split == 'test' else 'train'}.json"
        try:
            for entry in json.loads(read_text(path))["Questions"]:
                held_out = hashlib.sha256(entry["QuestionId"].encode()).digest()[0] % DEV_SHARE == 0
                if (split == "test" or held_out == (split == "dev")) and (found := self._answerable(entry)):
                    yield found
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise KgqaError(f"{path} is not WebQSP's JSON ({error!r}). Restore the publisher's file.") from error

    def _answerable(self, entry: dict[str, Any]) -> tuple[Question, Chain] | None:
        graph, names = self._freebase
        given = [[a["AnswerArgument"] for a in parse["Answers"]] for parse in entry["Parses"]]
        for parse, parse_answers in zip(entry["Parses"], given, strict=True):
            topic, labels = parse["TopicEntityMid"], parse["InferentialChain"] or []
            for path in (["..".join(labels)], labels):  # FB15k folds a mediator node into one relation
                if not (topic in graph.ids and path and all(label in graph.relation_ids for label in path)):
                    continue
                chain = tuple(steps_of(graph.relation_ids[label]) for label in path)
                if not {graph.names[i] for i in graph.follow(graph.ids[topic], chain)}.isdisjoint(parse_answers):
                    answers = dict.fromkeys(names.get(mid, mid) for mids in given for mid in mids if mid in graph.ids)
                    typed = entry["ProcessedQuestion"]
                    text = _marked(typed, parse["PotentialTopicEntityMention"], names.get(topic, topic))
                    return Question(text, tuple(answers), len(chain), typed), chain
        return None


def _marked(text: str, mention: str | None, name: str) -> str:
    """Put the topic's name in brackets where the text mentions it, or else at its end."""
    found = mention and re.search(rf"(?<!\w){re.escape(mention)}\w*", text)
    return f"{text[: found.start()]}[{name}]{text[found.end() :]}" if found else f"{text} [{name}]"
