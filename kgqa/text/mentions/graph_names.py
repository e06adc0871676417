"""The names, texts and days of a graph that a question can mention."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.graph.arrays import as_bools, flatten_lists
from kgqa.graph.edges import Ints, sorted_set
from kgqa.graph.graph import Graph
from kgqa.graph.values import DATE
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.text.mentions.name_table import NameTable, Owner

MAX_TEXT = 200  # characters; a longer text is searched, and never named
_TYPED_ID = r"^([A-Za-z][\w.-]{0,11}\d[\w.-]{0,11}|\d[\w.-]{2,23}|[A-Z]{2,8})$"  # "E17", "1042" or "LHR", and no IRI


def graph_names(catalog: GraphCatalog) -> NameTable:
    """Return the table of each kind's things and each text field's values. The most prominent namesake is first."""
    graph, store = catalog.graph, catalog.graph.entities
    owners: list[Owner] = [kind for kind in catalog.kinds if kind not in catalog.edge_kinds]
    owners += [field for field in catalog.fields if field.type == "text"]
    members = [graph.things[owner] if isinstance(owner, str) else catalog.nodes_of(owner) for owner in owners]
    nodes = np.concatenate(
        [np.zeros(0, np.int64), *(part[np.argsort(-graph.prominence[part], kind="stable")] for part in members)]
    )
    owner_of = np.arange(len(owners)).repeat(list(map(len, members)))
    is_thing = np.array([isinstance(owner, str) for owner in owners], bool)[owner_of]

    plain, unique = store.texts.take(nodes), store.column("name").take(nodes)
    ids = store.column("source_id").take(nodes)
    spellings: list[tuple[Ints, pa.Array]] = [flatten_lists(store.column("aliases").take(nodes))]
    for texts, wanted in (
        (plain, as_bools(pc.less_equal(pc.utf8_length(plain), MAX_TEXT))),
        (unique, is_thing & as_bools(pc.not_equal(unique, plain))),
        (ids, is_thing & as_bools(pc.match_substring_regex(ids, _TYPED_ID))),
    ):
        spellings.append((np.flatnonzero(wanted), texts.filter(wanted)))
    rows = np.concatenate([rows for rows, _ in spellings])
    order = rows.argsort(kind="stable")
    texts, rows = pa.concat_arrays([texts for _, texts in spellings]).take(order), rows[order]
    return NameTable(texts, pc.if_else(is_thing, unique, plain).take(rows), owner_of[rows], owners)


def graph_days(graph: Graph) -> frozenset[str]:
    """Return the days on which the graph's dates fall, such as "2020-03-04"."""
    seconds = graph.entities.numbers[graph.entities.types == DATE]
    days = sorted_set(seconds.astype("datetime64[s]").astype("datetime64[D]").astype(np.int64))
    return frozenset(days.astype("datetime64[D]").astype(str).tolist())
