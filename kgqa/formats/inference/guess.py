"""The order in which everything about a set of tables is guessed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from kgqa.errors import KgqaError
from kgqa.formats.inference import edge_lists, headers, titles, value_types
from kgqa.formats.inference.link_tables import settle_roles
from kgqa.formats.inference.links import find_links
from kgqa.formats.inference.plan import Column, Plan
from kgqa.formats.inference.things import BARE_IDS, find_repeats, guess_identity, rows_to_skip, settle_kind
from kgqa.formats.mapping import COLUMN_ROLES, Mapping, TableMapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.table import Table, distinct_names

_UNNAMED = "data frame"


def plan_tables(tables: list[Table], mapping: Mapping, columns: Sequence[str], report: Report) -> list[Plan]:
    """Decide how each table is read. `columns` names the head, relation and tail of the edge lists among them."""
    tables = _with_distinct_names(tables)
    plans = [_plan(table, given, columns, len(tables), report) for table, given in _settings(tables, mapping)]
    if columns and plans and not any(edge_lists.given_ends(plan, columns) for plan in plans if plan.is_edge_list):
        first = plans[0].table
        raise KgqaError(
            f"{first.source} has no columns {', '.join(columns)}. It begins with: {', '.join(first.header)[:200]}. "
            + edge_lists.GIVE_COLUMNS
        )
    read = [plan for plan in plans if plan.role != "left out"]
    for plan in read:
        as_written = plan.having("key", "head", "relation", "tail", "left out")
        value_types.drop_empty_words(plan, [c for c in plan.columns if c.type or c not in as_written], report)
    for plan in read:
        if plan.role == "things":
            guess_identity(plan, [other for other in read if other is not plan])
            find_repeats(plan, report)
        for column in plan.columns:
            if column.separator or (plan.role == "things" and column.role in (None, "value", "link", "alias", "kind")):
                value_types.split_lists(column)
    _share_id_spaces(read)
    find_links(read)
    settle_roles(read)
    for plan in read:
        if plan.role == "things":
            settle_kind(plan, {other.kind.lower() for other in read})
    for plan in read:
        _finish(plan, {other.kind.lower() for other in read if other.role == "things"}, report)
    return plans


def _with_distinct_names(tables: list[Table]) -> list[Table]:
    ordered = sorted(tables, key=lambda table: (table.name, table.source))
    return [
        replace(t, name=name)
        for t, name in zip(ordered, distinct_names(t.name or _UNNAMED for t in ordered), strict=True)
    ]


def _settings(tables: list[Table], mapping: Mapping) -> list[tuple[Table, TableMapping]]:
    """Pair each table with its settings. A mapping of one table fits one table of any name, such as next month's."""
    given = mapping.tables
    if len(tables) == len(given) == 1:
        given = {tables[0].name: next(iter(given.values()))}
    if unknown := sorted(given.keys() - {table.name for table in tables}):
        names = ", ".join(table.name for table in tables) or "none"
        raise KgqaError(f"The mapping has a table {unknown[0]}, which is not among those given: {names[:300]}.")
    return [(table, table.declared.overridden_by(given.get(table.name, TableMapping()))) for table in tables]


def _plan(table: Table, given: TableMapping, columns: Sequence[str], tables: int, report: Report) -> Plan:
    """Decide whether a table is an edge list or holds things. Link tables are recognised later."""
    if given.role == "left out":
        report.note(f"{table.source} is left out.")
        return Plan(table.take(np.arange(0)), given)
    plan = Plan(table.without_header() if given.header is False else table, given)
    if unknown := sorted(given.columns.keys() - set(plan.table.titles)):
        known = ", ".join(plan.table.titles)[:300]
        raise KgqaError(f"The mapping has a column {unknown[0]}, which {table.source} lacks. It has: {known}.")
    plan.role = plan.role or (
        "edges" if plan.having("head", "tail") else "things" if plan.having("key", "name") else None
    )
    if plan.role != "things":
        try:
            plan = _as_edge_list(plan, columns, tables == 1, report)
        except KgqaError as error:
            if tables == 1 or given.role or table.separator:  # a sheet may hold something else than data
                raise
            report.note(f"This table is not read. {error}")
            return Plan(table.take(np.arange(0)), TableMapping(role="left out"))
    plan.role = plan.role or "things"
    if stray := [column for column in plan.columns if column.role not in (None, *COLUMN_ROLES[plan.role])]:
        raise KgqaError(
            f"{table.source}: {stray[0].title} cannot be a {stray[0].role} in a table of {plan.role}. "
            f"Its role can be: {', '.join(COLUMN_ROLES[plan.role])}."
        )
    for role in ("key", "head", "relation", "tail"):
        if len(several := plan.having(role)) > 1:
            raise KgqaError(f"{table.source}: only one of {several[0].title} and {several[1].title} can be the {role}.")
    if plan.role == "things" and (skipped := {why: rows for why, rows in rows_to_skip(plan).items() if rows.any()}):
        for reason, rows in skipped.items():
            plan.table.skip(report, rows, reason)
        plan = Plan(plan.table.take(~np.any(list(skipped.values()), 0)), given)
        plan.role = "things"
    return plan


def _as_edge_list(plan: Plan, columns: Sequence[str], is_alone: bool, report: Report) -> Plan:
    """Return the plan with the roles of an edge list, if it is one."""
    table, given = plan.table, plan.given
    if plan.having("head") and plan.having("tail"):
        plan.role, plan.is_edge_list = "edges", not any(end.given.to for end in plan.having("head", "tail"))
        if not plan.having("relation") and not given.relation:
            _name_relation(plan, report)
        return plan
    by_number = bool(columns) and all(map(str.isdecimal, columns))
    ends = edge_lists.given_ends(plan, columns) if columns and not by_number else None
    ends = ends or (None if table.primary_key and table.foreign_keys else edge_lists.titled_ends(plan))
    is_headless = given.header is False
    if not ends and given.header is None and headers.lacks_header(plan):
        is_numbered = headers.is_numbered_header(plan)
        plan = Plan(replace(table, header_line=None if is_numbered else table.header_line).without_header(), given)
        plan.has_header, is_headless = (None if is_numbered else False), True
    holds_nodes = not (is_alone or ends or is_headless) and any(titles.is_id(c.words) for c in plan.columns[:1])
    if by_number and not holds_nodes:
        ends = edge_lists.given_ends(plan, columns)
    elif is_headless and not columns:
        ends = edge_lists.headless_ends(plan)
        _note_first_row(plan, ends[1], report)
    ends = ends or edge_lists.untitled_ends(plan)
    if not ends and plan.role == "edges":
        free = plan.having(None, "head", "tail")
        if len(free) < 2:
            raise KgqaError(f"{table.source} needs a column for the head and one for the tail.")
        ends = (
            next(c for c in free if c.role != "tail"),
            None,
            next(c for c in reversed(free[:2] + plan.having("tail"))),
        )
    if ends:
        edge_lists.assign_ends(plan, ends)
        if not plan.having("relation") and not given.relation:
            _name_relation(plan, report)
    return plan


def _name_relation(plan: Plan, report: Report) -> None:
    table = plan.table
    plan.relation = table.name if titles.kind_of(table.name) else table.other_name or table.name
    if table.name.startswith(_UNNAMED):
        plan.relation = "linked to"
    report.note(f"{table.source} has no column for the relation, so each edge is called '{plan.relation}'.")


def _note_first_row(plan: Plan, relation: Column | None, report: Report) -> None:
    if relation and relation.filled > 5 * len(relation.texts) and relation.counts[relation.codes[0]] == 1:
        cells = ", ".join(column.texts[0].as_py() for column in plan.columns if column.filled)
        report.note(
            f"{plan.table.source}: line {plan.table.lines[0]} ({cells[:80]}) was read as a triple. If it is a header, "
            "give its titles with --columns HEAD,RELATION,TAIL."
        )


def _share_id_spaces(plans: list[Plan]) -> None:
    """Tables such as orders_2023 and orders_2024 are parts of one, if they share their titles but no key."""
    parts = defaultdict(list)
    for plan in plans:
        if plan.role == "things" and plan.having("key") and not plan.given.id_space:
            parts[plan.kind, plan.table.titles].append(plan)
    for group in parts.values():
        keys = pa.concat_arrays([plan.having("key")[0].texts for plan in group])
        if len(group) > 1 and len(keys.unique()) == len(keys):
            for plan in group:
                plan.id_space = group[0].table.name


def _finish(plan: Plan, kinds: set[str], report: Report) -> None:
    for column in plan.having("value"):
        column.type = column.type or value_types.guess_type(column)
        # A thing that only edges have could not be reached, and one of a table's kind would be counted with its rows.
        is_unfit = plan.role == "edges" or (titles.kind_of_values(column.label) in kinds and not column.given.type)
        if column.type == "category" and is_unfit:
            column.type = "text"
    if (key := plan.first("key")) and not key.link and _is_worth_asking(key, plan):
        key.type = key.type or ("number" if key.is_integer and not key.numbers.is_code.any() else "text")
    for part in parts if len(parts := plan.having("name")) > 1 else ():
        part.type = part.type or (None if part.given.role else "text")
    value_types.choose_formats(plan.having("value", "key"), plan.table, report)
    if plan.role == "things":
        value_types.merge_numbered(plan)
    source = plan.table.source
    if left_out := [f"{c.title} ({c.why})" if c.why else c.title for c in plan.having("left out")]:
        report.note(f"{source}: these columns are left out: {', '.join(left_out)}.")
    if not len(plan.table):
        report.note(f"{source} has no rows.")
    elif empty := [column.title for column in plan.having("value", "link") if not column.filled]:
        report.note(f"{source}: these columns are empty: {', '.join(empty)}.")


def _is_worth_asking(key: Column, plan: Plan) -> bool:
    """An order number, a product code or a database's primary key is a fact. A file's bare "id" only joins its rows."""
    if key.title in plan.table.declared.columns:  # another tool's id
        return False
    return bool(plan.table.primary_key) or titles.plain(key.title) not in BARE_IDS
