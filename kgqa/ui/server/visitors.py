"""Telling visitors apart by their network addresses, and limiting how fast each may send requests."""

import ipaddress
import math
import os
import time
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from limits import RateLimitItem, RateLimitItemPerHour, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from kgqa.errors import KgqaError
from kgqa.ui.server.refusals import RefusalError

RATES: dict[str, RateLimitItem] = {
    "requests": RateLimitItemPerMinute(1_200),
    "requests for the page's files": RateLimitItemPerMinute(3_000),
    "uploads": RateLimitItemPerMinute(20),
    "wrong passwords": RateLimitItemPerHour(10),
}
_PRIVATE_NETWORKS = "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,127.0.0.0/8,fc00::/7,::1"


def trusted_proxies() -> list[str]:
    """List the networks whose `X-Forwarded-For` is believed: `KGQA_PROXIES`, or in a Space the private ones.

    Each proxy appends the address that it was called from. The header is therefore read from its end, up to the first
    address that is no proxy, and whatever a visitor wrote before that is ignored.
    """
    listed = os.environ.get("KGQA_PROXIES", _PRIVATE_NETWORKS if os.environ.get("SPACE_ID") else "")
    try:
        return [str(ipaddress.ip_network(network, strict=False)) for network in listed.replace(",", " ").split()]
    except ValueError as error:
        raise KgqaError(f"KGQA_PROXIES must list addresses or networks, such as 127.0.0.1. {error}.") from error


def visitor_of(scope: Mapping[str, Any]) -> str:
    """Return the address of a request's sender. An IPv6 address stands for its /64, all of which one line is given."""
    return _visitor_at((scope.get("client") or [""])[0])


@lru_cache(1_024)
def _visitor_at(host: str) -> str:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)


class RateLimits:
    """Counts what each visitor does of each kind in `RATES`."""

    def __init__(self) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def check(self, kind: str, visitor: str) -> None:
        """Refuse a visitor who has used up the allowance of this kind."""
        if not self._limiter.test(rate := RATES[kind], kind, visitor):
            wait = max(math.ceil(self._limiter.get_window_stats(rate, kind, visitor).reset_time - time.time()), 1)
            when = f"{wait} seconds" if wait < 120 else f"{math.ceil(wait / 60)} minutes"
            raise RefusalError(429, f"Too many {kind} came from your address. Try again in {when}.", wait)

    def count(self, kind: str, visitor: str) -> None:
        """Use up one of a visitor's allowance, or refuse the visitor if none is left."""
        self.check(kind, visitor)
        self._limiter.hit(RATES[kind], kind, visitor)
