"""Reads a log's times, however they are spelled. The result is an expression over the text column `time`."""

import calendar
import re

from mining.logs.options import DATE_ORDERS, LogError
from mining.logs.sql import Database, literal

_SAMPLE = 2_000
_MOST_FORMATS = 12

# The cast alone would take 01/02/24 for the year 1.
_ISO = (
    "CASE WHEN try_cast(left(time, 4) AS USMALLINT) >= 1900 THEN epoch_us(try_cast(time AS TIMESTAMPTZ)) END"
)
_NUMBER = "try_cast(replace(time, ',', '.') AS DOUBLE)"
_NUMERIC = f"""CASE
    WHEN NOT {_NUMBER} BETWEEN 0 AND 5e18 THEN NULL
    WHEN regexp_full_match(time, '\\d{{12}}') THEN epoch_us(try_strptime(time, '%y%m%d%H%M%S'))
    WHEN regexp_full_match(time, '\\d{{14}}') THEN epoch_us(try_strptime(time, '%Y%m%d%H%M%S'))
    WHEN regexp_full_match(time, '(19|20)\\d{{6}}') THEN epoch_us(try_strptime(time, '%Y%m%d'))
    ELSE ({_NUMBER} * CASE WHEN {_NUMBER} < 1e11 THEN 1e6 WHEN {_NUMBER} < 1e14 THEN 1e3
        WHEN {_NUMBER} < 1e17 THEN 1 ELSE 1e-3 END)::BIGINT END"""
# Spreadsheets count days, and 25569 of them had passed in 1970.
_SPREADSHEET = f"try_cast(round(({_NUMBER} - 25569) * 86400) * 1e6 AS BIGINT)"

_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?"
_PART = re.compile(
    r"(?<!\d)(?:(?P<clock>\d\d?:\d\d)(?P<seconds>:\d\d)?(?P<fraction>[.,]\d+)?(?P<half> ?[AaPp][Mm])?"
    r"(?P<zone> ?(?:GMT|UTC)?(?=[+-]\d\d))?(?(zone)[+-]\d\d(?::?\d\d)?)"
    r"|(?P<year>\d{4})|(?P<number>\d\d?))(?!\d)|(?P<word>[A-Za-z]{3,})|%"
)
_WORDS = {
    name.lower(): code
    for code, names in (
        ("%B", calendar.month_name),
        ("%b", calendar.month_abbr),
        ("%A", calendar.day_name),
        ("%a", calendar.day_abbr),
    )
    for name in names
}


def _format_of(text: str, order: str) -> str | None:
    """The strptime format that `text` would have if the numbers in its date were in `order`."""
    if compact := re.fullmatch(r"\d{8}T\d{6}(Z?)", text):
        return f"%Y%m%dT%H%M%S{compact[1]}"
    parts = list(_PART.finditer(text))
    fields = list("ymd" if parts and parts[0]["year"] else order)
    if any(part["year"] for part in parts):
        if order == "ymd" and not parts[0]["year"]:
            return None
        fields.remove("y")
    if any(_WORDS.get(part[0].lower()) in ("%b", "%B") for part in parts):
        fields.remove("m")
        fields.sort()  # beside a month's name, the day comes before the year
    if len(fields) != sum(1 for part in parts if part["number"]):
        return None

    def code(part: re.Match[str]) -> str:
        if part["clock"]:
            return "".join(
                (
                    "%I:%M" if part["half"] else "%H:%M",
                    ":%S" if part["seconds"] else "",
                    part["fraction"][0] + "%f" if part["fraction"] else "",
                    part["half"][:-2] + "%p" if part["half"] else "",
                    "" if part["zone"] is None else part["zone"] + "%z",
                )
            )
        if part["word"]:
            return _WORDS.get(part[0].lower(), part[0])
        return "%Y" if part["year"] else "%" + fields.pop(0) if part["number"] else "%%"

    return _PART.sub(code, text)


def _spelled(sample: list[str], order: str) -> str:
    formats = list(dict.fromkeys(filter(None, (_format_of(text, order) for text in sample))))
    # Each format stands alone, since a list of them must agree on whether there is a time zone.
    readings = [f"epoch_us(try_strptime(time, {literal(each)}))" for each in formats[:_MOST_FORMATS]]
    return f"coalesce({', '.join([*readings, 'NULL::BIGINT'])})"


def _read(database: Database, sample: list[str], expression: str) -> tuple[int | None, ...]:
    query = f"SELECT {expression} FROM (SELECT unnest(?::VARCHAR[]) AS time)"
    return tuple(value for (value,) in database.execute(query, [sample]).fetchall())


def microseconds(database: Database, rows: str, date_order: str | None, *, days_are_compared: bool) -> str:
    """An expression for the microseconds since 1970 of each `time` in `rows`, NULL where it is unreadable.

    Whether 01/02 is in January changes no pair while each day is mined apart from the others. Where
    `days_are_compared` and no date in the log settles it, the caller must give the `date_order`.
    """
    times = f"(SELECT time FROM {rows} WHERE length(time) BETWEEN 1 AND 60 AND NOT contains(time, chr(0)))"
    head = [time for (time,) in database.execute(f"FROM {times} LIMIT {_SAMPLE}").fetchall()]
    if all(re.fullmatch(r"[345]\d{4}([.,]\d+)?", time) for time in head) and any(
        len(time) > 9 for time in head
    ):
        return _SPREADSHEET
    for first, second in ((_NUMERIC, _ISO), (_ISO, _NUMERIC)):
        if None not in _read(database, head, first):
            return f"coalesce({first}, {second})"

    usual = f"coalesce({_ISO}, {_NUMERIC})"
    one_of_each_day = f"""SELECT min(time) FROM {times} WHERE {usual} IS NULL
        GROUP BY regexp_replace(time, '{_CLOCK}', ''), length(time)
        ORDER BY count(*) DESC, 1 LIMIT {_SAMPLE}"""
    sample = [time for (time,) in database.execute(one_of_each_day).fetchall()]
    expressions = [_spelled(sample, order) for order in ([date_order] if date_order else DATE_ORDERS)]
    readings = {_read(database, sample, expression): expression for expression in expressions}
    fewest_failures = min(reading.count(None) for reading in readings)
    best = [reading for reading in readings if reading.count(None) == fewest_failures]
    is_mixed = any(value is not None for value in _read(database, head, usual))
    if len(best) > 1 and (days_are_compared or is_mixed):
        example = next(time for time, *values in zip(sample, *best, strict=True) if len(set(values)) > 1)
        raise LogError(f"The date {example!r} can be read in two ways. Give --date-order dmy, mdy or ymd.")
    return (
        f"coalesce({usual}, {readings[best[0]]})" if is_mixed else f"coalesce({readings[best[0]]}, {usual})"
    )
