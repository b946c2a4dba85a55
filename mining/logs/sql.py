"""The scratch database that the steps share."""

import os
from pathlib import Path
from typing import Any

import duckdb

Database = duckdb.DuckDBPyConnection

_MEGABYTES_PER_THREAD = 400


def connect(folder: Path, memory_mb: int) -> Database:
    """A database that spills to `folder` whatever does not fit in memory."""
    database = duckdb.connect(
        config={
            # All that is needed is compiled in, and nothing may be fetched while personal data is open.
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": f"{memory_mb}MB",
            "temp_directory": str(folder / "spill"),
            "threads": max(1, min(os.cpu_count() or 1, memory_mb // _MEGABYTES_PER_THREAD)),
        }
    )
    database.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    return database


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def one_row(database: Database, query: str) -> tuple[Any, ...]:
    (row,) = database.execute(query).fetchall()
    return row


def count(database: Database, rows: str) -> int:
    return int(one_row(database, f"SELECT count(*) FROM {rows}")[0])


def drop(database: Database, *tables: str) -> None:
    database.execute("; ".join(f"DROP TABLE {table}" for table in tables))


def delete_repeats(database: Database, table: str, columns: str) -> None:
    """Keeps one of the rows that agree in `columns`. DISTINCT would hold all their text in memory."""
    database.execute(
        f"""
        DELETE FROM {table} USING (
            SELECT hash({columns}) AS key, min(rowid) AS kept FROM {table} GROUP BY ALL HAVING count(*) > 1
        ) WHERE hash({columns}) = key AND {table}.rowid <> kept
        """
    )


def user_weights(rows: str) -> str:
    """A query for `(person, weight)` of the users who have far more of `rows` than the others.

    Such a user is scaled down to ten times the median user's rows, or a hundredth of the number of users
    if that is more. Otherwise a bot would change the totals that everyone else is compared with.
    """
    return f"""
        WITH activity AS MATERIALIZED (SELECT person, count(*) AS actions FROM {rows} GROUP BY person),
        cap AS (SELECT greatest(10 * quantile_disc(actions, 0.5), count(*) / 100) AS most FROM activity)
        SELECT person, most / actions AS weight FROM activity, cap WHERE actions > most
    """
