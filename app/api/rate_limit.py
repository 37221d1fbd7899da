"""Limiting how often each address may call."""

import ipaddress
import math
import time
from collections.abc import Callable

WINDOW_SECONDS = 60

_SLOTS = 2**16


class RateLimit:
    """Counts requests in fixed windows, by a salted hash of their address.

    No address is kept, and the memory is the same however many call. Two of them share a count once in 65,536 times.
    """

    def __init__(self, per_window: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_window = per_window
        self._clock = clock
        self._counts: list[int] = []
        self._ends = -math.inf

    def wait(self, address: str) -> int:
        """Count a request. Gives 0 if it may go ahead, or else the seconds until one may."""
        now = self._clock()
        if now >= self._ends:
            self._counts, self._ends = [0] * _SLOTS, now + WINDOW_SECONDS
        slot = hash((_subscriber(address), self._ends)) % _SLOTS  # two that share a slot part with the next window
        self._counts[slot] += 1
        return 0 if self._counts[slot] <= self._per_window else math.ceil(self._ends - now)


def _subscriber(address: str) -> str | bytes:
    """An IPv6 subscriber can call from any address in a /64."""
    if ":" not in address:
        return address
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:  # a proxy may forward any text
        return address
    return str(parsed.ipv4_mapped) if parsed.ipv4_mapped else parsed.packed[:8]
