"""`results.json`, in which a workspace keeps each variant's figures on its test questions."""

import json
from pathlib import Path
from typing import Any

from kgqa.output_files import replacing
from kgqa.workspace.stored_files import RESULTS, damaged, record_files, verify_files

EFFECTS = "effects"  # the key, among the figures of `full`, of what each switch and variant changes


def read_results(folder: Path) -> dict[str, Any]:
    """The figures by variant, or nothing for a workspace that was never measured. A damaged file is refused."""
    path = folder / RESULTS
    if not verify_files(folder, RESULTS) and not path.exists():
        return {}
    try:
        results = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise damaged(path, str(error)) from error
    figures = results.values() if isinstance(results, dict) and "full" in results else [None]
    if not all(isinstance(summary, dict) and "questions" in summary for summary in figures):
        raise damaged(path, "it does not hold each variant's figures")
    return dict(results)


def read_effects(folder: Path) -> dict[str, Any]:
    """The fields of each `Effect`, by the name of its switch or variant. Older workspaces have none."""
    return dict(read_results(folder).get("full", {}).get(EFFECTS, {}))


def write_results(folder: Path, results: dict[str, Any]) -> None:
    """Store the figures by variant, and enter their checksum into the manifest."""
    with replacing(folder / RESULTS) as temporary:
        temporary.write_bytes(json.dumps(results, indent=1).encode() + b"\n")
    record_files(folder, [folder / RESULTS])
