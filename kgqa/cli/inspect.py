"""`kgqa inspect` shows how graph files are read."""

import argparse
import json
import sys

from kgqa.cli.figure_options import add_figure_options, check_figures, write_figures
from kgqa.cli.options import Commands

_SKIPPED_SHOWN = 5  # for each reason, beside the triples


def add_commands(commands: Commands) -> None:
    inspect = commands.add_parser(
        "inspect", help="show how files are read: the schema, each guess, and what is skipped"
    )
    inspect.add_argument("files", nargs="+", metavar="FILE", help="tables, databases, graph files or folders of them")
    inspect.add_argument(
        "--columns", metavar="HEAD,RELATION,TAIL", help="an edge list's columns, by title or by number from 1"
    )
    inspect.add_argument("--mapping", metavar="FILE", help="a mapping that says how tables are read")
    inspect.add_argument("--write-mapping", metavar="FILE", help="write every guess to a mapping that you can edit")
    form = inspect.add_mutually_exclusive_group()
    form.add_argument("--triples", action="store_true", help="print every fact as head<TAB>relation<TAB>tail")
    form.add_argument("--json", action="store_true", help="print one JSON object")
    add_figure_options(inspect, "graph")
    inspect.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from kgqa.formats.read_graph import inspect
    from kgqa.output_files import check_output, write_output

    inputs = [*options.files, options.mapping]
    if options.write_mapping:
        check_output(options.write_mapping, inputs)
    check_figures(options, inputs)
    found = inspect(options.files, options.columns or (), options.mapping)
    if options.write_mapping:
        write_output(options.write_mapping, found.mapping.to_toml(), inputs)
    write_figures(options, inputs, found)
    if options.triples:
        sys.stderr.writelines(f"{line}\n" for line in found.summary(_SKIPPED_SHOWN)[1:])
        sys.stdout.writelines("\t".join(triple) + "\n" for triple in found.triples())
    else:
        print(json.dumps(found.to_dict()) if options.json else found)
