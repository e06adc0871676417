"""Time `kgqa train` from nothing to a measured workspace: `python benchmarks/retrain.py FOLDER [RECIPE...]`.

Other options, such as `--only-full`, go to `kgqa train`.
"""

import argparse
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def peak_memory(command: list[str]) -> int:
    """Run a command, and return the most bytes that it and its workers held at once. Shared pages count once."""
    peak = 0
    with psutil.Popen(command) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_full_info().pss for each in (process, *process.children(True))))
            time.sleep(1)
    if process.returncode:
        sys.exit(process.returncode)
    return peak


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path, help="each workspace is written to FOLDER/RECIPE")
    arguments.add_argument("recipes", nargs="*", default=["atlas", "atlas-half"])
    options, passed_on = arguments.parse_known_args()
    for recipe in options.recipes:
        out = options.folder / recipe
        if out.with_name(f"{recipe}.work").exists():
            sys.exit(f"{out}.work would be resumed, which is no measure of training. Remove it first.")
        started = time.perf_counter()
        peak = peak_memory([sys.executable, "-m", "kgqa", "train", recipe, "--out", str(out), "--force", *passed_on])
        print(f"{recipe}: {(time.perf_counter() - started) / 60:.1f} minutes, {peak / 1e9:.1f} GB", flush=True)


if __name__ == "__main__":
    main()
