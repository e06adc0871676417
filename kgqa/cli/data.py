"""`kgqa data` lists and fetches the benchmarks' data."""

import argparse

from kgqa.cli.options import Commands


def add_commands(commands: Commands) -> None:
    data = commands.add_parser("data", help="list or fetch the benchmarks' data").add_subparsers(required=True)
    data.add_parser("list", help="each data set, its licence, and whether it is here").set_defaults(run=list_data)
    fetch = data.add_parser("fetch", help="download a data set into KGQA_DATA, or the user's cache folder")
    fetch.add_argument("name", help="a data set, or a workspace that needs one")
    fetch.set_defaults(run=fetch_data)


def list_data(_: argparse.Namespace) -> None:
    from kgqa.datasets.catalogue import DATA_SETS, data_folder

    print(f"In {data_folder()} (KGQA_DATA names another folder):")
    for data_set in DATA_SETS.values():
        print(f"  {data_set.name:12}{'missing' if data_set.missing else 'present':9}{data_set.terms}")


def fetch_data(options: argparse.Namespace) -> None:
    from kgqa.datasets.catalogue import named
    from kgqa.datasets.fetch import fetch

    for data_set in named(options.name):
        print(f"{data_set.name}: {data_set.terms}", flush=True)
        had = not data_set.missing
        fetch(data_set)
        print(f"{data_set.name} {'was already' if had else 'is checked, and'} in {data_set.folder}")
