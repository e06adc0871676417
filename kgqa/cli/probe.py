"""`kgqa probe` asks why not, finds the smallest cut, measures the words, or exports an explanation."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from kgqa.cli.options import Commands, open_chosen, question_keywords, question_options, take_question
from kgqa.errors import KgqaError

if TYPE_CHECKING:
    from kgqa.answer.probes.why_not import WhyNot


def add_commands(commands: Commands) -> None:
    probe = commands.add_parser(
        "probe", parents=[question_options()], help="ask why not, find the smallest cut, or export"
    )
    probe.add_argument("question", nargs="?")
    probes = probe.add_argument_group(
        "probes", "Give one; or any with --export FILE.html, which then has the findings."
    )
    probes.add_argument("--why-not", metavar="NAME", help="why this entity or choice is not the answer")
    probes.add_argument("--smallest-cut", action="store_true", help="the fewest cuts that change the answer")
    probes.add_argument("--words", action="store_true", help="the effect of leaving each word out")
    probes.add_argument("--export", type=Path, metavar="FILE", help="write it as .json, .html, .svg or .pdf")
    probe.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from kgqa.output_files import check_output, write_output

    take_question(options)
    form = options.export and options.export.suffix[1:].lower()
    num_probes = (options.why_not is not None) + options.smallest_cut + options.words
    if form != "html" and num_probes + bool(options.export) != 1:
        raise KgqaError("Give one of --why-not, --smallest-cut, --words and --export. Only an .html export takes more.")
    if options.export:
        check_output(options.export, options.files or ())

    from kgqa import workbench

    workspace, question = open_chosen(options), options.question
    given = question_keywords(options)
    found: object
    if options.export:
        content = workbench.export(workspace, question, form, (), options.why_not, options.smallest_cut, **given)
        write_output(options.export, content, options.files or ())
        print(f"Wrote {options.export}", file=sys.stderr)
        return
    if options.words:
        found = effects = workbench.word_effects(workspace, question, **given)
        text = "\n".join(f"{effect:.2f}  {word}" for word, effect in effects.items()) or "Nothing is ranked."
    elif options.smallest_cut:
        found = cut = workbench.smallest_cut(workspace, question, **given)
        text = "\n".join([cut.message, *map("|".join, cut.edges)])
    else:
        found = why = workbench.why_not(workspace, question, options.why_not, **given)
        text = _why_not_text(why)
    print(json.dumps(found, default=vars) if options.json else text)


def _why_not_text(why: "WhyNot") -> str:
    candidate, lines = why.candidate, [why.message]
    for stage in ("text", "forward", "backward", "graph"):
        if (score := getattr(candidate, stage)) is not None:
            lines.append(f"{stage:9}{score:.3f}, rank {getattr(candidate.ranks, stage) or '–'}")
    lines += [f"Path:    {path}" for path in candidate.paths[:1]]
    if why.detour:
        lines.append(f"Other:   {why.detour}")
    if why.gap:
        lines.append(f"Hop {why.gap.hop}:   no sure {why.gap.step.relation} edge from {'; '.join(why.gap.starts)}")
    if why.missing:
        lines.append(f"Missing: {'|'.join(why.missing.triple)}")
    return "\n".join(lines)
