"""The BSEM paper's Tables 2 to 6 beside the results in `train/bsem/results`: `python benchmarks/bsem/tables.py`."""

import json
from collections.abc import Iterable, Sequence

from kgqa.evaluation.papers import BSEM
from kgqa.evaluation.report import markdown_table
from kgqa.paths import RECIPES

RESULTS = {path.stem: json.loads(path.read_bytes()) for path in (RECIPES / "bsem" / "results").glob("*.json")}
HALF = {"1 hop": "metaqa-half-1hop", "2 hops": "metaqa-half-2hop", "3 hops": "metaqa-half-3hop"}
WHOLE = {title: name.replace("-half", "") for title, name in HALF.items()}
WEBQSP = {"half graph": "webqsp-half", "full graph": "webqsp"}
SEEDS = {"seed 0": "metaqa-half-1hop", "seed 1": "metaqa-half-1hop-seed1", "seed 2": "metaqa-half-1hop-seed2"}
MODELS = {
    "embedkgqa": "EmbedKGQA",
    "full": "BSEM",
    "no-joint": "without joint learning",
    "no-contrast": "without contrast learning",
    "no-weights": "without γ",
}
CLAIMS = {
    "full > embedkgqa": "BSEM over EmbedKGQA",
    "no-joint > embedkgqa": "contrast learning alone, over EmbedKGQA",
    "no-contrast > embedkgqa": "joint learning alone, over EmbedKGQA",
    "no-contrast, forward > embedkgqa": "the same, by its forward score",
    "full > no-joint": "joint learning, within BSEM",
    "full > no-contrast": "contrast learning, within BSEM",
    "full > no-weights": "γ, within BSEM",
}


def show(caption: str, rows: Iterable[Sequence[str]]) -> None:
    print(markdown_table(caption, rows))


def ours(name: str, model: str) -> str:
    if model == "gold":
        return f"{100 * RESULTS[name]['gold_query']:.1f}"
    figures = RESULTS[name]["models"][model]
    return "{:.1f} ({:.1f} to {:.1f})".format(*(100 * value for value in (figures["hits@1"], *figures["interval"])))


def accuracy(caption: str, columns: dict[str, str]) -> None:
    def both(measured: str, name: str, papers: str) -> list[str]:
        return [papers, measured] if name in BSEM else [measured]

    rows = [["", *(cell for title, name in columns.items() for cell in both(title, name, "paper"))]]
    for model, title in {"gold": "gold query", **MODELS}.items():
        cells = (both(ours(name, model), name, str(BSEM.get(name, {}).get(model, ""))) for name in columns.values())
        rows.append([title, *(cell for pair in cells for cell in pair)])
    show(caption, rows)


def gain(name: str, claim: str) -> str:
    test = RESULTS[name]["paired"][claim]
    chance = "<0.001" if test["p"] < 0.001 else f"{test['p']:.3f}"
    return f"{100 * test['gain']:+z.1f} ({chance})".replace("-", "−")


def main() -> None:
    accuracy("MetaQA, half graph (Tables 2 and 6):", HALF)
    accuracy("MetaQA, full graph, for which the paper has no figures:", WHOLE)
    accuracy("WebQSP (Tables 3 to 6):", WEBQSP)
    names = [*HALF.values(), *WHOLE.values(), *WEBQSP.values()]
    titles = [f"{graph}, {hops}" for graph in ("half", "full") for hops in HALF] + ["WebQSP half", "WebQSP full"]
    claims = [[title, *(gain(name, claim) for name in names)] for claim, title in CLAIMS.items()]
    alphas = ["BSEM's α, from dev", *(str(RESULTS[name]["models"]["full"]["alpha"]) for name in names)]
    show("Each claimed gain in points, with its p-value:", [["", *titles], *claims, alphas])
    seeds = [[title, *(gain(name, claim) for name in SEEDS.values())] for claim, title in CLAIMS.items()]
    show("The same at 1 hop on the half graph, with three seeds:", [["", *SEEDS], *seeds])
    models = {"full": "`full`", "full, no learned edges": "with predicted edges in place of learned ones"}
    rows = [[title, *(ours(f"full-{name}", model) for name in HALF.values())] for model, title in models.items()]
    show("The project's own model on MetaQA's half graph, one for each hop count:", [["", *HALF], *rows])
    print(f"On WebQSP's half graph: {ours('full-webqsp-half', 'full')}; gold query {ours('full-webqsp-half', 'gold')}.")


if __name__ == "__main__":
    main()
