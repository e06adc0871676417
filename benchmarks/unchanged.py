"""Check that a change to the code leaves the explanations as they were.

    python benchmarks/unchanged.py record before.jsonl.gz --checkout ../an-older-checkout
    python benchmarks/unchanged.py record after.jsonl.gz
    python benchmarks/unchanged.py compare before.jsonl.gz after.jsonl.gz

A recording has the explanations of test questions in every variant of every shipped workspace whose data is present,
and in `full` also under other switches and with choices. The comparison looks at the fields of the first recording,
so a field that was added since is no difference. It exits with 1 if anything differs.
"""

import argparse
import gzip
import json
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OTHER_SWITCHES: tuple[dict[str, Any], ...] = (
    {"graph": False, "alpha": 0.3, "top_k": 7},
    {"backward": False, "learned": True, "predicted": True, "omit": ["the"], "book": False},
)
TOLERANCE = 1e-4  # relative and absolute, since the order of float32 sums may change


def record(out: Path, checkout: Path, names: list[str], count: int, choice_count: int) -> None:
    """Write one JSON line for each explanation. It uses only what every release since 0.4.0 has."""
    sys.path.insert(0, str(checkout))
    import kgqa

    shipped = sorted(path.parent.name for path in (checkout / "checkpoints").glob("*/workspace.json"))
    with gzip.open(out, "wt", encoding="utf-8", compresslevel=1) as file:
        for name in names or shipped:
            try:
                workspace = kgqa.load(name)
            except kgqa.KgqaError as error:
                print(f"{name} is left out: {error}", file=sys.stderr)
                continue
            for setting, asked, options in trials(workspace, choice_count if workspace.manifest.choosing else count):
                for explanation in workspace.ask_many(asked, top=5, **options):
                    print(json.dumps([name, setting, explanation.to_dict()]), file=file)
            print(f"{name} is recorded, with the code in {Path(kgqa.__file__).parent}", flush=True)


def trials(workspace: Any, count: int) -> Iterator[tuple[str, list[Any], dict[str, Any]]]:
    """Yield each setting's title, its questions and its options. Every other question has its topic unmarked."""
    test = workspace.questions("test")
    questions = test[:: max(len(test) // count, 1)][:count]
    asked = [(q.unmarked if place % 2 else q.text, q.choices) for place, q in enumerate(questions)]
    for variant in workspace.manifest.variants:
        yield variant, asked, {"variant": variant}
    for switches in OTHER_SWITCHES:
        yield json.dumps(switches), asked, switches
    answerable = [question for question in questions[: count // 4] if question.answers]
    decoys = ["no such entity", *(question.answers[0] for question in answerable[:2])]
    opposite = [(q.text, () if q.choices else (q.answers[0], *decoys)) for q in answerable]
    yield "choices added or removed", opposite, {}


def differences(before: Any, after: Any, path: str = "") -> Iterator[str]:
    """Yield the path of each field of `before` that has another value in `after`."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key, value in before.items():
            yield from differences(value, after.get(key, ...), f"{path}.{key}")
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for old, new in zip(before, after, strict=True):
            yield from differences(old, new, path)
    elif isinstance(before, float) and isinstance(after, float):
        if not math.isclose(before, after, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield path
    elif before != after:
        yield path


def by_workspace(path: Path) -> dict[str, list[tuple[str, Any]]]:
    recorded = defaultdict(list)
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for name, setting, explanation in map(json.loads, file):
            recorded[name].append((setting, explanation))
    return recorded


def compare(before: Path, after: Path) -> bool:
    """Print a line for each workspace, and return whether the recordings agree."""
    newer, same = by_workspace(after), True
    for name, rows in by_workspace(before).items():
        if [(s, e["question"]) for s, e in rows] != [(s, e["question"]) for s, e in newer[name]]:
            print(f"{name}: the recordings have different questions or variants")
            same = False
            continue
        pairs = zip(rows, newer[name], strict=True)
        found = [(setting, old["question"], set(differences(old, new))) for (setting, old), (_, new) in pairs]
        changed = [row for row in found if row[2]]
        print(f"{name}: {len(changed):,} of {len(rows):,} explanations differ")
        for field, times in Counter(field for _, _, fields in changed for field in fields).most_common(8):
            setting, question, _ = next(row for row in changed if field in row[2])
            print(f"  {field[1:]} in {times:,}, such as {question!r} ({setting})")
        same = same and not changed
    return same


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    recording = commands.add_parser("record")
    recording.add_argument("out", type=Path)
    recording.add_argument("--checkout", type=Path, default=Path(__file__).resolve().parents[1])
    recording.add_argument("--workspace", action="append", default=[], help="default: all shipped")
    recording.add_argument("--questions", type=int, default=200, help="for each workspace")
    recording.add_argument("--choice-questions", type=int, default=24, help="for each multiple-choice workspace")
    comparing = commands.add_parser("compare")
    comparing.add_argument("before", type=Path)
    comparing.add_argument("after", type=Path)
    given = parser.parse_args()
    if given.command == "record":
        record(given.out, given.checkout.resolve(), given.workspace, given.questions, given.choice_questions)
    else:
        sys.exit(not compare(given.before, given.after))
