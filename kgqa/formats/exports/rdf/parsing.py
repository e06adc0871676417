"""Parsing RDF files with Oxigraph, which has no way to reach the network."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pyoxigraph import Quad, RdfFormat, parse

from kgqa.errors import KgqaError
from kgqa.formats.exports.json_graphs import check_depth, json_values
from kgqa.formats.limits import MAX_NESTING, too_deep
from kgqa.formats.tabular.decoding import decode
from kgqa.formats.unpacking import Source

TEXT_FORMATS = {
    **dict.fromkeys((".ttl", ".turtle", ".nt", ".ntriples", ".n3", ".owl", ".rdf"), RdfFormat.TURTLE),
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
}
"""The format that each ending stands for, where the file is not XML."""
BASE = "file:///"  # for relative IRIs; it is never opened

_SCHEMA_ORG = re.compile(r"https?://schema\.org/?")
_MAX_CONTEXT_CHAIN = 20  # terms, each defined through the next
_TURTLE_TOKEN = re.compile(
    rb"""<<|>>|<[^>]*+>?|\#[^\r\n]*+|\\."""
    rb"""|\"{3}(?:[^"\\]|\\.|"(?!""))*+(?:\"{3})?|'{3}(?:[^'\\]|\\.|'(?!''))*+(?:'{3})?"""
    rb"""|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?""",
    re.DOTALL,
)
"""The brackets of a quoted triple, and everything within which such brackets are only text."""


def parse_rdf(source: Source, form: RdfFormat) -> Iterator[Quad]:
    """Yield a file's statements. Its blank nodes differ from those of every other file."""
    content = source.path.read_bytes()
    if form == RdfFormat.JSON_LD:
        content = _prepared_json_ld(decode(content, source.name), source.name).encode()
    elif form != RdfFormat.RDF_XML:
        content = decode(content, source.name).encode()
        _check_quoted_triples(content, source.name)
    try:
        yield from parse(content, form, base_iri=BASE, rename_blank_nodes=True, lenient=True)
    except SyntaxError as error:
        cause = re.sub(r"^Parser error .*?: ", "", error.msg).rstrip(".")
        where = f"{source.name}, line {error.lineno}" if error.lineno else source.name
        raise KgqaError(
            f"{where}: this is not valid {form.name}: {cause[:200]}. Mend it, or export it again."
        ) from error


def _check_quoted_triples(content: bytes, name: str) -> None:
    """Refuse triples that are quoted deeply within triples: Oxigraph recurses on them until the process crashes."""
    if content.count(b"<<") <= MAX_NESTING:
        return
    depth = 0
    for token in _TURTLE_TOKEN.finditer(content):
        depth = max(0, depth + (token[0] == b"<<") - (token[0] == b">>"))
        if depth > MAX_NESTING:
            line = content.count(b"\n", 0, token.start()) + 1
            raise too_deep(f"{name}, line {line}")


def _prepared_json_ld(text: str, name: str) -> str:
    """Return the document with every context written out in it, having refused deep nesting."""
    documents = list(json_values(text, name))
    check_depth(documents, name)
    pending: list[Any] = [documents]
    while pending:
        value = pending.pop()
        if isinstance(value, dict) and "@context" in value:
            value["@context"] = _local_context(value["@context"], name)
        items = value.values() if isinstance(value, dict) else value
        pending += [item for item in items if isinstance(item, dict | list)]
    return json.dumps(documents[0] if len(documents) == 1 else documents)


def _local_context(context: Any, name: str) -> Any:
    """Schema.org's context says little more than where its terms live. Any other would have to be downloaded."""
    if isinstance(context, list):
        return [_local_context(part, name) for part in context]
    if isinstance(context, dict):
        _check_definitions(context, name)
    if not isinstance(context, str):
        return context
    if not _SCHEMA_ORG.fullmatch(context):
        raise KgqaError(
            f"{name}: its @context is at {context[:200]}, and reading fetches nothing. Paste it into the file."
        )
    return {"@vocab": "http://schema.org/", "id": "@id", "type": "@type"}


def _check_definitions(context: dict[str, Any], name: str) -> None:
    """Refuse a long chain of terms that are defined through one another, on which Oxigraph also recurses."""
    needs = {}
    for term, definition in context.items():
        texts = [term, *(definition.values() if isinstance(definition, dict) else [definition])]
        mentioned = {part for text in texts if isinstance(text, str) for part in (text, text.partition(":")[0])}
        needs[term] = {other for other in mentioned if other in context and other != term}
    for _ in range(_MAX_CONTEXT_CHAIN):
        if not (needs := {term: open_ for term, needed in needs.items() if (open_ := needed & needs.keys())}):
            return
    raise KgqaError(
        f"{name}: the terms of its @context are defined in a circle, or in too long a chain. Use full IRIs."
    )
