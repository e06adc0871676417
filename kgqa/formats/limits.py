"""The largest graph that is read."""

from kgqa.errors import KgqaError

MAX_BYTES = 2_000_000_000  # of one file, uncompressed
MAX_LINE = 1_000_000  # characters
MAX_TRIPLES = 20_000_000  # also of rows, skipped ones included
MAX_ENTITIES = 5_000_000
MAX_RELATIONS = 5_000
MAX_RATIO = 400  # graphs compress up to about a hundredfold
ANY_RATIO = 20_000_000  # bytes to which a file may expand whatever its size


def too_many(what: str, limit: int, cure: str = "Give a part of the graph.") -> KgqaError:
    return KgqaError(f"The graph has more than {limit:,} {what}, which is the limit. {cure}")


def check_size(name: str, size: int, packed: int) -> None:
    """`size` bytes came from `packed` bytes of the file."""
    if size > MAX_BYTES:
        raise KgqaError(f"{name} holds more than {MAX_BYTES // 10**9} GB, which is the limit. Give a part of it.")
    if size > max(ANY_RATIO, MAX_RATIO * packed):
        raise KgqaError(
            f"{name} expands to more than {MAX_RATIO} times its size, which is the limit for a compressed file. "
            "If you trust it, unpack it first."
        )
