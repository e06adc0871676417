"""Limits on the size of the files and graphs that are read."""

from kgqa.errors import KgqaError

MAX_BYTES = 2_000_000_000  # of one file, uncompressed
MAX_LINE = 1_000_000  # characters
MAX_TRIPLES = 20_000_000  # also of rows, skipped ones included
MAX_ENTITIES = 5_000_000
MAX_RELATIONS = 5_000
MAX_TABLES = 1_000
MAX_COLUMNS = 1_000  # of one table
MAX_CELLS = 100_000_000
MAX_NESTING = 100  # of brackets or XML elements, one inside another
MAX_RATIO = 400  # graphs compress up to about a hundredfold
ANY_RATIO = 20_000_000  # bytes to which a file may expand whatever its size


def too_many(what: str, limit: int, cure: str = "Give a part of the graph.") -> KgqaError:
    """Return the error for a graph that has more than `limit` of something."""
    return KgqaError(f"The graph has more than {limit:,} {what}, which is the limit. {cure}")


def too_deep(where: str) -> KgqaError:
    """Return the error for a file whose nesting could overflow a parser's stack."""
    return KgqaError(f"{where}: it is nested more than {MAX_NESTING} deep, which is the limit. Export it again, flat.")


def check_size(name: str, size: int, packed: int, max_bytes: int | None = None) -> None:
    """Refuse a file that has given `size` bytes from `packed` bytes on disk, if that is too much or too dense."""
    limit = MAX_BYTES if max_bytes is None else max_bytes
    if size > limit:
        shown = f"{limit / 10**9:g} GB" if limit >= 10**9 else f"{limit / 10**6:g} MB"
        raise KgqaError(f"{name} holds more than {shown}, which is the limit. Give a part of it.")
    if size > max(ANY_RATIO, MAX_RATIO * packed):
        raise KgqaError(
            f"{name} expands to more than {MAX_RATIO} times its size, which is the limit for a compressed file. "
            "If you trust it, unpack it first."
        )
