"""Write the atlas's split of natural questions from two dev sets: `python benchmarks/atlas_questions.py`.

The questions are drawn by a seed, without regard to which of them kgqa gets right. A few more use a piece of
jargon, so that the walk-through has a group of errors for one correction to mend.
"""

import json
import random
import re
from pathlib import Path

from typed_questions import question, typed

from kgqa.answer.workspace import Workspace
from kgqa.formats.graph_folder import BUILT_IN
from kgqa.formats.questions import NATURAL_FILE
from kgqa.workspace.locations import find_workspace

OF_ALL_FORMS, CHAINS, UNANSWERABLE = 210, 66, 18
MAX_ANSWERS = 60  # a longer list cannot be checked by eye
ASKS_FOR_A_NUMBER = re.compile(
    r"population|how (many|big|large)|\barea\b|size"
)  # `typed/` counts these as unanswerable
JARGON = (  # "ccy" is a bank's word for a currency
    ("ccy for Japan", "Japan", "currency"),
    ("What's the ccy in Poland?", "Poland", "currency"),
    ("Kenya ccy", "Kenya", "currency"),
    ("What is the ccy of Brazil?", "Brazil", "currency"),
    ("ccy of the countries that border Spain", "Spain", "borders>currency"),
    ("Which countries have the same ccy as Switzerland?", "Switzerland", "currency>~currency"),
)


def main() -> None:
    lines = (Path(__file__).parent / "atlas_forms" / "dev.jsonl").read_text(encoding="utf-8").splitlines()
    of_all_forms = [(row["question"], row["answers"], row["form"]) for row in map(json.loads, lines)]
    atlas = Workspace(find_workspace("atlas"))
    asked = typed(atlas, "dev")
    chains = [(q.text, q.answers, "path" if q.hops == 1 else "chain") for q in asked if q.answers]
    unanswerable = [(q.text, (), "no answer") for q in asked if not (q.answers or ASKS_FOR_A_NUMBER.search(q.text))]
    rng, rows = random.Random(0), []
    for pool, count in (of_all_forms, OF_ALL_FORMS), (chains, CHAINS), (unanswerable, UNANSWERABLE):
        rows += rng.sample([row for row in pool if len(row[1]) <= MAX_ANSWERS], count)
    rng.shuffle(rows)
    for q in (question(atlas, text, atlas.graph.ids[topic], chain) for text, topic, chain in JARGON):
        rows.append((q.text, q.answers, "path" if q.hops == 1 else "chain"))
    objects = (dict(zip(("question", "answers", "type"), row, strict=True)) for row in rows)
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in objects)
    (BUILT_IN["atlas"] / NATURAL_FILE).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
