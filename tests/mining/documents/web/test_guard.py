"""The guard only judges addresses: nothing here looks a name up or opens a connection."""

import pytest

from mining.documents.errors import Skipped
from mining.documents.web.guard import is_public, public_addresses

PUBLIC = ["11.22.33.44", "2a00:1:2::3", "64:ff9b::11.22.33.44"]
PRIVATE = [
    *("0.0.0.0", "127.0.0.1", "127.9.9.9", "10.1.2.3", "172.16.5.5", "192.168.1.1", "169.254.1.1"),
    *("100.64.0.1", "192.0.0.8", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
    *("::", "::1", "fe80::1%eth0", "fd12::1", "fec0::1", "ff0e::1"),
    *("::ffff:127.0.0.1", "::10.1.2.3", "64:ff9b::10.1.2.3", "64:ff9b:1::1", "2002:a01:203::", "2001:0:1::"),
]


def test_only_public_unicast_addresses_pass_however_they_are_wrapped():
    assert [address for address in PUBLIC + PRIVATE if is_public(address)] == PUBLIC


def test_a_name_passes_only_if_all_of_its_addresses_are_public():
    assert public_addresses("site.test", 80, lambda host, port: PUBLIC) == PUBLIC
    with pytest.raises(Skipped, match="private address"):
        public_addresses("site.test", 80, lambda host, port: [*PUBLIC, "10.1.2.3"])
