"""Alignment on one substituted segment (section 3.2.1).

The paper cuts each query alone, at one threshold. Then `cheap sofa` may be one segment while `red | sofa`
is two, and the evidence for `sofa; couch` is split. So here the words that differ are found first.
They must hold together, and they take in a neighbour only if it is tightly bound to them and the rewrite
seldom occurs without it: `york; jersey` becomes `new york; new jersey`.

In the SQL, `a` and `b` are the words of the two queries, which share their first `head` and last `tail`.
"""

from itertools import pairwise

from mining.logs.options import MAX_QUERY_WORDS
from mining.logs.segments import keep_single_segments
from mining.logs.sql import Database, count

TIGHT_BOND = 0.6
#: A tightly bound neighbour is taken in if it stands there for this share of the users who made the rewrite.
USUAL_SHARE = 0.7
MAX_CHANGED_WORDS = 4
MAX_NEIGHBOURS = 3


def align(database: Database) -> int:
    """Fills `substitutions(person, day, first, second, source, target, change)`.

    `first` and `second` are the hashes of the two queries. `change` holds the words that were only added
    or only dropped, and is NULL where some were replaced.
    """
    database.execute(f"CREATE TABLE tight AS FROM bonds WHERE bond >= {TIGHT_BOND}")
    _find_edits(database)
    keep_single_segments(database)
    for side in ("before", "after"):
        _take_in_neighbours(database, side)
    database.execute(
        """
        CREATE TABLE substitutions AS
            SELECT person, day, first, second, concat_ws(' ', before.words, source, after.words) AS source,
                concat_ws(' ', before.words, target, after.words) AS target, change
            FROM edits
            LEFT JOIN before ON before.edit = edits.rowid LEFT JOIN after ON after.edit = edits.rowid;
        DROP TABLE edits; DROP TABLE before; DROP TABLE after; DROP TABLE bonds; DROP TABLE tight;
        """
    )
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


def _find_edits(database: Database) -> None:
    """The two queries without their common start and end. A word that both still have means two edits.

    Added or dropped words belong to the neighbour with the stronger bond, or else to the following one.
    """

    def gap_at_change(side: str) -> str:
        return f"CASE WHEN is_added THEN if(len(a) > len(b), {_gap('a', side)}, {_gap('b', side)}) END"

    def is_tight(side: str) -> str:
        return " OR ".join(f"{_gap(words, side)} IN (SELECT words FROM tight)" for words in "ab")

    database.execute(
        f"""
        CREATE TABLE edits AS
        WITH words AS (
            SELECT *, string_split(first, ' ') AS a, string_split(second, ' ') AS b FROM reformulations
        ), heads AS (
            SELECT *, {_shared_words(1)} AS head FROM words
        ), tails AS (
            SELECT *, least({_shared_words(-1)}, len(a) - head, len(b) - head) AS tail FROM heads
        ), sizes AS (
            SELECT *, least(len(a), len(b)) = head + tail AS is_added,
                greatest(len(a), len(b)) - head - tail AS changed
            FROM tails
        ), changes AS (
            SELECT *, CASE WHEN is_added THEN {_middle("a")} || {_middle("b")} END AS change,
                CASE WHEN changed > {MAX_CHANGED_WORDS} THEN false WHEN is_added OR changed = 1 THEN true
                    ELSE NOT list_has_any(a[head + 1:len(a) - tail], b[head + 1:len(b) - tail]) END AS is_one,
                {gap_at_change("before")} AS back_gap, {gap_at_change("after")} AS forth_gap
            FROM sizes
        ), leanings AS (
            SELECT changes.*,
                is_added AND (tail = 0 OR coalesce(back.bond, 0) > coalesce(forth.bond, 0)) AS leans_back
            FROM changes LEFT JOIN bonds back ON back.words = back_gap
            LEFT JOIN bonds forth ON forth.words = forth_gap
        ), anchored AS (
            SELECT * REPLACE (
                head - leans_back::INT AS head, tail - (is_added AND NOT leans_back)::INT AS tail
            ) FROM leanings
        ), flagged AS (
            SELECT *, {is_tight("before")} AS is_tight_before, {is_tight("after")} AS is_tight_after
            FROM anchored
        )
        SELECT person, day, hash(first) AS first, hash(second) AS second, is_one, change,
            {_middle("a")} AS source, {_middle("b")} AS target, head::TINYINT AS head, tail::TINYINT AS tail,
            is_tight_before, is_tight_after, if(is_tight_before OR is_tight_after, first, NULL) AS query
        FROM flagged;
        -- As a filter above, this would have DuckDB split and compare the queries many times over.
        DELETE FROM edits WHERE NOT is_one;
        DROP TABLE reformulations;
        """
    )


def _take_in_neighbours(database: Database, side: str) -> None:
    """Fills the table `side(edit, words)`.

    A neighbour of replaced words stays out if it is bound tighter to its far side: `britney spears`.
    """
    outward = range(1, MAX_NEIGHBOURS + 2)
    if side == "before":
        edge, step, words = 1, -1, [f"a[greatest(0, head + 1 - {n})]" for n in outward]
    else:
        edge, step, words = -1, 1, [f"a[len(a) - tail + {n}]" for n in outward]

    def in_order(*outwards: str) -> str:
        return ", ".join(outwards[::step])

    names = [f"word{n}" for n in outward]
    gaps = [in_order(f"split_part({phrase}, ' ', {edge})", "word1") for phrase in ("source", "target")]
    gaps += [in_order(near, far) for near, far in pairwise(names)]
    joins = (f"LEFT JOIN tight gap{n} ON gap{n}.words = two({gap})" for n, gap in enumerate(gaps))
    bonds = ["greatest(gap0.bond, gap1.bond)", *(f"gap{n}.bond" for n in outward[1:])]
    stops = (
        f"WHEN {near} IS NULL OR (change IS NULL AND {near} < {far}) THEN {taken}"
        for taken, (near, far) in enumerate(pairwise(bonds))
    )
    phrases = (f"concat_ws(' ', {in_order(*names[:n])})" for n in outward[:-1])
    database.execute(
        f"""
        CREATE TABLE {side} AS
        WITH near AS (
            SELECT *, {", ".join(f"{word} AS {name}" for word, name in zip(words, names, strict=True))}
            FROM (SELECT rowid AS edit, *, string_split(query, ' ') AS a FROM edits WHERE is_tight_{side})
        ), bound AS MATERIALIZED (
            SELECT edit, person, hash(source, target) AS rewrite,
                unnest([{", ".join(phrases)}][:CASE {" ".join(stops)} ELSE {MAX_NEIGHBOURS} END]) AS words
            FROM near {" ".join(joins)}
        ), anywhere AS (
            SELECT hash(source, target) AS rewrite, count(DISTINCT person) AS users FROM edits
            WHERE hash(source, target) IN (SELECT rewrite FROM bound) GROUP BY ALL
        ), beside AS (
            SELECT rewrite, hash(words) AS words, count(DISTINCT person) AS users FROM bound GROUP BY ALL
        ), usual AS (
            SELECT hash(rewrite, words) FROM beside JOIN anywhere USING (rewrite)
            WHERE beside.users >= {USUAL_SHARE} * anywhere.users
        )
        SELECT edit, arg_max(words, strlen(words)) AS words FROM bound
        WHERE hash(rewrite, hash(words)) IN (FROM usual) GROUP BY edit
        """
    )
