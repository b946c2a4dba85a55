"""Segmentation by the mutual information of adjacent words (section 3.2.1).

The bond between two adjacent words is their normalised pointwise mutual information: 0 if they meet
by chance, 1 if they are never apart.
"""

from mining.logs.sql import Database, delete_repeats, user_weights

#: Words may be one segment from this bond up. In a large log, that is meeting 8 times as often as by chance.
LOOSE_BOND = 0.15
#: Two very common words show no bond, since they often meet by chance. They are a segment all the same if
#: this many users exchanged them together for one phrase, and this many times as often as by chance.
EXCHANGING_USERS = 10
EXCHANGE_RATIO = 8


def measure_bonds(database: Database) -> None:
    """Fills `bonds(words, bond)`, by the hash of two words that were seen together twice.

    `log_rows` becomes `typed`, which holds each query once for each user who typed it.
    """
    database.execute("DELETE FROM log_rows WHERE cause IS NOT NULL; ALTER TABLE log_rows RENAME TO typed")
    delete_repeats(database, "typed", "person, query")
    database.execute(
        f"""
        CREATE MACRO two(one, other) AS hash(hash(one), hash(other));
        CREATE TABLE typing_weights AS {user_weights("typed")};
        CREATE VIEW weighted AS
            SELECT [hash(word) FOR word IN string_split(query, ' ')] AS words, coalesce(weight, 1) AS weight
            FROM typed LEFT JOIN typing_weights USING (person);
        CREATE TABLE words AS
            SELECT word, sum(weight) AS uses FROM (SELECT unnest(words) AS word, weight FROM weighted)
            GROUP BY ALL;
        CREATE TABLE adjacent AS
            SELECT one, other, sum(weight) AS uses
            FROM (SELECT unnest(words[:-2]) AS one, unnest(words[2:]) AS other, weight FROM weighted)
            GROUP BY ALL HAVING sum(weight) > 1.5;
        CREATE TABLE bonds AS
            SELECT hash(one, other) AS words,
                round(ln(adjacent.uses * total / (a.uses * b.uses)) / ln(total / adjacent.uses), 6) AS bond
            FROM adjacent JOIN words a ON a.word = one JOIN words b ON b.word = other,
                (SELECT sum(uses) AS total FROM words)
            WHERE bond >= {LOOSE_BOND};
        DROP VIEW weighted; DROP TABLE words; DROP TABLE adjacent;
        """
    )


def keep_single_segments(database: Database) -> None:
    """Deletes the `edits` in which more than one segment was given up or brought in."""
    database.execute(
        f"""
        CREATE TABLE segments AS ({_BONDED}) UNION ({_EXCHANGED});
        DELETE FROM edits WHERE contains(coalesce(change, source), ' ')
            AND NOT EXISTS (FROM segments WHERE phrase = hash(coalesce(change, source)));
        DELETE FROM edits WHERE change IS NULL AND contains(target, ' ')
            AND NOT EXISTS (FROM segments WHERE phrase = hash(target));
        DROP TABLE segments;
        """
    )


# A bond under half the strongest is a boundary too, as in `britney spears | mp3s`.
_BONDED = """
    WITH phrases AS (
        SELECT coalesce(change, source) AS phrase FROM edits WHERE contains(phrase, ' ')
        UNION SELECT target FROM edits WHERE change IS NULL AND contains(target, ' ')
    ), gaps AS (
        SELECT hash(phrase) AS phrase, two(unnest(words[:-2]), unnest(words[2:])) AS words,
            len(words) - 1 AS gaps
        FROM (SELECT phrase, string_split(phrase, ' ') AS words FROM phrases)
    )
    SELECT phrase FROM gaps JOIN bonds USING (words) GROUP BY phrase, gaps
    HAVING count(*) = gaps AND min(bond) >= max(bond) / 2
"""

_EXCHANGED = f"""
    WITH replacements AS NOT MATERIALIZED (FROM edits WHERE change IS NULL),
    repeated AS (
        SELECT hash(source, target) FROM replacements WHERE contains(source, ' ') OR contains(target, ' ')
        GROUP BY ALL HAVING count(*) >= {EXCHANGING_USERS}
    ), common AS MATERIALIZED (
        SELECT source, target, count(DISTINCT person) AS users FROM replacements
        WHERE hash(source, target) IN (FROM repeated) GROUP BY ALL HAVING users >= {EXCHANGING_USERS}
    ), sources AS (
        SELECT source, count(*) AS leaving FROM replacements SEMI JOIN common USING (source) GROUP BY ALL
    ), targets AS (
        SELECT target, count(*) AS arriving FROM replacements SEMI JOIN common USING (target) GROUP BY ALL
    ), exchanged AS (
        SELECT unnest([source, target]) AS phrase
        FROM common JOIN sources USING (source) JOIN targets USING (target)
        WHERE users * (SELECT count(*) FROM replacements) >= {EXCHANGE_RATIO} * leaving * arriving
    )
    SELECT hash(phrase) FROM exchanged WHERE len(string_split(phrase, ' ')) = 2
"""
