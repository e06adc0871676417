"""Step 4: measure the trained pipeline against the teacher's trees, and store it in `checkpoints/parser/`."""

import argparse
import json
import shutil
from pathlib import Path

import spacy
from spacy.training import Corpus

from kgqa.paths import CHECKPOINTS


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("work", type=Path, help="the folder with test.spacy and model-best/")
    work = arguments.parse_args().work
    nlp = spacy.load(work / "model-best")
    examples = list(Corpus(work / "test.spacy")(nlp))
    scores = nlp.evaluate(examples)
    nlp.meta |= {"name": "kgqa_questions", "license": "MIT", "description": "Model-labelled by en_core_web_trf."}
    nlp.meta["performance"] = {"questions": len(examples), "uas": scores["dep_uas"], "las": scores["dep_las"]}
    nlp.config["paths"].update(train=None, dev=None)
    out = CHECKPOINTS / "parser"
    shutil.rmtree(out, ignore_errors=True)
    nlp.to_disk(out)
    # The hashed embeddings need no word list, and the training words are other people's data.
    (out / "vocab" / "strings.json").write_text(json.dumps(sorted(nlp.pipe_labels["parser"])))
    print(nlp.meta["performance"])


if __name__ == "__main__":
    main()
