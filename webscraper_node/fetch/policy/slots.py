"""Sharing `http.concurrency` between hosts, so that those that hang or are slow cannot take it all."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass
from time import monotonic

_QUICK_S = 2.0


@dataclass(eq=False, slots=True)
class Share:
    """One host's part."""

    held: int = 0
    quick_answers: int = 0  # in a row
    has_been_slow: bool = False


class Slots:
    """A free slot goes to the waiting host that holds the fewest.

    A host may always hold one, and one for each quick answer. It gets more only while some slots stay free,
    since a request that hangs does not give its slot back. None is kept free when no host answers quickly.
    """

    def __init__(self, size: int, per_host: int, timeout_s: float) -> None:
        self._size = size
        self._taken = 0
        # New hosts leave more, as others may not have sent their first request yet.
        self._for_new_hosts = max(per_host, size // 2)
        self._for_slow_hosts = max(per_host, size * 3 // 4)
        self._timeout_s = timeout_s
        self._quick_s = min(_QUICK_S, timeout_s / 2)
        self._keeps_free_until = monotonic() + timeout_s
        self._wanting_one: OrderedDict[Share, asyncio.Future[None]] = OrderedDict()
        self._wanting_more: dict[Share, asyncio.Future[None]] = {}

    async def take(self, share: Share) -> None:
        """For one request of a host at a time."""
        if self._taken < self._size and self._may_take(share):
            self._taken += 1
            share.held += 1
            return
        given = asyncio.get_running_loop().create_future()
        (self._wanting_more if share.held else self._wanting_one)[share] = given
        try:
            await given
        except asyncio.CancelledError:
            if not given.cancelled():
                self.give_back(share)
            raise

    def give_back(self, share: Share, took_s: float | None = None) -> None:
        """`took_s` is None if no request was sent."""
        self._taken -= 1
        share.held -= 1
        if took_s is not None and took_s < self._quick_s:
            share.quick_answers += 1
            self._keeps_free_until = monotonic() + self._timeout_s
        elif took_s is not None:
            share.quick_answers, share.has_been_slow = 0, True
        if not share.held and share in self._wanting_more:
            self._wanting_one[share] = self._wanting_more.pop(share)
        self._hand_out()

    def _may_take(self, share: Share) -> bool:
        return (
            share.held < max(1, share.quick_answers)
            or self._taken < (self._for_slow_hosts if share.has_been_slow else self._for_new_hosts)
            or monotonic() > self._keeps_free_until
        )

    def _hand_out(self) -> None:
        while self._taken < self._size:
            if self._wanting_one:
                share, given = self._wanting_one.popitem(last=False)
            elif allowed := list(filter(self._may_take, self._wanting_more)):
                given = self._wanting_more.pop(share := min(allowed, key=lambda each: each.held))
            else:
                return
            if not given.cancelled():
                self._taken += 1
                share.held += 1
                given.set_result(None)
