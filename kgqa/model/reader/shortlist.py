"""Cutting a large catalog down to the labels that a question may be about."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kgqa.model.reader.features import labels_of
from kgqa.query.sketch.catalog import Catalog, Field, Link
from kgqa.query.sketch.mentions import Mention
from kgqa.text.label_matching import LabelMatcher

Item = str | Field | Link
MAX_LABELS = 48
SMALL_CATEGORY = 5  # values; a question may mean one of so few without naming it, as "women" does "F"
_MAX_UNSAID = 12
_JOINED_KINDS = 4  # the likeliest kinds, between which the obvious paths are kept


def relevance(
    catalog: Catalog, words: Sequence[str], mentions: Sequence[Mention], matcher: LabelMatcher
) -> dict[Item, float]:
    """Score each label by the words that match it, the mentions that stand for it, and the score of its kinds."""
    matches = matcher.match(words, labels_of(catalog))
    scores = matches.similarity.max(0) + matches.share + 0.3 * matches.abbreviated.any(0)
    own: dict[Item, float] = dict(zip([*catalog.kinds, *catalog.fields, *catalog.links], scores.tolist(), strict=True))
    for mention in mentions:
        meant: list[Item] = [*mention.things, *mention.texts]
        for item in meant:
            own[item] += (2 if mention.certain else 1) / (1 + 0.1 * (len(mention.things) + len(mention.texts)))
    of_kind = {kind: max([own[kind], *(own[f] - 0.2 for f in fields)]) for kind, fields in catalog.fields_of.items()}
    for link in catalog.links:
        for kind in (link.head, link.tail):
            of_kind[kind] = max(of_kind[kind], own[link] - 0.3)
    found: dict[Item, float] = {kind: score + 0.4 * score for kind, score in of_kind.items()}
    found |= {f: own[f] + 0.4 * of_kind[f.kind] + 0.15 * (f.type != "text") for f in catalog.fields}
    return found | {k: own[k] + 0.3 * (of_kind[k.head] + of_kind[k.tail]) for k in catalog.links}


def shortlisted(
    catalog: Catalog, scores: dict[Item, float], limit: int = MAX_LABELS, needed: Sequence[Item] = ()
) -> Catalog:
    """Keep about `limit` labels: those `needed`, the paths between the likeliest kinds, and then the likeliest."""
    if len(scores) <= limit:
        return catalog
    kinds = sorted(catalog.kinds, key=lambda kind: -scores[kind])[:_JOINED_KINDS]
    joining = [hop.link for a in kinds for b in kinds if a < b for hop in catalog.implied_paths(a).get(b, ())]
    kept: set[Item] = set()
    for place, item in enumerate([*needed, *joining, *sorted(scores, key=lambda item: -scores[item])]):
        if place >= len(needed) and len(kept) >= limit:
            break
        kept.update(
            [
                item,
                *([item.kind] if isinstance(item, Field) else (item.head, item.tail) if isinstance(item, Link) else ()),
            ]
        )
    return replace(
        catalog,
        kinds=tuple(kind for kind in catalog.kinds if kind in kept),
        links=tuple(link for link in catalog.links if link in kept),
        fields=tuple(field for field in catalog.fields if field in kept),
    )


def unsaid_values(
    catalog: Catalog, words: Sequence[str], mentions: Sequence[Mention], matcher: LabelMatcher
) -> list[Mention]:
    """Return the categories' values that no word names but some may mean: those of small ones, and similar ones."""
    named = {(field, text) for mention in mentions for field, texts in mention.texts.items() for text in texts}
    values = [(field, value) for field in catalog.fields for value in field.values if (field, value) not in named]
    if not values:
        return []
    similarity = matcher.match(words, [value for _, value in values]).similarity.max(0)
    is_code = np.array([len(value) < 4 and len(field.values) <= SMALL_CATEGORY for field, value in values])
    is_few = np.array([len(field.values) <= SMALL_CATEGORY for field, _ in values])
    scores = similarity + 0.3 * is_code + 0.1 * is_few
    best = [values[place] for place in np.argsort(-scores, kind="stable")[:_MAX_UNSAID] if scores[place] > 0.5]
    return [Mention(value, range(0), texts={field: (value,)}, exact=False) for field, value in best]
