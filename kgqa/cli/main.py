"""The entry point of the `kgqa` command."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

import kgqa
from kgqa.cli import analyse, ask, data, evaluate, export_graph, hosting, inspect, notes, probe, serve, teach, train
from kgqa.cli.options import CommandParser
from kgqa.errors import KgqaError

_COMMAND_MODULES = (serve, ask, evaluate, probe, analyse, notes, teach, train, inspect, export_graph, hosting, data)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. An error that a user can mend is printed as one line."""
    options = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(200_000)  # the imports make millions of objects that are never garbage
    atexit.register(gc.freeze)  # or Python spends a second on them as it exits
    try:
        options.run(options)
        sys.stdout.flush()  # so that a full disk or a closed pipe is met here, and not as Python exits
    except KgqaError as error:
        return _fail(str(error))
    except BrokenPipeError:  # `kgqa ask --file ... | head`
        _discard_output()
    except OSError as error:
        return _fail(f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.")
    except MemoryError:
        return _fail("There is not enough memory for this.")
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    print(f"kgqa: {message}", file=sys.stderr)
    return 1


def _discard_output() -> None:
    """Point standard output at nothing, or Python would fail to flush it once more as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="kgqa", description=kgqa.__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=CommandParser)
    for module in _COMMAND_MODULES:
        module.add_commands(commands)
    return parser
