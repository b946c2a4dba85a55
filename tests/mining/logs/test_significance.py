import random
from datetime import timedelta

import duckdb
import pytest
from nltk.metrics import BigramAssocMeasures
from scipy import stats

from benchmarks.generated_logs import Recipe, write_log
from mining.logs.significance import LLR_MACROS, critical_llr
from tests.mining.logs.helpers import START, chatter, mine_logs, rewritten, visit

ALONE = ("{}",)


def test_the_ratio_is_the_g_statistic_where_the_first_cell_is_above_expectation():
    database, rng = duckdb.connect(), random.Random(0)
    database.execute(LLR_MACROS)
    tables = [[int(10 ** rng.uniform(0, 7)) for _ in range(4)] for _ in range(60)] + [
        [5, 0, 0, 9],
        [0, 3, 4, 9],
    ]
    for a, b, c, d in tables:
        g = stats.chi2_contingency([[a, b], [c, d]], correction=False, lambda_="log-likelihood").statistic
        (ours,) = database.execute(
            "SELECT log_likelihood_ratio(?, ?, ?, ?)", [*map(float, (a, b, c, d))]
        ).fetchone()
        assert ours == pytest.approx(g if a * d > b * c else 0, rel=1e-6, abs=1e-6)


def test_a_mined_pair_has_nltks_ratio_in_both_directions(tmp_path):
    counts = {("sofa", "couch"): 12, ("couch", "sofa"): 4, ("sofa", "bed"): 3, ("settee", "couch"): 2}
    rows = [row for pair, users in counts.items() for row in rewritten(*pair, users, ALONE)] + chatter(79)
    pair = mine_logs(tmp_path, rows).pairs["sofa", "couch"]
    assert pair["llr"] == pytest.approx(BigramAssocMeasures.likelihood_ratio(12, (15, 14), 100), abs=1e-3)
    assert pair["reverse_llr"] == pytest.approx(
        BigramAssocMeasures.likelihood_ratio(4, (4, 4), 100), abs=1e-3
    )


def test_the_threshold_is_one_sided_and_rises_with_the_pairs_tested():
    for tested in (1, 1000, 10**7):
        assert critical_llr(0.05, tested) == pytest.approx(stats.chi2.isf(2 * 0.05 / tested, df=1))


def test_a_pair_that_is_rarer_than_chance_is_not_reported(tmp_path):
    rows = rewritten("a", "b", 60, ALONE) + rewritten("c", "d", 60, ALONE) + rewritten("a", "d", 3, ALONE)
    assert set(mine_logs(tmp_path, rows).pairs) == {("a", "b"), ("c", "d")}


def test_a_bot_that_repeats_a_rewrite_is_one_user(tmp_path):
    days = (START + timedelta(days=day) for day in range(100))
    bot = [
        row
        for day in days
        for row in visit("tent", "casino", f"tent {day:%j}", f"casino {day:%j}", user="bot", at=day)
    ]
    rows = chatter(100) + bot
    assert mine_logs(tmp_path, rows, min_users=1).pairs == {}
    assert mine_logs(tmp_path, rows, min_users=1, keep_candidates=True).pairs["tent", "casino"]["llr"] < 12


def test_one_users_rewrite_is_never_significant_however_rare_its_phrases(tmp_path):
    report = mine_logs(tmp_path, chatter(50), min_users=1).report
    assert (report.shared, report.significant) == (50, 0)


def test_a_bot_cannot_make_chance_pairs_significant_by_swelling_the_total(tmp_path):
    independent = [
        row for source in "abcd" for target in "wxyz" for row in rewritten(source, target, 15, ALONE)
    ]
    bot = visit(*(f"junk{index}" for index in range(20_000)), step=timedelta(seconds=1))
    assert mine_logs(tmp_path, independent + bot).pairs == {}


@pytest.mark.parametrize("exponent", [1.0, 1.4])
def test_planted_rewrites_are_told_from_random_ones(tmp_path, exponent):
    recipe = Recipe(rewrites=30_000, planted=60, additions=0.3, exponent=exponent)
    planted = write_log(tmp_path / "generated.csv", recipe)
    found = set(mine_logs(tmp_path, (tmp_path / "generated.csv").read_bytes()).pairs)
    assert len(found & planted) >= 0.95 * max(len(planted), len(found))
