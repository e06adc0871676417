"""The entry point of the `kgqa` command."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

import kgqa
from kgqa.cli import analyse, ask, data, evaluate, hosting, inspect, notes, probe, serve, train
from kgqa.cli.options import CommandParser
from kgqa.errors import KgqaError

_COMMAND_MODULES = (serve, ask, evaluate, probe, analyse, notes, train, inspect, hosting, data)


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
        print(f"kgqa: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # `kgqa ask --file ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"kgqa: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.", file=sys.stderr)
        return 1
    except MemoryError:
        print("kgqa: There is not enough memory for this.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="kgqa", description=kgqa.__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=CommandParser)
    for module in _COMMAND_MODULES:
        module.add_commands(commands)
    return parser
