"""Which addresses may be connected to."""

import re
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from novinka.errors import FieldError

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")
_HOST_NAME = re.compile(r"[\w-]+(\.[\w-]+)*\.?")


class AddressRule:
    """Public addresses, and whatever a comma-separated list of host names, addresses and CIDR ranges adds."""

    def __init__(self, allow_hosts: str = "") -> None:
        self._names: set[str] = set()
        self._ranges: list[IPv4Network | IPv6Network] = []
        for entry in allow_hosts.replace(",", " ").split():
            try:
                self._ranges.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                if not _HOST_NAME.fullmatch(entry):
                    cause = (
                        f"{entry!r:.100} is not a host name, an address or a CIDR range; leave out any scheme or port"
                    )
                    raise FieldError("NOVINKA_ALLOW_HOSTS", cause) from None
                self._names.add(entry.lower().rstrip("."))

    def allows(self, host: str, address: str) -> bool:
        """Whether to connect to this address, which the host's name has resolved to."""
        ip = _unwrapped(ip_address(address))
        listed = host.lower().rstrip(".") in self._names or any(ip in network for network in self._ranges)
        return listed or _is_public(ip)


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one leads to, if it is such a wrapper."""
    if isinstance(ip, IPv4Address):
        return ip
    return IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip


def _is_public(ip: IPv4Address | IPv6Address) -> bool:
    in_use = ip in _GLOBAL_UNICAST if ip.version == 6 else ip not in _PROTOCOL_ASSIGNMENTS
    return in_use and ip.is_global and not ip.is_multicast
