"""Time `kgqa train` from nothing to a measured workspace: `python benchmarks/retrain.py FOLDER [RECIPE...]`."""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path, help="each workspace is written to FOLDER/RECIPE")
    arguments.add_argument("recipes", nargs="*", default=["atlas", "atlas-half"])
    options = arguments.parse_args()
    for recipe in options.recipes:
        out = options.folder / recipe
        if out.with_name(f"{recipe}.work").exists():
            sys.exit(f"{out}.work would be resumed, which is no measure of training. Remove it first.")
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "kgqa", "train", recipe, "--out", out, "--force"], check=True)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
        print(
            f"{recipe}: {(time.perf_counter() - started) / 60:.1f} minutes; largest process {peak:.1f} GB", flush=True
        )


if __name__ == "__main__":
    main()
