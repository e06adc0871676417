"""DSSAGN's Tables 3 to 5 beside the results in `train/dssagn/results`: `python benchmarks/dssagn/tables.py`."""

import json

from kgqa.evaluation.measure import wilson
from kgqa.evaluation.papers import DSSAGN
from kgqa.evaluation.report import markdown_table
from kgqa.paths import RECIPES

RESULTS = {path.stem: json.loads(path.read_bytes()) for path in (RECIPES / "dssagn" / "results").glob("*.json")}
SPLITS = {
    "CSQA IHdev": ("csqa", "dev"),
    "CSQA IHtest": ("csqa", "test"),
    "OBQA dev": ("obqa", "dev"),
    "OBQA test": ("obqa", "test"),
}
BASELINES = {  # the paper's Table 3
    "R-GCN": (56.72, 53.90, 63.51, 61.83),
    "GconAttn": (56.37, 53.64, 62.62, 61.21),
    "KagNet": (55.77, 56.39, 64.77, 61.83),
    "MHGRN": (60.12, 56.93, 67.40, 66.15),
    "Rce-KGQA": (61.52, 59.18, 67.72, 66.45),
}
PAPER_MINUTES = {"csqa": (21.21, 4.33), "obqa": (17.21, 2.12)}  # its Table 4: training and testing
SHIPPED = {
    "`full`": ("", "full"),
    "the encoder with no graph": ("", "text alone"),
    "`full` on a shuffled graph": ("-shuffled", "full"),
    "`full`, `--no-book`": ("", "no book"),
    "no graph and no book": ("", "text alone, no book"),
    **{f"`{name}`": ("", name) for name in ("dssagn", "no-syntax", "no-gcn", "linear-scorer")},
    "`full`, `--no-text`: the graph alone": ("", "no text"),
}


def cells(suffix: str, model: str) -> list[str]:
    def cell(exam: str, split: str) -> str:
        results = RESULTS[exam + suffix][split]
        if not (figures := results["models"].get(model)):
            return ""
        shares = (figures["hits@1"], *wilson(figures["hits@1"], results["questions"]))
        return "{:.1f} ({:.1f} to {:.1f})".format(*(100 * share for share in shares)) + "\\*" * (figures["p"] < 0.05)

    return [cell(*where) for where in SPLITS.values()]


def beside(ours: list[str], theirs: tuple[float, ...] | None) -> list[str]:
    papers = [f"{figure:.1f}" for figure in theirs] if theirs else [""] * len(ours)
    return [cell for pair in zip(papers, ours, strict=True) for cell in pair]


def minutes(model: str) -> list[str]:
    row = []
    for exam in PAPER_MINUTES:
        results = RESULTS[f"{exam}-bert"]
        spent = results["training minutes"]
        row.append(f"{spent['adapter'] + spent['graph and encoding'] + spent[model]:.1f}")
        row.append(f"{results['test']['models'][model]['seconds'] / 60:.2f}")
    return row


def main() -> None:
    rows = [["", *(cell for title in SPLITS for cell in ("paper", title))]]
    rows += [[name, *beside([""] * len(SPLITS), figures)] for name, figures in BASELINES.items()]
    rows += [[title, *beside(cells("-bert", model), figures)] for model, (title, figures) in DSSAGN.items()]
    rows.append(["control: no graph", *beside(cells("-bert", "text alone"), None)])
    rows.append(["control: shuffled graph", *beside(cells("-bert-shuffled", "full"), None)])
    rows.append(["the ComplEx score alone", *beside(cells("-bert", "no text"), None)])
    print(markdown_table("Accuracy with BERT-base (Tables 3 and 5):", rows))
    rows = [["", *(f"{exam.upper()}, {phase}" for exam in PAPER_MINUTES for phase in ("training", "test"))]]
    rows.append(["DSSAGN, in the paper", *(str(figure) for pair in PAPER_MINUTES.values() for figure in pair)])
    rows += [[title, *minutes(model)] for model, (title, _) in DSSAGN.items()]
    print(markdown_table("Minutes (Table 4):", rows))
    rows = [["", *SPLITS], *([title, *cells(*which)] for title, which in SHIPPED.items())]
    print(markdown_table("The shipped workspaces:", rows))
    print("Without choices:", RESULTS["csqa"]["no choices"])


if __name__ == "__main__":
    main()
