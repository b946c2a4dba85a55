"""The unchanged words that belong to a substituted segment, as `new` does in `new york; new jersey`."""

from itertools import pairwise

from mining.logs.sql import Database, drop

TIGHT_BOND = 0.6
#: A tightly bound neighbour is taken in if it stands there for this share of the users who made the rewrite.
USUAL_SHARE = 0.7
MAX_NEIGHBOURS = 3


def find_neighbours(database: Database) -> None:
    """Fills `neighbours(edit, before, after)` for those of `edits` that take in any words."""
    database.execute(f"CREATE TABLE tight AS FROM bonds WHERE bond >= {TIGHT_BOND}")
    for side in ("before", "after"):
        _find_runs(database, side)
        _choose_runs(database, side)
    database.execute(
        """CREATE TABLE neighbours AS SELECT edit, before.words AS before, after.words AS after
        FROM before FULL JOIN after USING (edit)"""
    )
    drop(database, "tight", "before", "after")


def _find_runs(database: Database, side: str) -> None:
    """Fills `bound` with a row for each run of `words` on that side that could be taken in.

    A neighbour of replaced words stays out if it is bound tighter to its far side: `britney spears`.
    """
    outward = range(1, MAX_NEIGHBOURS + 2)
    if side == "before":
        step, words = -1, [f"a[greatest(0, head + 1 - {n})]" for n in outward]
    else:
        step, words = 1, [f"a[len(a) - tail + {n}]" for n in outward]
    runs = (f"concat_ws(' ', {', '.join(words[:n][::step])})" for n in outward[:-1])
    gaps = (f"two({', '.join(two[::step])})" for two in pairwise(words))
    database.execute(
        f"""
        CREATE TABLE gaps AS SELECT edit, bond
            FROM (SELECT rowid AS edit, unnest([a_{side}, b_{side}]) AS words FROM edits)
            JOIN tight USING (words);
        CREATE TABLE near AS SELECT edit, max(bond) AS bond FROM gaps GROUP BY edit;
        CREATE TABLE reach AS
            SELECT edit, person, rewrite, is_added, bond,
                [{", ".join(runs)}] AS runs, [{", ".join(gaps)}] AS gaps
            FROM (
                SELECT edit, person, hash(source, target) AS rewrite, change IS NOT NULL AS is_added, bond,
                    head, tail, string_split(first, ' ') AS a
                FROM edits JOIN near ON edit = edits.rowid
            );
        CREATE TABLE bound (edit BIGINT, person UBIGINT, rewrite UBIGINT, words VARCHAR)
        """
    )
    for n in outward[:-1]:
        database.execute(
            f"""
            CREATE OR REPLACE TABLE reach AS SELECT reach.* REPLACE (far.bond AS bond)
                FROM reach LEFT JOIN tight far ON far.words = gaps[{n}]
                WHERE reach.bond IS NOT NULL AND (is_added OR reach.bond >= coalesce(far.bond, 0));
            INSERT INTO bound SELECT edit, person, rewrite, runs[{n}] FROM reach
            """
        )
    drop(database, "gaps", "near", "reach")


def _choose_runs(database: Database, side: str) -> None:
    """Fills the table `side(edit, words)` with the longest run in `bound` that is usual for the rewrite."""
    database.execute(
        f"""
        CREATE TABLE makers AS SELECT hash(source, target) AS rewrite, person FROM edits
            WHERE hash(source, target) IN (SELECT rewrite FROM bound);
        CREATE TABLE anywhere AS SELECT rewrite, count(DISTINCT person) AS users FROM makers GROUP BY ALL;
        CREATE TABLE beside AS
            SELECT rewrite, hash(words) AS words, count(DISTINCT person) AS users FROM bound GROUP BY ALL;
        CREATE TABLE usual AS SELECT hash(rewrite, words) AS run FROM beside JOIN anywhere USING (rewrite)
            WHERE beside.users >= {USUAL_SHARE} * anywhere.users;
        CREATE TABLE runs AS SELECT edit, words FROM bound WHERE hash(rewrite, hash(words)) IN (FROM usual);
        CREATE TABLE {side} AS
            FROM runs QUALIFY row_number() OVER (PARTITION BY edit ORDER BY strlen(words) DESC) = 1
        """
    )
    drop(database, "bound", "makers", "anywhere", "beside", "usual", "runs")
