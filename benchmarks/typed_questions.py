"""Accuracy on wording that the generator never made: `python benchmarks/typed_questions.py [--split dev]`.

Two sets: the model-written questions in `typed/`, and, when `KGQA_DATA` holds WebQSP, its real search queries
whose topic is a country or city of the atlas. WebQSP's training file serves as dev.
"""

import argparse
import csv
import json
import os
import re
from pathlib import Path

from kgqa.answer.workspace import Workspace
from kgqa.evaluation.measure import grade, summarise
from kgqa.evaluation.report import format_summary
from kgqa.formats.questions import Question
from kgqa.text.names import name_key
from kgqa.text.phrasing.phrase_files import parse_chain
from kgqa.workspace.locations import find_workspace

# WebQSP's own annotation of each question, as the atlas's chain from a country and from a city.
FREEBASE = {
    "location.country.currency_used": ("currency", None),
    "location.country.languages_spoken": ("language", None),
    "location.country.official_language": ("language", None),
    "location.country.capital": ("capital", None),
    "location.country.calling_code": ("calling code", None),
    "location.location.adjoin_s location.adjoining_relationship.adjoins": ("borders", None),
    "location.location.time_zones": ("~located in>time zone", "time zone"),
    "base.locations.countries.continent": ("continent", None),
    "location.location.containedby": ("continent", "located in"),
}
# Relations that the atlas holds in part, so that neither an answer nor a refusal is surely right.
PARTLY_HELD = re.compile(r"contain|continent|adjoin|time_zone|language|currency|capital|\.country$|geolocation")


def question(workspace: Workspace, text: str, topic: int, chain: str | None) -> Question:
    graph = workspace.graph
    steps = parse_chain(graph, chain) if chain else ()
    return Question(
        text, tuple(graph.names[i] for i in graph.follow(topic, steps)) if steps else (), len(steps) or None
    )


def typed(workspace: Workspace, split: str) -> list[Question]:
    with (Path(__file__).parent / "typed" / f"{split}.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    names = workspace.linker.names
    return [
        question(
            workspace, row["question"], names.required(row["topic"])[0].entity if row["chain"] else 0, row["chain"]
        )
        for row in rows
    ]


def webqsp(workspace: Workspace, path: Path) -> list[Question]:
    questions = []
    for row in json.loads(path.read_bytes())["Questions"]:
        parse = row["Parses"][0]
        key = workspace.linker.names.matches.get(name_key(parse["TopicEntityName"] or ""), ())
        kind = workspace.graph.entities[key[0].entity].kind if key and key[0].proper else None
        relations = " ".join(parse["InferentialChain"] or ())
        if kind not in ("country", "city") or not relations or relations.startswith(("people.", "film.", "tv.")):
            continue
        chain = FREEBASE.get(relations, (None, None))[kind == "city"]
        narrowed = parse["Order"] or any("notable_types" not in c["NodePredicate"] for c in parse["Constraints"])
        if chain and not narrowed:
            if (made := question(workspace, row["RawQuestion"], key[0].entity, chain)).answers:
                questions.append(made)
        elif not PARTLY_HELD.search(relations):
            questions.append(Question(row["RawQuestion"], ()))
    return questions


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--split", choices=("dev", "test"), default="test")
    arguments.add_argument("--workspace", default="atlas")
    arguments.add_argument("--errors", action="store_true", help="list the questions that went wrong")
    arguments.add_argument("--no-reader", dest="reader", action="store_false", help="ask the hop head alone")
    options = arguments.parse_args()
    workspace = Workspace(find_workspace(options.workspace))
    sets = {"typed": typed(workspace, options.split)}
    if "KGQA_DATA" in os.environ:
        name = "WebQSP.train.json" if options.split == "dev" else "WebQSP.test.json"
        sets["WebQSP"] = webqsp(workspace, Path(os.environ["KGQA_DATA"]) / "webqsp" / name)
    for title, questions in sets.items():
        outcomes = list(grade(workspace, questions, reader=options.reader))
        print(f"{title}, {options.split}\n{format_summary(summarise(outcomes))}\n")
        for outcome in outcomes if options.errors else ():
            if outcome.answered != bool(outcome.question.answers) or (outcome.answered and outcome.gold_rank != 1):
                verdict = "answered" if outcome.answered else "unsure"
                print(f"  {outcome.question.text} | {verdict}: {outcome.best} | gold: {outcome.question.answers[:1]}")


if __name__ == "__main__":
    main()
