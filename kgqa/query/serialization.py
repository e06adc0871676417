"""A query as JSON, and back."""

import json
from functools import cache

from pydantic import TypeAdapter, ValidationError

from kgqa.errors import KgqaError
from kgqa.query.tree import Query


def to_json(query: Query) -> str:
    """Write a query as JSON, with the words of each part."""
    return json.dumps(query, default=vars, allow_nan=False)


def from_json(text: str | bytes) -> Query:
    """Read a query from JSON, in which fields that have their default may be left out. No graph is consulted."""
    try:
        return _adapter().validate_json(text, strict=True)
    except ValidationError as error:
        # Each alternative of a union reports a problem. The one that got furthest is the one that was meant.
        problem = max(error.errors(), key=lambda problem: len(problem["loc"]))
        place = ".".join(str(key) for key in problem["loc"] if not str(key)[:1].isupper())
        raise KgqaError(f"This is not a query. {f'At {place}: ' if place else ''}{problem['msg']}.") from None


@cache
def _adapter() -> TypeAdapter[Query]:
    return TypeAdapter(Query)
