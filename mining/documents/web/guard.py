"""Keeps fetches away from the server's own network."""

import socket
from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from mining.documents.errors import Skipped

#: Turns a host and port into the addresses to try. They are connected to as given, with no second look-up
#: that could answer differently.
Resolver = Callable[[str, int], list[str]]

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
#: Ranges that `is_global` passes in some versions of Python: protocol assignments, and tunnels to IPv4.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16")))


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address in _NAT64:  # how an IPv6-only network reaches IPv4
            address = IPv4Address(int(address) & 0xFFFFFFFF)
        elif address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _SPECIAL)


def any_addresses(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def public_addresses(host: str, port: int, look_up: Resolver = any_addresses) -> list[str]:
    addresses = look_up(host, port)
    if not all(map(is_public, addresses)):
        raise Skipped("at a private address")
    return addresses
