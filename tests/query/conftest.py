import datetime as dt

import numpy as np
import pyarrow as pa
import pytest

from kgqa.graph.builder import GraphBuilder


@pytest.fixture(scope="session")
def firm():
    """Five invented people, three departments (Legal has nobody) and two products."""
    builder = GraphBuilder()
    people = ann, bo, cy, _, _ = builder.add_things(["Ann", "Bo", "Cy", "Di", "Ed"], "person")
    sales, lab, _ = builder.add_things(["Sales", "Lab", "Legal"], "department")
    tea, jam = products = builder.add_things(["tea", "jam"], "product")
    days = [dt.date(1999, 3, 4), dt.date(1999, 12, 31), dt.date(2000, 1, 1), dt.date(2004, 3, 1), None]
    builder.add_edges(people, "WORKS_IN", np.array([sales, sales, lab, lab, lab]))
    builder.add_edges(people, "manager", np.array([-1, ann, ann, cy, cy]))
    builder.add_edges(people, "salary", builder.add_values(pa.array([90, 50, 50, 70, None])))
    builder.add_edges(people, "start date", builder.add_values(pa.array(days), [None, None, "2000", None, None]))
    builder.add_edges(people, "city", builder.add_values(pa.array(["Oslo", "Rome", "Oslo", None, "Oslo"])))
    builder.add_edges(people, "retired", builder.add_values(pa.array([False, True, False, False, False])))
    builder.add_edges(products, "discount", builder.add_values(pa.array([0.1, 0.2]), ["10%", "20%"]))
    quantities = {"quantity": builder.add_values(pa.array([2, 2, 1, 5]))}
    builder.add_edges(np.array([bo, bo, bo, cy]), "bought", np.array([tea, tea, jam, tea]), quantities)
    return builder.build()
