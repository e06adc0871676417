"""List the lines that cannot be read, and count the others: `python train/reader/check_corpus.py FILE...`."""

import sys
from pathlib import Path

from kgqa.training.reader.corpus import read_domains

if __name__ == "__main__":
    problems: list[str] = []
    domains = [domain for name in sys.argv[1:] for domain in read_domains(Path(name), problems)]
    print(*problems, f"{sum(len(domain.examples) for domain in domains):,} questions, {len(domains)} schemas", sep="\n")
    sys.exit(bool(problems))
