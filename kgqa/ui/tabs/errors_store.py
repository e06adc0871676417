"""What the Errors tab keeps in memory for its visitors, bounded in bytes in all and for each of them."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class BoundedStore(Generic[Value]):
    """A cache in which a visitor who stores too much loses their own values first, the least recently used.

    A visitor's two newest values are never dropped for that visitor's limit, because a comparison needs both.
    """

    def __init__(self, max_bytes: int, max_visitor_bytes: int) -> None:
        self._max_bytes, self._max_visitor_bytes = max_bytes, max_visitor_bytes
        self._entries: OrderedDict[Hashable, tuple[Value, int, str]] = OrderedDict()
        self._bytes: Counter[str] = Counter()  # by visitor
        self._lock = threading.RLock()

    @property
    def num_bytes(self) -> int:
        return self._bytes.total()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Value, size: int, visitor: str) -> None:
        with self._lock:
            self.discard(key)
            self._entries[key] = value, size, visitor
            self._bytes[visitor] += size
            for old in self._keys_of(visitor)[:-2]:
                if self._bytes[visitor] > self._max_visitor_bytes:
                    self.discard(old)
            while self.num_bytes > self._max_bytes and len(self._entries) > 2:
                self.discard(self._keys_of(max(self._bytes, key=self._bytes.__getitem__))[0])

    def discard(self, key: Hashable) -> None:
        with self._lock:
            if entry := self._entries.pop(key, None):
                _, size, visitor = entry
                self._bytes[visitor] -= size
                if not self._bytes[visitor]:
                    del self._bytes[visitor]

    def _keys_of(self, visitor: str) -> list[Hashable]:
        return [key for key, (_, _, holder) in self._entries.items() if holder == visitor]
