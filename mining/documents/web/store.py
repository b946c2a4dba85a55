"""What the web answered, kept on disk for a while."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from mining.documents.errors import Skipped
from mining.documents.page import PAGE_VERSION
from mining.documents.web.http import TOO_SLOW, UNREACHABLE

HOUR = 3600
DAY = 24 * HOUR


class Store:
    """Each call has its own connection, so that threads and processes can share a store."""

    def __init__(self, folder: Path, clock: Callable[[], float] = time.time) -> None:
        self._path = folder / f"answers-{PAGE_VERSION}.sqlite3"
        self._clock = clock
        self._run(
            "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, expires REAL, failure TEXT, value)"
        )
        self._run("CREATE INDEX IF NOT EXISTS expiry ON answers (expires)")
        self._run("CREATE TABLE IF NOT EXISTS turns (host TEXT PRIMARY KEY, at REAL)")
        self._run("DELETE FROM answers WHERE expires < ?", clock())

    def _run(self, statement: str, *values: object) -> list[tuple]:
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            return database.execute(statement, values).fetchall()

    def remember(self, key: str, seconds: float, produce: Callable[[], bytes]) -> bytes:
        """What `produce` gave within the last `seconds`, or gives now. A `Skipped` is remembered too."""
        fresh = "SELECT failure, value FROM answers WHERE key = ? AND expires > ?"
        for failure, value in self._run(fresh, key, self._clock()):
            if failure:
                raise Skipped(failure)
            return value
        save = "INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)"
        try:
            value = produce()
        except Skipped as cause:
            retry = HOUR if str(cause) in (UNREACHABLE, TOO_SLOW) else DAY
            self._run(save, key, self._clock() + retry, str(cause), None)
            raise
        self._run(save, key, self._clock() + seconds, None, value)
        return value

    def wait_for_turn(self, host: str, delay: float) -> None:
        """Sleeps until `delay` seconds after the last request that any user of this store made to `host`."""
        now = self._clock()
        book = """INSERT INTO turns VALUES (?, ?)
            ON CONFLICT DO UPDATE SET at = max(at + ?, excluded.at) RETURNING at"""
        time.sleep(self._run(book, host, now, delay)[0][0] - now)
