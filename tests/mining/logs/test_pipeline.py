import json
import runpy
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import duckdb
import pytest

from mining.logs import sql
from mining.logs.options import LogError, Options
from mining.logs.pipeline import mine
from mining.logs.report import Report
from mining.logs.searches import Log
from tests.mining.logs.helpers import as_csv, chatter, mine_logs, rewritten, visit

FIXTURES = Path(__file__).parents[3] / "fixtures"


def test_the_demo_log_is_what_its_script_writes_and_gives_back_the_planted_rewrites(tmp_path):
    script = runpy.run_path(str(FIXTURES / "make_demo_log.py"))
    log = (FIXTURES / "demo-log.csv").read_text(encoding="utf-8")
    assert log == script["demo_log"]()
    assert set(mine_logs(tmp_path, log).pairs) == set(script["REWRITES"])


def test_the_funnel_counts_each_step_and_survives_storage(tmp_path):
    rows = rewritten("a", "b", 5, ("{}",)) + chatter(10) + visit("p q r", "s q t") + visit("", "alone")
    report = mine_logs(tmp_path, rows).report
    assert [step.count for step in report.funnel()] == [34, 33, 16, 15, 11, 1, 1]
    stored = json.dumps(asdict(report))
    assert Report.from_json(json.loads(stored)) == report
    assert "visitor" not in stored


@pytest.mark.parametrize("content", [as_csv(chatter(3)), "user,time,query\nu,never,a\n"], ids=["good", "bad"])
def test_no_working_copy_outlives_the_mining(tmp_path, content):
    (tmp_path / "log").write_text(content)
    with suppress(LogError), mine([Log(tmp_path / "log", "log")], Options(), scratch=tmp_path):
        assert len(list(tmp_path.iterdir())) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["log"]


def test_duckdb_neither_fetches_nor_loads_an_extension(tmp_path):
    database = sql.connect(tmp_path, 300)
    settings = "current_setting('autoinstall_known_extensions'), current_setting('autoload_known_extensions')"
    assert sql.one_row(database, f"SELECT {settings}") == (False, False)
    with pytest.raises(duckdb.CatalogException, match="extension"):
        database.execute("SELECT stem('walking', 'english')")


@pytest.mark.parametrize(
    "options",
    [
        {"gap_minutes": float("nan")},
        {"min_users": 0},
        {"significance": 1},
        {"memory_mb": 1},
        {"date_order": "x"},
    ],
)
def test_an_option_out_of_range_is_refused(options):
    with pytest.raises(LogError):
        Options(**options)
