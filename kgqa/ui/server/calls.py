"""How a tab of the page declares the calls that its script makes to the server.

Each tab's module has a function `calls(registry, local)` that returns its `Call`s. The server routes them, puts each
request in the call's queue, limits its size and its visitor's rate, and turns any error into `{"error": message}`.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import IO, Any, Literal

MAX_BODY_BYTES = 100_000

QueueName = Literal["quick", "slow", "waiting"]
"""`quick` takes about one pass of the model, and `slow` many passes. `waiting` hardly computes, but may block."""

LOCAL_VISITOR = "local"  # the only visitor of a page that is served with --local
current_visitor: ContextVar[str] = ContextVar("current_visitor", default=LOCAL_VISITOR)
"""The network address of the visitor whose request is being answered. Unlike a request's body, it cannot be forged."""


@dataclass(frozen=True)
class Call:
    """`POST kgqa/call/NAME` passes its JSON body, unchecked, to `run`, and replies with the result as JSON.

    `queue` may be a function that chooses by the body, which it gets as a dictionary that has not been checked either.
    """

    name: str
    run: Callable[[Any], dict[str, Any] | None]
    queue: QueueName | Callable[[dict[str, Any]], QueueName] = "waiting"
    local_only: bool = False
    max_bytes: int = MAX_BODY_BYTES


@dataclass(frozen=True)
class FileUpload:
    """`PUT kgqa/upload?name=NAME` writes its body to the file that `receive(NAME)` opens, and replies with its key.

    Only a page that is served with --local takes such files.
    """

    receive: Callable[[str], AbstractContextManager[tuple[str, IO[bytes]]]]
    max_bytes: int
