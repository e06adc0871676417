"""`kgqa teach` saves a correction, or lists, forgets or exports them."""

import argparse
import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from kgqa.cli.options import Commands, add_workspace_options, open_chosen, take_question
from kgqa.errors import KgqaError

if TYPE_CHECKING:
    from kgqa.answer.teaching.corrections import SavedCorrection
    from kgqa.teaching import Preview

_ANSWERS_SHOWN, _CHANGES_SHOWN = 5, 20
_WHAT_TO_GIVE = (
    "Give one of: a question with --answer, --reading or --sketch; --synonym WORDS MEANING; --list; --forget; --export."
)


def add_commands(commands: Commands) -> None:
    teach = commands.add_parser("teach", help="correct how a question or a word is read")
    teach.add_argument("question", nargs="?", help="the question that was read wrongly, or declined")
    add_workspace_options(teach)
    lesson = teach.add_argument_group("a correction")
    lesson.add_argument("--answer", nargs="+", action="extend", metavar="A", help="the whole right answer")
    lesson.add_argument(
        "--reading", metavar="N", help="the right reading, as `kgqa ask` numbers it; with --answer, of those found"
    )
    lesson.add_argument("--sketch", metavar="TEXT", help="the right reading, in the sketch notation")
    lesson.add_argument(
        "--synonym", nargs=2, metavar=("WORDS", "MEANING"), help="some words mean this kind, relation or name"
    )
    lesson.add_argument(
        "--no-words", dest="learn_words", action="store_false", help="correct this wording only, and learn no synonym"
    )
    lesson.add_argument("--preview", action="store_true", help="show what it would change, and save nothing")
    lesson.add_argument("--questions", metavar="FILE", help="questions with answers, to check it against too")
    saved = teach.add_argument_group("the saved corrections")
    saved.add_argument("--list", action="store_true", help="list them, and say which no longer fit the graph")
    saved.add_argument("--forget", nargs="+", action="extend", type=int, metavar="N", help="undo those numbered N")
    saved.add_argument("--export", metavar="FILE", help="write them to a file")
    teach.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    has_lesson = bool(options.answer) or options.reading is not None or options.sketch is not None
    if has_lesson:
        take_question(options)
    actions = (has_lesson, options.synonym, options.list, options.forget, options.export)
    if sum(map(bool, actions)) != 1 or (options.question is not None and not has_lesson):
        raise KgqaError(_WHAT_TO_GIVE)
    if has_lesson or options.synonym:
        return _teach(options)
    if options.preview or options.questions:
        raise KgqaError("--preview and --questions go with a correction.")
    corrections = open_chosen(options).corrections
    if options.export:
        corrections.export(options.export)
        return print(f"Wrote {len(corrections):,} correction{'s' * (len(corrections) != 1)} to {options.export}.")
    for each in corrections.forget(*options.forget) if options.forget else corrections:
        text = f"Forgot correction {each.number}, {each.title}." if options.forget else "\n".join(_listed(each))
        print(json.dumps(each, default=vars) if options.json else text)
    if options.list and not options.json:
        print(f"They are kept in {corrections.path}." if corrections else "There are no corrections.")
    return None


def _teach(options: argparse.Namespace) -> None:
    from kgqa.answer.teaching.lessons import Lesson, draft_of
    from kgqa.teaching import preview_draft, teachable

    words, means = options.synonym or (None, None)
    given = {name: getattr(options, name) for name in ("question", "reading", "sketch", "learn_words")}
    lesson = Lesson.parse({"answers": options.answer, "words": words, "means": means, **given})
    workspace = teachable(open_chosen(options))
    if not workspace.corrections.path and not options.preview:
        raise KgqaError("A graph that comes through a pipe has no place for corrections. Save it as a file first.")
    shown = preview_draft(workspace, draft := draft_of(workspace, lesson), options.questions)
    if not options.json:
        print(*_previewed(shown), sep="\n", flush=True)
    number = None if options.preview else workspace.corrections.add(draft.correction).number
    if options.json:
        print(json.dumps(vars(shown) | {"number": number}, default=vars))
    else:
        print(f"Saved as correction {number}. `--forget {number}` undoes it." if number else "Nothing was saved.")


def _previewed(preview: "Preview") -> Iterator[str]:
    if preview.question:
        yield from (preview.question, f"Read as: {preview.read_as}", f"Answer:  {_answers(preview.answers)}")
    for number, reading in enumerate(preview.found, 1):
        if reading.sketch != preview.sketch:
            yield f"With --reading {number}, the same answer: {reading.text}"
    yield from (f"Learned: {each}" for each in preview.learned)
    if not preview.learned:
        yield "Learned: no word, so it holds for this wording only."
    yield from (f"It replaces correction {number}." for number in preview.replaces)
    yield preview.summary
    for change in preview.changes[:_CHANGES_SHOWN]:
        yield f"  {change.verdict:8}{change.question} ({change.source})"
        yield f"          {_answers(change.before)} → {_answers(change.after)}"
    if more := preview.changes[_CHANGES_SHOWN:]:
        yield f"  and {len(more):,} more, which --json gives"


def _answers(answers: Sequence[str] | None) -> str:
    from kgqa.answer.plain_text import first_few

    return "declined" if answers is None else first_few(answers[:_ANSWERS_SHOWN], len(answers)) or "none"


def _listed(correction: "SavedCorrection") -> Iterator[str]:
    yield f"{correction.number}. {correction.question or correction.title}"
    if correction.question:
        yield f"   Read as: {correction.read_as}"
        yield from (f"   Learned: {synonym}" for synonym in correction.synonyms)
    if correction.problem:
        yield f"   No longer fits: {correction.problem}"
