"""`kgqa probe` asks why not, finds the smallest cut, or exports an explanation."""

import argparse
import json
from pathlib import Path

import kgqa
from kgqa.cli.analyse import write_output
from kgqa.cli.options import Commands, question_options, switches


def add_commands(commands: Commands) -> None:
    probe = commands.add_parser(
        "probe", parents=[question_options()], help="ask why not, find the smallest cut, or export"
    )
    probe.add_argument("question")
    what = probe.add_mutually_exclusive_group(required=True)
    what.add_argument("--why-not", metavar="NAME", help="why this entity or choice is not the answer")
    what.add_argument("--smallest-cut", action="store_true", help="the fewest cuts that change the answer")
    what.add_argument("--words", action="store_true", help="the effect of leaving each word out")
    what.add_argument("--export", type=Path, metavar="FILE", help="write the explanation as .json, .svg or .html")
    probe.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from kgqa import workbench
    from kgqa.answer.plain_text import why_not_text

    workspace, question = kgqa.load(options.workspace, parser=options.parser), options.question
    given = switches(options) | {"choices": options.choice, "topic": options.topic, "top": options.top}
    found: object
    if options.export:
        return write_output(
            options.export, workbench.export(workspace, question, options.export.suffix[1:].lower(), **given)
        )
    if options.words:
        found = effects = workbench.word_effects(workspace, question, **given)
        text = "\n".join(f"{effect:.2f}  {word}" for word, effect in effects.items()) or "Nothing is ranked."
    elif options.smallest_cut:
        found = cut = workbench.smallest_cut(workspace, question, **given)
        text = "\n".join([cut.message, *map("|".join, cut.edges)])
    else:
        found = why = workbench.why_not(workspace, question, options.why_not, **given)
        text = why_not_text(why)
    return print(json.dumps(found, default=vars) if options.json else text)
