"""Rate limits, and whom they count against."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from operator import attrgetter

import xxhash

from novinka.api.board import SETS, Board
from novinka.errors import FieldError


class Rate:
    """Each caller may spend a minute's allowance at once, and earns it back evenly (generic cell rate algorithm).

    The accounts are on the board, so a server's workers all draw on one allowance.
    """

    def __init__(self, per_minute: int, board: Board) -> None:
        self.per_minute, self._board = per_minute, board

    def wait(self, caller: str, cost: int, now: float) -> float:
        """Spend, and return 0; or spend nothing, and return the seconds until the caller could."""
        if not self.per_minute:
            return 0
        digest = xxhash.xxh3_64_intdigest(caller.encode())
        places = self._board.allowances[digest % SETS]
        with self._board.locked():
            known = next((place for place in places if place.caller == digest), None)
            paid_off = max(known.paid_off if known else now, now) + 60 * min(cost / self.per_minute, 1)
            if (early := paid_off - now - 60) > 1e-6:
                return early
            place = known or min(places, key=attrgetter("paid_off"))  # whoever owes least is forgotten
            place.caller, place.paid_off = digest, paid_off
        return 0


class Proxies:
    """The reverse proxies whose X-Forwarded-For header is believed."""

    def __init__(self, listed: str) -> None:
        try:
            self._networks = [ip_network(item, strict=False) for item in listed.replace(",", " ").split()]
        except ValueError as error:
            raise FieldError("trusted_proxies", str(error)) from None

    def client(self, peer: str, forwarded_for: str) -> str:
        """The nearest address that is no proxy of ours: anything before it in the header is the client's own claim."""
        client = ""
        for hop in [peer, *reversed(forwarded_for.split(","))]:
            if (address := _address(hop.strip()[:60])) is None:
                break
            client = address.packed[:8].hex()  # with IPv6, one household has a whole /64
            if not any(address in network for network in self._networks):
                break
        return client


@lru_cache(4096)
def _address(text: str) -> IPv4Address | IPv6Address | None:
    if text.startswith("[") or text.count(":") == 1:  # some proxies add the port
        text = text.rpartition("]" if text.startswith("[") else ":")[0].removeprefix("[")
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
