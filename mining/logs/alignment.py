"""Alignment on one substituted segment (section 3.2.1).

The paper cuts each query alone, at one threshold. Then `cheap sofa` may be one segment while `red | sofa`
is two, and the evidence for `sofa; couch` is split. So here the words that differ are found first.
They must hold together, and they take in a neighbour only if it is tightly bound to them and the rewrite
seldom occurs without it: `york; jersey` becomes `new york; new jersey`.
"""

from mining.logs.options import MAX_QUERY_WORDS
from mining.logs.segments import keep_single_segments
from mining.logs.sql import Database, count, one_row

TIGHT_BOND = 0.6
#: A tightly bound neighbour is taken in if it stands there for this share of the users who made the rewrite.
USUAL_SHARE = 0.7
MAX_CHANGED_WORDS = 4
MAX_NEIGHBOURS = 3


def align(database: Database) -> int:
    """Fills `substitutions(person, day, before, source, target, after, change)`.

    `before` and `after` are what the two queries share. `change` holds the words that were only added or
    only dropped, and is NULL where some were replaced.
    """
    database.execute(
        """
        CREATE MACRO first_word(phrase) AS split_part(phrase, ' ', 1);
        CREATE MACRO last_word(phrase) AS split_part(phrase, ' ', -1);
        CREATE MACRO but_first(phrase) AS phrase[length(first_word(phrase)) + 2:];
        CREATE MACRO but_last(phrase) AS left(phrase, -length(last_word(phrase)) - 1);
        CREATE MACRO spaced(one, other) AS concat_ws(' ', nullif(one, ''), nullif(other, ''));
        """
    )
    _find_edits(database)
    keep_single_segments(database)
    _anchor_added_words(database)
    for side in ("before", "after"):
        for _ in range(MAX_NEIGHBOURS):
            if not _take_in_neighbours(database, side):
                break
    return count(database, "substitutions")


def _shared_words(direction: int) -> str:
    """How many words the lists `a` and `b` share at their start (1) or their end (-1)."""
    tests = (
        f"WHEN a[{direction * n}] IS DISTINCT FROM b[{direction * n}] THEN {n - 1}"
        for n in range(1, MAX_QUERY_WORDS + 1)
    )
    return f"CASE {' '.join(tests)} END"


def _find_edits(database: Database) -> None:
    """The two queries without their common start and end. A word that both still have means two edits."""
    database.execute(
        f"""
        CREATE TABLE edits AS
        WITH words AS (
            SELECT person, day, string_split(first, ' ') AS a, string_split(second, ' ') AS b
            FROM reformulations
        ), heads AS (
            SELECT *, {_shared_words(1)} AS head FROM words
        ), tails AS (
            SELECT *, least({_shared_words(-1)}, len(a) - head, len(b) - head) AS tail FROM heads
        ), middles AS (
            SELECT *, a[head + 1:len(a) - tail] AS old, b[head + 1:len(b) - tail] AS new FROM tails
            WHERE greatest(len(a), len(b)) - head - tail <= {MAX_CHANGED_WORDS}
        )
        SELECT person, day, {_joined("a[:head]")} AS before, {_joined("old")} AS source,
            {_joined("new")} AS target, {_joined("a[len(a) - tail + 1:]")} AS after
        FROM middles WHERE NOT list_has_any(old, new);
        DROP TABLE reformulations;
        """
    )


def _joined(words: str) -> str:
    return f"coalesce(array_to_string({words}, ' '), '')"


_TAKE_IN = {
    "before": """before = but_last(before),
        source = spaced(last_word(before), source), target = spaced(last_word(before), target)""",
    "after": """after = but_first(after),
        source = spaced(source, first_word(after)), target = spaced(target, first_word(after))""",
}


def _anchor_added_words(database: Database) -> None:
    """Added or dropped words belong to the neighbour with the stronger bond, or else to the following one."""
    database.execute(
        f"""
        UPDATE substitutions SET {_TAKE_IN["before"]} WHERE rowid IN (
            SELECT s.rowid
            FROM (SELECT rowid, * FROM substitutions WHERE change IS NOT NULL AND before <> '') s
            LEFT JOIN bonds back ON back.words = two(last_word(before), first_word(change))
            LEFT JOIN bonds forth ON forth.words = two(last_word(change), first_word(after))
            WHERE after = '' OR back.bond > coalesce(forth.bond, 0)
        );
        UPDATE substitutions SET {_TAKE_IN["after"]} WHERE source = '' OR target = '';
        """
    )


def _take_in_neighbours(database: Database, side: str) -> int:
    """A neighbour of replaced words stays out if it is bound tighter to its far side: `britney spears`."""
    if side == "before":
        neighbour = "last_word(before)"
        gaps = [f"two({neighbour}, first_word({phrase}))" for phrase in ("source", "target")]
        far_gap = f"two(last_word(but_last(before)), {neighbour})"
    else:
        neighbour = "first_word(after)"
        gaps = [f"two(last_word({phrase}), {neighbour})" for phrase in ("source", "target")]
        far_gap = f"two({neighbour}, first_word(but_first(after)))"
    (changed,) = one_row(
        database,
        f"""
        WITH tight AS MATERIALIZED (FROM bonds WHERE bond >= {TIGHT_BOND}),
        near AS MATERIALIZED (
            SELECT s.*, greatest(a.bond, b.bond) AS near_bond
            FROM (SELECT rowid AS row, * FROM substitutions WHERE {side} <> '') s
            LEFT JOIN tight a ON a.words = {gaps[0]} LEFT JOIN tight b ON b.words = {gaps[1]}
            WHERE near_bond IS NOT NULL
        ), bound AS MATERIALIZED (
            SELECT row, person, hash(source, target) AS rewrite, hash({neighbour}) AS neighbour
            FROM near LEFT JOIN tight far ON far.words = {far_gap}
            WHERE change IS NOT NULL OR near_bond >= coalesce(far.bond, 0)
        ), beside AS (
            SELECT rewrite, neighbour, count(DISTINCT person) AS users FROM bound GROUP BY ALL
        ), anywhere AS (
            SELECT hash(source, target) AS rewrite, count(DISTINCT person) AS users FROM substitutions
            WHERE hash(source, target) IN (SELECT rewrite FROM bound) GROUP BY ALL
        )
        UPDATE substitutions SET {_TAKE_IN[side]} WHERE rowid IN (
            SELECT row FROM bound JOIN beside USING (rewrite, neighbour) JOIN anywhere USING (rewrite)
            WHERE beside.users >= {USUAL_SHARE} * anywhere.users
        )
        """,
    )
    return int(changed)
