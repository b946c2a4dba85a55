"""Django's SQLite backend, with writers that queue.

A writer that finds SQLite busy sleeps for up to 100 ms and looks again, so under load it can lose its turn
for seconds. Waiting on a file lock first lets the kernel wake the next writer the moment one is done.
SQLite's own lock still guards the data.
"""

import fcntl
import os
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

_Stock: Any = base.DatabaseWrapper


class DatabaseWrapper(_Stock):
    _turn: int | None = None

    def _start_transaction_under_autocommit(self) -> None:
        # The folder, since closing any descriptor of the database file would drop SQLite's locks on it.
        self._turn = os.open(Path(self.settings_dict["NAME"]).parent, os.O_RDONLY)
        try:
            fcntl.flock(self._turn, fcntl.LOCK_EX)
            super()._start_transaction_under_autocommit()
        except BaseException:
            self._end_turn()
            raise

    def _commit(self) -> None:
        try:
            super()._commit()
        finally:
            self._end_turn()

    def _rollback(self) -> None:
        try:
            super()._rollback()
        finally:
            self._end_turn()

    def _close(self) -> None:
        try:
            super()._close()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self._turn is not None:
            os.close(self._turn)
            self._turn = None
