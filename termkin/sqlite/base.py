"""Django's SQLite backend, with writers that queue.

A writer that finds SQLite busy sleeps for up to 100 ms and looks again, so under load it can lose its turn
for seconds. Waiting on a file lock first lets the kernel wake the next writer the moment one is done.
SQLite's own lock still guards the data.
"""

import fcntl
import os
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

_Stock: Any = base.DatabaseWrapper

#: A process's threads queue here first, so that the kernel wakes one waiter a process and not all of them.
_thread_locks: dict[Path, threading.Lock] = {}


class DatabaseWrapper(_Stock):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._turn = ExitStack()

    def _start_transaction_under_autocommit(self) -> None:
        # The folder, since closing any descriptor of the database file would drop SQLite's locks on it.
        folder = Path(self.settings_dict["NAME"]).parent
        try:
            self._turn.enter_context(_thread_locks.setdefault(folder, threading.Lock()))
            descriptor = os.open(folder, os.O_RDONLY)
            self._turn.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            super()._start_transaction_under_autocommit()
        except BaseException:
            self._turn.close()
            raise

    def _commit(self) -> None:
        try:
            super()._commit()
        finally:
            self._turn.close()

    def _rollback(self) -> None:
        try:
            super()._rollback()
        finally:
            self._turn.close()

    def _close(self) -> None:
        try:
            super()._close()
        finally:
            self._turn.close()
