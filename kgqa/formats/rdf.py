"""RDF, parsed by Oxigraph, which has no way to reach the network."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, parse

from kgqa.errors import KgqaError
from kgqa.formats.draft import ALIAS, Draft, clean
from kgqa.formats.unpacking import Source

FORMATS = {
    **dict.fromkeys((".ttl", ".turtle", ".nt", ".ntriples", ".n3", ".owl", ".rdf"), RdfFormat.TURTLE),
    **dict.fromkeys((".jsonld", ".json"), RdfFormat.JSON_LD),
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
}
"""By a file's ending, where the file is not XML."""
FROM_IRI = ALIAS - 1  # the rank of a name that the IRI gives
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_W3 = re.compile(r"http://www\.w3\.org/(1999/02/22-rdf-syntax-ns|2000/01/rdf-schema|2002/07/owl)#")
_TERMS = re.compile(_W3.pattern + r"(\w*Property|Class|Ontology|Restriction|Datatype|Axiom|AllDisjointClasses)")
_SCHEMA_ORG = re.compile(r"https?://schema\.org/?")
_BASE = "file:///"  # for relative IRIs; it is never opened
_VOCABULARY = "it describes the vocabulary, and not the data"


def read_rdf(source: Source, form: RdfFormat, draft: Draft) -> None:
    """Two passes: the first finds the classes and properties, whose own statements are no facts of the graph."""
    terms, described = set(), set()
    for subject, predicate, thing, _ in _statements(source, form):
        if predicate.value != _TYPE:
            if not _W3.match(predicate.value):
                described.add(_key(source, subject))
        elif isinstance(thing, NamedNode) and _TERMS.fullmatch(thing.value):
            terms.add(_key(source, subject))
    _read(source, form, draft, set() if described <= terms else terms)  # in a file of classes alone, they are the data


def _read(source: Source, form: RdfFormat, draft: Draft, terms: set[str]) -> None:
    labels: dict[str, set[tuple[bool, str]]] = defaultdict(set)
    titles: dict[str, str] = {}

    def node(term: Any) -> int:
        known = len(draft.nodes)
        if (number := draft.node(_key(source, term))) == known:
            if isinstance(term, BlankNode):
                draft.blank.add(number)
            else:
                draft.names[number].add((FROM_IRI, local_name(term.value).replace("_", " ").strip() or term.value))
        return number

    for subject, predicate, thing, _ in _statements(source, form):
        iri, literal = predicate.value, isinstance(thing, Literal)
        title = titles.get(iri) or titles.setdefault(iri, local_name(iri))
        foreign = isinstance(thing, Literal) and not (thing.language or "en").startswith("en")
        reason = ""
        if not isinstance(thing, Literal | NamedNode | BlankNode):
            reason = "it is a statement about a statement"
        elif literal and title in ("label", "prefLabel"):
            labels[key := _key(source, subject)].add((foreign, clean(thing.value)))
            reason = "" if key in terms else draft.describe(node(subject), title, thing.value, iri, foreign)
        elif _key(source, subject) in terms:
            reason = _VOCABULARY
        elif iri == _TYPE and not literal:
            if isinstance(thing, NamedNode) and not _W3.match(thing.value):
                draft.kinds[node(subject)].add(thing.value)
                titles.setdefault(thing.value, local_name(thing.value))
        elif literal:
            reason = draft.describe(node(subject), title, thing.value, iri, foreign)
        else:
            draft.link(node(subject), iri, node(thing))
        if reason:
            about = "[]" if isinstance(subject, BlankNode) else local_name(subject.value)
            draft.skip(source.name, None, reason, f"{about} | {title} | {getattr(thing, 'value', thing)}")
    for iri, title in titles.items():
        draft.labels.setdefault(iri, title)
    draft.labels |= {iri: min(own)[1] for iri, own in labels.items() if min(own)[1] and (iri in titles or iri in terms)}


def local_name(iri: str) -> str:
    tail = re.split(r"[/#]" if "/" in iri or "#" in iri else ":", iri.rstrip("/#"))[-1]
    return clean(unquote(tail)) or iri


def _key(source: Source, term: Any) -> str:
    return f"_:{source.name}:{term.value}" if isinstance(term, BlankNode) else term.value


def _statements(source: Source, form: RdfFormat) -> Iterator[Quad]:
    try:
        if form == RdfFormat.JSON_LD:
            yield from parse(_with_local_context(source), form, base_iri=_BASE, lenient=True)
            return
        with source.path.open("rb") as file:
            file.seek(3 * (file.read(3) == b"\xef\xbb\xbf"))
            yield from parse(file, form, base_iri=_BASE, lenient=True)
    except SyntaxError as error:
        cause = re.sub(r"^Parser error .*?: ", "", error.msg).rstrip(".")
        where = f"{source.name}, line {error.lineno}" if error.lineno else source.name
        raise KgqaError(
            f"{where}: this is not valid {form.name}: {cause[:200]}. Mend it, or export it again."
        ) from error


def _with_local_context(source: Source) -> str:
    """Schema.org's context says little more than where its terms live. Any other would have to be downloaded."""

    def local(context: Any) -> Any:
        if isinstance(context, list):
            return list(map(local, context))
        if isinstance(context, str) and not _SCHEMA_ORG.fullmatch(context):
            raise KgqaError(
                f"{source.name}: its @context is at {context[:200]}, and reading fetches nothing. "
                "Paste that context into the file."
            )
        return {"@vocab": "http://schema.org/", "id": "@id", "type": "@type"} if isinstance(context, str) else context

    def hook(item: dict[str, Any]) -> dict[str, Any]:
        return item | {"@context": local(item["@context"])} if "@context" in item else item

    return json.dumps(json.loads(source.path.read_text(encoding="utf-8-sig"), object_hook=hook))
