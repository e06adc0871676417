"""The figures that the two papers give for their models and ablations."""

import re
from typing import NamedTuple

from kgqa.workspace.checkpoint import Manifest

BSEM: dict[str, dict[str, float]] = {  # its Tables 2 to 6, where "full" is BSEM
    "metaqa-half-1hop": {"gold": 67.7, "embedkgqa": 75.2, "full": 75.6, "no-weights": 75.5},
    "metaqa-half-2hop": {"gold": 48.7, "embedkgqa": 63.7, "full": 65.2, "no-weights": 65.0},
    "metaqa-half-3hop": {"gold": 44.4, "embedkgqa": 43.5, "full": 46.2, "no-weights": 45.5},
    "webqsp-half": {
        "gold": 56.9,
        "embedkgqa": 55.3,
        "full": 60.5,
        "no-joint": 58.4,
        "no-contrast": 57.8,
        "no-weights": 59.8,
    },
    "webqsp": {"embedkgqa": 68.3, "full": 70.8, "no-weights": 70.4},
}
DSSAGN = {  # its Table 5: CommonsenseQA IHdev and IHtest, OpenBookQA dev and test
    "full": ("DSSAGN", (63.22, 62.35, 68.52, 67.38)),
    "no-syntax": ("no syntax (Model 1)", (61.35, 60.52, 66.40, 65.65)),
    "linear-scorer": ("linear scorer (Model 2)", (61.58, 61.88, 66.90, 65.91)),
    "no-gcn": ("no GCN (Model 3)", (62.67, 61.93, 67.89, 66.31)),
}
_DSSAGN_TEST_COLUMNS = {"csqa": 1, "obqa": 3}


class Published(NamedTuple):
    """A paper's figures for one benchmark, and a note on how far they compare with ours."""

    note: str
    figures: dict[str, str]  # by variant, on test


def published(manifest: Manifest) -> Published:
    """Look up what the papers report for a workspace's benchmark."""
    if (column := _DSSAGN_TEST_COLUMNS.get(manifest.graph)) is not None:
        figures = {"dssagn" if name == "full" else name: f"{row[column]:.1f}" for name, (_, row) in DSSAGN.items()}
        return Published("DSSAGN's Table 5, with BERT-base. Its ablations are of DSSAGN, and ours of full.", figures)
    name = manifest.graph + "-half" * manifest.half
    tables = [table for key, table in BSEM.items() if re.sub(r"-\dhop$", "", key) == name]
    if not tables:
        return Published("Neither paper has figures for this graph.", {})
    figures = {
        "bsem" if model == "full" else model: " / ".join(str(table[model]) for table in tables)
        for model in tables[0].keys() - {"gold"}
    }
    data = "for 1, 2 and 3 hops on other halves" if len(tables) > 1 else "on another graph and other questions"
    return Published(f"BSEM's figures, {data}. Its ablations are of BSEM, and ours of full.", figures)
