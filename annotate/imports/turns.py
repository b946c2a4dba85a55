"""Sharing SQLite's one write lock with people who are labelling."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

#: SQLite keeps no queue. A waiting writer looks again every 25 ms, and every 100 ms after a long wait.
_SHORT_GAP, _LONG_GAP, _LONG_WAIT = 0.026, 0.101, 0.2


class Turns:
    """Transactions with a gap between them that a waiting writer cannot miss. Reading may fill the gap."""

    def __init__(self) -> None:
        self._free_until = 0.0

    @contextmanager
    def take(self) -> Iterator[None]:
        if connection.vendor == "sqlite":
            time.sleep(max(0, self._free_until - time.monotonic()))
        began = time.monotonic()
        with transaction.atomic():
            yield
        ended = time.monotonic()
        self._free_until = ended + (_SHORT_GAP if ended - began < _LONG_WAIT else _LONG_GAP)
