from datetime import UTC, datetime, timedelta, timezone

import pytest

from mining.logs import sql
from mining.logs.options import LogError
from mining.logs.times import microseconds

TIMES = [
    datetime(2024, *parts, tzinfo=UTC) for parts in [(5, 2, 9, 4, 5), (12, 31, 13, 30, 0), (1, 3, 0, 0, 59)]
]
EASTERN = timezone(timedelta(hours=-5))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    database = sql.connect(tmp_path_factory.mktemp("times"), 300)

    def read(texts, order=None, compared=True):
        database.execute("CREATE OR REPLACE TABLE cells AS SELECT unnest(?) AS time", [texts])
        expression = microseconds(database, "cells", order, days_are_compared=compared)
        values = database.execute(f"SELECT {expression} FROM cells").fetchall()
        return [value and datetime.fromtimestamp(value / 1e6, UTC) for (value,) in values]

    return read


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y-%m-%d %H:%M:%S,000",
        "%Y-%m-%d %I:%M:%S %p",
        "%Y/%m/%d %H:%M:%S",
        "%Y.%m.%d %H:%M:%S",
        "%Y%m%dT%H%M%SZ",
        "%d/%m/%Y %H:%M:%S",
        "%d.%m.%Y, %H:%M:%S",
        "%m/%d/%y %I:%M:%S %p",
        "%d-%b-%y %H:%M:%S",
        "%B %d, %Y %I:%M:%S %p",
        "%b %d, %Y @ %H:%M:%S.000",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %d %H:%M:%S %Y",
        "%Y年%m月%d日 %H:%M:%S",
        "%y%m%d%H%M%S",
        "%Y%m%d%H%M%S",
    ],
)
def test_a_spelling_gives_the_same_times(read, spelling):
    assert read([time.strftime(spelling) for time in TIMES]) == TIMES


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M:%S %z", "[%d/%b/%Y:%H:%M:%S %z]"]
)
def test_an_offset_is_applied(read, spelling):
    assert read([time.astimezone(EASTERN).strftime(spelling) for time in TIMES]) == TIMES


@pytest.mark.parametrize("unit", [1, 1.0, 10**3, 10**6, 10**9])
def test_unix_times_are_read_in_any_unit(read, unit):
    assert read([str(int(time.timestamp()) * unit) for time in TIMES]) == TIMES


def test_a_spreadsheets_day_numbers_are_read(read):
    assert read([f"{time.timestamp() / 86400 + 25569:.8f}" for time in TIMES]) == TIMES


def test_what_is_no_time_is_null(read):
    assert (
        read(["infinity", "nan", "1e999", "-1", "%d", "99/99/99", "Jan 2024 2024", "2024-02-30"])
        == [None] * 8
    )


def test_one_late_date_settles_day_and_month(read):
    assert read(["01/02/2024 10:00"] * 5000 + ["01/13/2024 10:00"])[0].month == 1


def test_an_ambiguous_date_is_refused_only_where_it_matters(read):
    dates = ["01/02/2024 10:00"]
    with pytest.raises(LogError, match=r"'01/02/2024 10:00'.*--date-order"):
        read(dates)
    assert [read(dates, order)[0].month for order in ("dmy", "mdy")] == [2, 1]
    assert read(dates, compared=False)[0].hour == 10
