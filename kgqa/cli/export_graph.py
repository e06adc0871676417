"""`kgqa export-graph` writes a workspace's graph for other tools."""

import argparse
from pathlib import Path

import kgqa
from kgqa.cli.options import Commands
from kgqa.output_files import check_output, output_file


def add_commands(commands: Commands) -> None:
    export = commands.add_parser(
        "export-graph",
        help="write a workspace's graph as RDF, GraphML or CSV",
        description="Write the stated facts of a workspace's graph. An answer's SPARQL runs on the .nt or .ttl file.",
    )
    export.add_argument("file", type=Path, metavar="FILE", help="a file that ends in .nt, .ttl, .graphml or .csv")
    export.add_argument("--workspace", default="atlas", metavar="W", help="a name or a folder (default: atlas)")
    export.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from kgqa.formats.write_export import writer_for

    write = writer_for(options.file)
    check_output(options.file)
    graph = kgqa.load(options.workspace).queried_graph
    with output_file(options.file) as temporary:
        write(graph, temporary)
    print(f"Wrote {len(graph.triples):,} facts about {(~graph.is_value).sum():,} things to {options.file}.")
