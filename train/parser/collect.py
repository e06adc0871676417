"""Step 1: gather questions for the teacher to parse, one list of words a line. Only training splits are read."""

import argparse
import json
import random
import re
from pathlib import Path

from kgqa.formats.graph_folder import read_graph
from kgqa.paths import ASSETS
from kgqa.text.parser import STAND_INS
from kgqa.text.phrasing.phrase_files import read_phrases
from kgqa.text.words import split
from kgqa.training.generation.generator import Generator
from kgqa.unicode import tidy

OTHER_WORDS = "album bridge market painting recipe score engine harvest colour salary tower medal novel garden"


def generated(count: int) -> list[str]:
    graph = read_graph(ASSETS / "atlas")
    generator = Generator(graph, read_phrases(graph, ASSETS / "atlas" / "phrases.toml"), OTHER_WORDS.split())
    return list({re.sub(r"\[.*?\]", "", q.text): q.text for q in generator.questions("train", count)}.values())


def published(data: Path, rng: random.Random) -> list[str]:
    def stems(path: Path) -> list[str]:
        return [json.loads(line)["question"]["stem"] for line in path.read_text(encoding="utf-8").splitlines()]

    in_house = set((data / "csqa" / "inhouse_split_qids.txt").read_text().split())
    rows = map(json.loads, (data / "csqa" / "train_rand_split.jsonl").read_text(encoding="utf-8").splitlines())
    texts = rng.sample([row["question"]["stem"] for row in rows if row["id"] in in_house], 4500)
    texts += rng.sample(stems(data / "obqa" / "train.jsonl"), 1500)
    texts += [q["RawQuestion"] for q in json.loads((data / "webqsp" / "WebQSP.train.json").read_bytes())["Questions"]]
    for path in sorted(data.glob("metaqa/*-hop/vanilla/qa_train.txt")):
        texts += [line.split("\t")[0] for line in rng.sample(path.read_text(encoding="utf-8").splitlines(), 500)]
    return texts


def well_written(text: str) -> list[str]:
    """Capitalised and closed with a question mark, which is how the teacher parses best."""
    names = iter(STAND_INS.values())
    words = [next(names, "Smith") if w.forced else "I" if w.text == "i" else w.text for w in split(tidy(text))]
    return [words[0][0].upper() + words[0][1:], *words[1:], "?"]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the folder with csqa/, obqa/, webqsp/ and metaqa/")
    arguments.add_argument("out", type=Path)
    options = arguments.parse_args()
    rng = random.Random(0)
    questions = sorted({json.dumps(well_written(text)) for text in generated(16_000) + published(options.data, rng)})
    rng.shuffle(questions)
    options.out.write_text("\n".join(questions), encoding="utf-8")


if __name__ == "__main__":
    main()
