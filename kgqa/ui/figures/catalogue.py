"""The function that draws each named figure."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from kgqa.ui.figures import analysis_charts, scores
from kgqa.ui.figures.drawing import Drawing
from kgqa.ui.figures.names import COLUMN_WIDTH
from kgqa.ui.figures.schema import schema_figure
from kgqa.ui.figures.subgraph import subgraph_figure
from kgqa.ui.figures.tree import tree_figure

POINTS_A_CENTIMETRE = 72 / 2.54


def draw(source: Any, name: str, width: float = COLUMN_WIDTH, effects: Mapping[str, float] | None = None) -> Drawing:
    """Lay out a figure of an explanation, a selection or a graph, at a width in centimetres."""
    figures: dict[str, Callable[[Drawing, Any], None]] = {
        "subgraph": subgraph_figure,
        "tree": partial(tree_figure, effects=effects),
        "scores": scores.scores_figure,
        "ranks": scores.ranks_figure,
        "answers": scores.answer_chart,
        "causes": analysis_charts.causes_chart,
        "groups": analysis_charts.groups_chart,
        "slices": analysis_charts.slices_chart,
        "alpha": analysis_charts.alpha_chart,
        "scatter": analysis_charts.scatter_chart,
        "reliability": analysis_charts.reliability_chart,
        "schema": schema_figure,
    }
    figures[name](drawing := Drawing(width * POINTS_A_CENTIMETRE), source)
    return drawing
