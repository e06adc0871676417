"""Train the reader: `python train/reader/train.py [--out FOLDER]`. The same command goes on after an interruption."""

import argparse
import logging
from pathlib import Path

from kgqa.training.reader.run import read_reader_recipe, train_reader

HERE = Path(__file__).parent

if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--recipe", type=Path, default=HERE / "recipe.toml")
    arguments.add_argument("--out", type=Path, default=Path("reader-trained"), help="its stages are kept in OUT.work")
    arguments.add_argument("--prepare", action="store_true", help="only prepare the tensors, to fit them elsewhere")
    options = arguments.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("kgqa").setLevel(logging.INFO)
    work = options.out.with_name(f"{options.out.name}.work")
    train_reader(read_reader_recipe(options.recipe), HERE / "corpus", work, options.out, options.prepare)
