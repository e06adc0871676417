"""Store a small workspace and its answers with an old version of kgqa. The README says how to run it."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from kgqa.model.checkpoint import FORMAT_VERSION

import kgqa
from kgqa.cli import main

HERE = Path(__file__).resolve().parent
BOOKS = {
    "Salt Road": ("Mira Okonde", "romance", "1999"),
    "Winter Ferry": ("Mira Okonde", "romance", "2004"),
    "1984 Steps": ("Tomas Velde", "satire", "1999"),
    "Glass Orchard": ("Tomas Velde", "horror", "2011"),
    "Café Nocturne": ("Ilse Varnay", "horror", "2004"),
    "Paper Tides": ("Ilse Varnay", "satire", "2011"),
    "Copper Moth": ("Oren Daskal", "horror", "1987"),
    "Low Meridian": ("Oren Daskal", "romance", "1987"),
}
RELATIONS = ("author", "genre", "year")
QUESTIONS = [
    "What is the author of Salt Road?",
    "What is the genre of Café Nocturne?",
    "What is the year of Copper Moth?",
    "Which book has the author Tomas Velde?",
    "Which book has the author Okonde?",
    "Which book has the genre horror?",
    "Which book has the year 1999?",
    "What is the author of the books with the genre satire?",
]
SIZES = {"train_texts": 1500, "held_out_texts": 40, "dimensions": 8, "graph_steps": 100, "epochs": 10}
SIZES |= {"batch_size": 32, "contrast_steps": 10}
NARROW = {"width": 16, "head_width": 8, "table_steps": 50}  # format 1 has fixed widths


def train_from_recipe(scratch, out):
    triples = [f"{book}\t{r}\t{tail}\t0" for book, row in BOOKS.items() for r, tail in zip(RELATIONS, row, strict=True)]
    entities = {f"{book}\tbook\t1\t" for book in BOOKS}
    for author, genre, year in BOOKS.values():
        entities |= {f"{author}\tperson\t2\t{author.split()[1]}", f"{genre}\tgenre\t0\t", f"{year}\tyear\t0\t"}
    (scratch / "books").mkdir()
    (scratch / "books/triples.tsv").write_text("\n".join(["head\trelation\ttail\torder", *triples]))
    (scratch / "books/entities.tsv").write_text("\n".join(["name\tkind\tprominence\taliases", *sorted(entities)]))
    settings = {"graph": "books", "variants": ["full"]} | SIZES | (NARROW if FORMAT_VERSION > 1 else {})
    (scratch / "books.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    assert main(["train", str(scratch / "books.toml"), "--out", str(out)]) == 0


def train_from_users_file(scratch, out):
    from kgqa.training.own import sizing

    from kgqa.evaluation.analysis.notes import Notes

    rows = [f"{book},{r},{tail}" for book, row in BOOKS.items() for r, tail in zip(RELATIONS, row, strict=True)]
    (scratch / "books.csv").write_text("\n".join(["head,relation,tail", *rows]))
    usual = sizing.recipe_for
    sizing.recipe_for = lambda *given: replace(usual(*given), start_from="", **SIZES, **NARROW)
    kgqa.train(scratch / "books.csv", out)
    notes = Notes(HERE / "notes-1.sqlite")
    notes.put(out.name, "What is the author of [Salt Road]?", ["checked", "easy"], "Right.\nSo is «Café Nocturne».")
    notes.put("atlas", "capital of Peru", text="No tags here.")


if __name__ == "__main__":
    out = HERE / f"format-{FORMAT_VERSION}"
    with TemporaryDirectory() as scratch:
        (train_from_users_file if FORMAT_VERSION == 3 else train_from_recipe)(Path(scratch), out)
    workspace, answers = kgqa.load(out), {}
    for question in QUESTIONS:
        explanation = workspace.ask(question)
        scores = {candidate.name: round(candidate.score, 5) for candidate in explanation.candidates[:3]}
        answers[question] = {"status": explanation.status, "answers": explanation.answers, "scores": scores}
    out.with_suffix(".json").write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n")
    print(f"Wrote {out}", file=sys.stderr)
