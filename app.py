"""Opens the page: the same as `kgqa serve`."""

import sys

from kgqa.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main(["serve", *sys.argv[1:]]))
