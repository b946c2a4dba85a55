"""Alignment on one substituted segment (section 3.2.1).

The paper cuts each query alone, at one threshold. Then `cheap sofa` may be one segment while `red | sofa`
is two, and the evidence for `sofa; couch` is split. So here the words that differ are found first.
They must hold together, and they take in a neighbour only if it is tightly bound to them and the rewrite
seldom occurs without it: `york; jersey` becomes `new york; new jersey`.

In the SQL, `a` and `b` are the words of the two queries, which share their first `head` and last `tail`.
Each statement joins to one large table at most: with more, DuckDB runs out of memory instead of spilling.
"""

from mining.logs.neighbours import find_neighbours
from mining.logs.options import MAX_QUERY_WORDS
from mining.logs.segments import keep_single_segments
from mining.logs.sql import Database, count, drop

MAX_CHANGED_WORDS = 4

_WORDS = "string_split(first, ' ') AS a, string_split(second, ' ') AS b"


def align(database: Database) -> int:
    """Fills `substitutions(person, day, first, second, source, target, change)`.

    `first` and `second` are the hashes of the two queries. `change` holds the words that were only added
    or only dropped, and is NULL where some were replaced.
    """
    _compare_queries(database)
    _find_edits(database)
    keep_single_segments(database)
    find_neighbours(database)
    database.execute(
        """
        CREATE TABLE substitutions AS
            SELECT person, day, hash(first) AS first, second, concat_ws(' ', before, source, after) AS source,
                concat_ws(' ', before, target, after) AS target, change
            FROM edits LEFT JOIN neighbours ON edit = edits.rowid;
        """
    )
    drop(database, "edits", "neighbours", "bonds")
    return count(database, "substitutions")


def _shared_words(direction: int) -> str:
    """How many words `a` and `b` share at their start (1) or their end (-1)."""
    tests = (
        f"WHEN a[{direction * n}] IS DISTINCT FROM b[{direction * n}] THEN {n - 1}"
        for n in range(1, MAX_QUERY_WORDS + 1)
    )
    return f"CASE {' '.join(tests)} END"


def _middle(words: str) -> str:
    """The words between head and tail. Joining a slice of the list takes several times as long."""
    parts = (
        f"CASE WHEN head + {n} <= len({words}) - tail THEN {words}[head + {n}] END"
        for n in range(1, MAX_CHANGED_WORDS + 2)
    )
    return f"concat_ws(' ', {', '.join(parts)})"


def _gap(words: str, side: str) -> str:
    """The two words that meet where the middle begins or ends."""
    at = "head" if side == "before" else f"len({words}) - tail"
    return f"two({words}[{at}], {words}[{at} + 1])"


def _compare_queries(database: Database) -> None:
    """Fills `shapes`. A word that both middles have means two edits."""

    def gap_at_change(side: str) -> str:
        return f"CASE WHEN is_added THEN if(len(a) > len(b), {_gap('a', side)}, {_gap('b', side)}) END"

    # As a filter here, `is_one` would have DuckDB split and compare the queries many times over.
    database.execute(
        f"""
        CREATE TABLE shapes AS
        WITH heads AS (
            SELECT *, {_shared_words(1)} AS head FROM (SELECT *, {_WORDS} FROM reformulations)
        ), tails AS (
            SELECT *, least({_shared_words(-1)}, len(a) - head, len(b) - head) AS tail FROM heads
        ), sizes AS (
            SELECT *, least(len(a), len(b)) = head + tail AS is_added,
                greatest(len(a), len(b)) - head - tail AS changed
            FROM tails
        )
        SELECT person, day, first, second, head::TINYINT AS head, tail::TINYINT AS tail,
            CASE WHEN is_added THEN {_middle("a")} || {_middle("b")} END AS change,
            CASE WHEN changed > {MAX_CHANGED_WORDS} THEN false WHEN is_added OR changed = 1 THEN true
                ELSE NOT list_has_any(a[head + 1:len(a) - tail], b[head + 1:len(b) - tail]) END AS is_one,
            {gap_at_change("before")} AS back_gap, {gap_at_change("after")} AS forth_gap
        FROM sizes
        """
    )
    drop(database, "reformulations")


def _find_edits(database: Database) -> None:
    """Added or dropped words belong to the neighbour with the stronger bond, or else to the following one."""
    gaps = (f"{_gap(words, side)} AS {words}_{side}" for words in "ab" for side in ("before", "after"))
    database.execute(
        f"""
        CREATE TABLE back AS
            SELECT shapes.rowid AS shape, forth_gap, bond FROM shapes JOIN bonds ON words = back_gap;
        CREATE TABLE leaning AS SELECT shape FROM back LEFT JOIN bonds forth ON words = forth_gap
            WHERE back.bond > coalesce(forth.bond, 0);
        CREATE TABLE edits AS
        WITH leanings AS (
            SELECT *, change IS NOT NULL AND (tail = 0 OR rowid IN (FROM leaning)) AS leans_back
            FROM shapes WHERE is_one
        ), anchored AS (
            SELECT person, day, first, second, change, {_WORDS}, head - leans_back::TINYINT AS head,
                tail - (change IS NOT NULL AND NOT leans_back)::TINYINT AS tail
            FROM leanings
        )
        SELECT person, day, first, hash(second) AS second, change, head, tail,
            {_middle("a")} AS source, {_middle("b")} AS target, {", ".join(gaps)}
        FROM anchored
        """
    )
    drop(database, "shapes", "back", "leaning")
