"""A language model answers the atlas's natural questions without the graph: `python benchmarks/second_system.py`.

It writes `second_system/flan-t5-base.jsonl`, a file of predictions for `kgqa analyse --predictions`.
"""

import json
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from kgqa.formats.graph_folder import BUILT_IN
from kgqa.formats.question_files import read_questions
from kgqa.formats.questions import NATURAL_FILE

MODEL, REVISION = "google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
OUT = Path(__file__).parent / "second_system" / "flan-t5-base.jsonl"
QUESTIONS, BEAMS, BATCH, MAX_TOKENS = 150, 3, 10, 10
PROMPT = "Answer this geography question: {}"


@torch.inference_mode()
def main() -> None:
    """The beams are the ranked answers, and the confidence is the probability of the first."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL, revision=REVISION)
    questions, lines = read_questions(str(BUILT_IN["atlas"] / NATURAL_FILE))[:QUESTIONS], []
    for start in range(0, len(questions), BATCH):
        batch = questions[start : start + BATCH]
        found = model.generate(
            **tokenizer([PROMPT.format(question.text) for question in batch], return_tensors="pt", padding=True),
            num_beams=BEAMS,
            num_return_sequences=BEAMS,
            max_new_tokens=MAX_TOKENS,
            length_penalty=0.0,  # so that a beam's score is its log-probability
            return_dict_in_generate=True,
            output_scores=True,
        )
        texts = tokenizer.batch_decode(found.sequences, skip_special_tokens=True)
        for question, first in zip(batch, range(0, len(texts), BEAMS), strict=True):
            row = {"question": question.text, "answers": question.answers, "prediction": texts[first : first + BEAMS]}
            row |= {"confidence": round(found.sequences_scores[first].exp().item(), 4), **dict(question.columns)}
            lines.append(json.dumps(row, ensure_ascii=False) + "\n")
    OUT.parent.mkdir(exist_ok=True)
    OUT.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
