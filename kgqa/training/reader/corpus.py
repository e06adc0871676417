"""Files of questions with their sketches, under the schemas that they ask about. See `train/reader/README.md`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast

from kgqa.errors import KgqaError
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.catalog import Catalog, Field, FieldType, Link
from kgqa.query.sketch.notation import parse_sketch, write_sketch
from kgqa.query.sketch.tree import Sketch

_ENTRY = re.compile(
    r"\s*(`[^`]+`|\w+)\s*(?:(number|date|boolean|text)|\[([^\]]*)\]|(->>|->|<->)\s*(`[^`]+`|\w+))\s*(?:,|$)"
)
_ARROW, _UNMET = " => ", re.compile(r"(?:^| )! ")


class Example(NamedTuple):
    """A question that cannot be answered has `unmet` words. Its sketch, if any, is what it asks without them."""

    question: str
    sketch: Sketch | None
    unmet: tuple[str, ...] = ()


@dataclass
class Domain:
    """One schema with the questions about it. A domain is held out whole, or not at all."""

    name: str
    catalog: Catalog
    examples: list[Example] = field(default_factory=list)


def read_domains(path: Path, problems: list[str] | None = None) -> list[Domain]:
    """Read a file. A line that cannot be read is an error, or is added to `problems` if that is given."""
    domains: list[Domain] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if line.startswith("schema "):
                domains.append(Domain(line.removeprefix("schema ").strip(), Catalog((), (), ())))
            elif _ARROW in line:
                domains[-1].examples.append(_example(line, domains[-1].catalog))
            elif line.startswith("kind "):
                domains[-1].catalog = _with_kind(domains[-1].catalog, line)
            elif line.strip() and not line.startswith("#"):
                raise KgqaError("expected `schema NAME`, `kind NAME: ...` or `QUESTION => SKETCH`")
        except KgqaError as error:
            if problems is None:
                raise KgqaError(f"{path}, line {number}: {error}.") from error
            problems.append(f"{path.name}:{number}: {error}: {line}")
    return domains


def write_domains(path: Path, domains: Iterable[Domain]) -> None:
    path.write_text("".join(f"{line}\n" for domain in domains for line in _lines(domain)), encoding="utf-8")


def _example(line: str, catalog: Catalog) -> Example:
    if missing := {link.tail for link in catalog.links} - set(catalog.kinds):
        raise KgqaError(f"a link leads to {min(missing)}, which is no kind")
    question, _, answer = line.partition(_ARROW)
    text, *unmet = _UNMET.split(answer.strip(), 1)
    words = tuple(unmet[0].lower().split()) if unmet else ()
    if absent := [word for word in words if word not in question.lower()]:
        raise KgqaError(f"'{absent[0]}' is not in the question")
    return Example(question.strip(), canonical(parse_sketch(text, catalog)) if text or not words else None, words)


def _with_kind(catalog: Catalog, line: str) -> Catalog:
    if not (heading := re.match(r"kind\s+(`[^`]+`|\w+)\s*:?", line)):
        raise KgqaError("expected the name of a kind")
    kind, rest = heading[1].strip("`"), line[heading.end() :].strip()
    if unread := _ENTRY.sub("", rest):
        raise KgqaError(f"'{unread}' is no field or link")
    links, fields = list(catalog.links), list(catalog.fields)
    for label, value_type, values, arrow, tail in _ENTRY.findall(rest):
        if arrow:
            links.append(
                Link(kind, label.strip("`"), tail.strip("`"), arrow != "->", arrow == "<->" and tail == heading[1])
            )
        else:
            listed = tuple(value.strip() for value in values.split("|")) if values else ()
            fields.append(Field(kind, label.strip("`"), cast(FieldType, value_type or "text"), listed))
    return Catalog((*catalog.kinds, kind), tuple(links), tuple(fields))


def _lines(domain: Domain) -> Iterator[str]:
    catalog = domain.catalog
    yield f"schema {domain.name}"
    for kind in catalog.kinds:
        entries = [
            f"`{f.label}` " + (f"[{'|'.join(f.values)}]" if f.values else f.type) for f in catalog.fields_of[kind]
        ]
        for link in (link for link in catalog.links if link.head == kind):
            entries.append(f"`{link.label}` {'<->' if link.symmetric else '->>' if link.many else '->'} `{link.tail}`")
        yield f"kind `{kind}`: {', '.join(entries)}"
    for question, sketch, unmet in domain.examples:
        answer = [*([write_sketch(sketch, catalog)] if sketch else []), *(["!", *unmet] if unmet else [])]
        yield question + _ARROW + " ".join(answer)
