import numpy as np
import pyarrow as pa

from kgqa.graph.builder import GraphBuilder
from kgqa.query.sketch.catalog import Field, Link
from kgqa.query.sketch.graph_catalog import graph_catalog
from kgqa.text.mentions.graph_names import graph_days, graph_names


def test_a_catalog_has_kinds_links_fields_and_a_kind_for_edges_with_values(firm):
    catalog, bought = graph_catalog(firm), Link("person", "bought", "product", many=True)
    assert (catalog.kinds, catalog.edge_kinds) == (("person", "department", "product", "bought"), {"bought": bought})
    assert set(catalog.links) == {
        *(bought, Link("person", "WORKS_IN", "department"), Link("person", "manager", "person")),
        *(Link("bought", "person", "person"), Link("bought", "product", "product")),
    }
    assert set(catalog.fields) == {
        *(Field("person", "city", "text", ("Oslo", "Rome")), Field("person", "retired", "boolean")),
        *(Field("person", "salary", "number"), Field("person", "start date", "date")),
        *(Field("product", "discount", "number"), Field("bought", "quantity", "number")),
    }
    assert graph_days(firm) == {"1999-03-04", "1999-12-31", "2000-01-01", "2004-03-01"}


def test_bare_names_become_a_field_and_strays_are_left_out():
    builder = GraphBuilder()
    kinds = [["book", "novel"]] * 50 + [["book"]] * 50
    names = ["Emma", "Emma", *(f"Book {i}" for i in range(98))]
    books = builder.add_things(names, kinds, [f"B{i}" for i in range(100)])
    genres = builder.add_things(["horror", "science fiction"], "genre", aliases=[[], ["sci-fi"]])
    builder.add_edges(books, "genre", np.resize(genres, 100))
    builder.add_edges(books[:1], "genre", books[1:2])
    builder.add_edges(books, "pages", builder.add_values(pa.array(range(100))))
    builder.add_edges(books[1:2], "pages", builder.add_values(pa.array(["many"])))
    catalog = graph_catalog(builder.build())
    assert (catalog.kinds, catalog.links) == (("book", "novel"), ())
    genre, pages = catalog.fields_of["book"]
    assert (genre.values, pages.type) == (("horror", "science fiction"), "number")
    names = graph_names(catalog)
    assert names.spelled("scifi")[genre] == ("science fiction",)
    assert set(names.spelled("emma")["novel"]) == {"Emma (B0)", "Emma (B1)"}
    assert names.spelled("b77") == {"book": ("Book 75",)}


def test_a_graph_without_edges_has_only_kinds():
    builder = GraphBuilder()
    builder.add_things(["Ann"], "person")
    catalog = graph_catalog(builder.build())
    assert (catalog.kinds, catalog.fields, graph_names(catalog).spelled("ann")) == (
        ("person",),
        (),
        {"person": ("Ann",)},
    )
