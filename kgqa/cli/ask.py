"""`kgqa ask` answers and explains a question, or a file of them."""

import argparse

from kgqa.cli.figure_options import add_figure_options, check_figures, write_figures
from kgqa.cli.options import Commands, open_chosen, question_keywords, question_options, take_question
from kgqa.errors import KgqaError


def add_commands(commands: Commands) -> None:
    ask = commands.add_parser(
        "ask", parents=[question_options()], help="answer and explain a question, or a file of them"
    )
    asked = ask.add_mutually_exclusive_group()
    asked.add_argument("question", nargs="?", help="plain English; [brackets] force the topic")
    asked.add_argument("--file", help='a question a line, or JSON Lines with "question" and "choices"; - is stdin')
    add_figure_options(ask, "question")
    ask.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from kgqa.answer.plain_text import plain_text
    from kgqa.formats.choices import clean_choices
    from kgqa.formats.question_files import read_texts

    if options.file is None:
        take_question(options)
    elif options.figures:
        raise KgqaError("--figure and --table show one question, so they cannot be given with --file.")
    inputs = [*(options.files or ()), options.mapping]
    check_figures(options, inputs)
    questions = [options.question] if options.file is None else read_texts(options.file)
    keywords = question_keywords(options)
    clean_choices(keywords["choices"])  # both complain before the wait for the model
    workspace = open_chosen(options)
    for number, explanation in enumerate(workspace.ask_many(questions, **keywords)):
        print(explanation.to_json() if options.json else "\n" * bool(number) + plain_text(explanation))
        if options.figures:
            from kgqa.answer.probes.words import word_effects

            has_effects = "tree" in dict(options.figures) and not explanation.exact
            effects = word_effects(workspace, options.question, **keywords) if has_effects else None
            write_figures(options, inputs, explanation, effects=effects)
