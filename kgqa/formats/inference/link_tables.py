"""Recognising tables whose rows are no things of their own, but links between others or more facts about them."""

import re

import numpy as np

from kgqa.errors import KgqaError
from kgqa.formats.inference import titles
from kgqa.formats.inference.links import id_spaces
from kgqa.formats.inference.plan import Column, Link, Plan
from kgqa.formats.inference.value_types import guess_type
from kgqa.formats.tabular.cells import positions


def settle_roles(plans: list[Plan]) -> None:
    """Once the links are known, turn link tables into edges, and give every linking column its role."""
    links = [(plan, column.link) for plan in plans for column in plan.columns if column.link]
    pointed_at = {target for plan, link in links for target in link.tables if target is not plan}
    for plan in plans:
        if plan.role == "things":
            _settle(plan, plan in pointed_at or plan.given.role == "things")
        for column in plan.having(None):
            column.role = "link" if column.link else "value"
        for column in plan.having("link"):
            column.label = column.given.label or _link_label(column)


def _link_label(column: Column) -> str:
    if column.link and column.link.with_columns:
        return column.link.tables[0].kind or column.title
    label = titles.without_id(column.title)
    is_cryptic = len(label) < 3 or not titles.stem_of(column.words)
    return column.link.tables[0].kind or label if column.link and is_cryptic else label


def _settle(plan: Plan, holds_things: bool) -> None:
    links = [column for column in plan.columns if column.link]
    lists_values = len(plan.columns) == 2 and not holds_things and _is_named_after(plan, links)  # as customer_tags does
    if lists_values or (plan.has_guessed_names and any(column.role == "key" for column in links)):
        for column in plan.having("name"):
            column.role = column.given.role
    borrowed = [column for column in links if column.role in ("key", "name") and not column.given.role]
    is_named = any(column.link is None for column in plan.having("name"))
    key = next((column for column in plan.having("key") if column.link is None), None)
    parts = {part for column in links if column.link for part in column.link.with_columns}
    rest = [column for column in plan.having(None) if not column.link and column not in parts]
    for column in borrowed:
        column.role = None
    if not holds_things and not is_named and not any(column.has_lists for column in links):
        would_lose = bool(rest) and any(
            column.filled < column.size for column in links
        )  # a row with one end is no edge
        if len(links) == 2 and not would_lose and (key is None or not rest or _is_named_after(plan, links)):
            _make_edges(plan, links[0], links[1], key)
            return
        if len(links) == 1 and key is None and len(rest) == 1 and not borrowed and guess_type(rest[0]) == "category":
            plan.relation, rest[0].type = plan.relation or rest[0].label, "category"
            _make_edges(plan, links[0], rest[0], None)
            return
    for column in borrowed[:1]:
        is_event = plan.kind.rpartition(" ")[2] in titles.EVENTS
        if key is None and not is_named and not is_event and column.distinct_share == 1:
            column.role = "key"  # its rows are the things of the other table


def _is_named_after(plan: Plan, links: list[Column]) -> bool:
    """Whether a table is called after what it links, as order_items and film_actor are."""
    words = set(map(titles.singular, plan.kind.split()))
    kinds = {word for column in links if column.link for word in column.link.tables[0].kind.split()}
    return len(words) > 1 and bool(words & kinds) and plan.kind.split()[-1] not in titles.EVENTS


def _make_edges(plan: Plan, head: Column, tail: Column, key: Column | None) -> None:
    plan.role, head.role, tail.role = "edges", "head", "tail"
    if key is not None:
        key.role, key.why = "left out", "it only numbers the links"
    for column in plan.having("kind", "alias", "name"):
        column.role = None
    for column in plan.undecided():
        if re.fullmatch(r"relation(ship)?( type)?|predicate", " ".join(column.words)) and not plan.having("relation"):
            column.role = "relation"
    ends = {word for column in (head, tail) if column.link for word in column.link.tables[0].kind.split()}
    is_only_ends = set(map(titles.singular, plan.kind.split())) <= ends | {"link", "map", "to", "has", "x", "xref"}
    plan.relation = plan.relation or (_link_label(tail) if is_only_ends else plan.table.name)


def separate_id_spaces(plans: list[Plan]) -> None:
    """Where several tables use the same ids, find which one each end of an edge list means, or refuse."""
    spaces = [tables for name, tables in id_spaces(plans).items() if tables[0].id_space == name]
    keyed = [(tables, [key for plan in tables for key in plan.having("key") if not key.link]) for tables in spaces]
    for plan in plans:
        for place, end in enumerate(plan.having("head") + plan.having("tail") if plan.is_edge_list else ()):
            if end.link or plan.having("head kind" if end.role == "head" else "tail kind"):
                continue
            found = [
                (tables, np.any([positions(end.texts, key.texts) >= 0 for key in keys], 0))
                for tables, keys in keyed
                if keys
            ]
            if len(found) < 2 or not (repeated := np.sum([hits for _, hits in found], 0) > 1).any():
                continue
            whole = [tables for tables, hits in found if hits.all()]
            mentioned = [
                tables for word in titles.words_of(plan.table.name) for tables, _ in found
                if titles.singular(word) == tables[0].kind
            ]  # fmt: skip
            if len(mentioned) == 2 or (len(whole) == 1 and not plan.having("relation")):
                end.link = Link(mentioned[place] if len(mentioned) == 2 else whole[0])
                continue
            clash = int(repeated.argmax())
            owners = [tables[0] for tables, hits in found if hits[clash]]
            raise KgqaError(
                f"{plan.table.source}: the id {end.texts[clash].as_py()} in {end.title} is both in "
                f"{owners[0].table.source} and in {owners[1].table.source}, so it is unclear which is meant. Call the "
                f'column after its table, such as {owners[0].kind or "node"}_id, or set to = "{owners[0].id_space}" '
                "for it in a mapping."
            )
