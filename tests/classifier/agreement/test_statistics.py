import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import fleiss_kappa

from classifier.agreement import statistics
from classifier.agreement.statistics import measure_agreement
from classifier.agreement.votes import Votes


def answers(seed, annotators=4, items=80, missing=0.0, accuracy=0.7):
    """Rows are annotators; NaN is a gap."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(4, items, p=[0.5, 0.25, 0.15, 0.1])
    shape = annotators, items
    said = np.where(rng.random(shape) < accuracy, truth, rng.integers(4, size=shape)).astype(float)
    said[rng.random(shape) < missing] = np.nan
    return said


def votes_of(said):
    cells = np.argwhere(~np.isnan(said)).tolist()
    return Votes.of(((item, who, str(int(said[who, item]))) for who, item in cells), "0123")


def spelled(*items):
    return Votes.of((item, who, said) for item, text in enumerate(items) for who, said in enumerate(text))


@pytest.mark.parametrize("seed", range(3))
def test_fleiss_kappa_matches_statsmodels_overall_and_for_each_relation(seed):
    votes = votes_of(answers(seed))
    counts, agreement = votes.counts(), measure_agreement(votes)

    assert agreement.fleiss_kappa.value == pytest.approx(fleiss_kappa(counts))
    for column, row in zip(counts.T, agreement.per_relation, strict=True):
        assert row.kappa.value == pytest.approx(fleiss_kappa(np.column_stack([column, 4 - column])))


@pytest.mark.parametrize("seed", range(3))
def test_alpha_with_gaps_matches_the_krippendorff_package(seed):
    said = answers(seed, missing=0.45)
    alpha = measure_agreement(votes_of(said)).krippendorff_alpha

    assert alpha.value == pytest.approx(krippendorff.alpha(said, level_of_measurement="nominal"))
    assert alpha.n == ((~np.isnan(said)).sum(axis=0) > 1).sum()


def test_cohens_kappa_matches_scikit_learn_on_the_items_that_two_share():
    said = answers(0, missing=0.3)
    pairwise = measure_agreement(votes_of(said)).pairwise

    assert len(pairwise) == 6
    for two in pairwise:
        both = said[[two.first, two.second]]
        first, second = both[:, ~np.isnan(both).any(axis=0)]
        assert two.cohen_kappa.value == pytest.approx(cohen_kappa_score(first, second))
        assert (two.raw_agreement.value, two.raw_agreement.n) == ((first == second).mean(), len(first))


def test_with_unequal_votes_each_item_weighs_the_same():
    agreement = measure_agreement(spelled("aa", "aab", "bbbb", "a"))

    raw, share_of_a = (1 + 1 / 3 + 1) / 3, (1 + 2 / 3 + 0) / 3
    chance = share_of_a**2 + (1 - share_of_a) ** 2
    assert agreement.raw_agreement.value == pytest.approx(raw)
    assert agreement.fleiss_kappa.value == pytest.approx((raw - chance) / (1 - chance))
    assert agreement.fleiss_kappa.n == 3


def test_agreement_on_a_relation_is_how_often_a_second_annotator_confirms_it():
    first, second = measure_agreement(spelled("aa", "ab", "ba", "bb", "bb")).per_relation

    assert (first.agreement.value, first.agreement.n) == (pytest.approx(2 / 4), 3)
    assert (second.agreement.value, second.agreement.n) == (pytest.approx(4 / 6), 4)


def test_confusions_count_items_and_put_the_commonest_first():
    cells = measure_agreement(spelled("aab", "ba", "abb", "cc", "c")).confusions

    assert (cells[0].first, cells[0].second, cells[0].items) == ("a", "b", 3)
    assert {(c.first, c.second): c.items for c in cells[1:]} == {("a", "a"): 1, ("b", "b"): 1, ("c", "c"): 1}


@pytest.mark.parametrize("votes", [spelled(), spelled("a", "b")])
def test_without_overlap_everything_is_undefined_and_says_so(votes):
    agreement = measure_agreement(votes)

    for figure in agreement.raw_agreement, agreement.fleiss_kappa, agreement.krippendorff_alpha:
        assert (figure.value, figure.n, figure.reason) == (None, 0, statistics.NO_OVERLAP)


def test_with_one_relation_raw_agreement_stands_and_kappa_is_undefined():
    agreement = measure_agreement(spelled("aa", "aaa", "aaaaaaa"))

    assert agreement.raw_agreement.value == 1
    for figure in agreement.fleiss_kappa, agreement.krippendorff_alpha, agreement.pairwise[0].cohen_kappa:
        assert (figure.value, figure.n, figure.reason) == (None, 3, statistics.ONE_RELATION)


def test_a_few_agreeing_pairs_do_not_claim_a_certain_interval():
    raw = measure_agreement(spelled("aa", "bb")).raw_agreement

    assert (raw.value, raw.low, raw.high) == (1, None, None)
    assert "No interval" in raw.reason


def test_intervals_cover_the_true_kappa_about_as_often_as_they_claim():
    true = measure_agreement(votes_of(answers(0, 2, 50_000)), pairwise=False).fleiss_kappa.value
    samples = (votes_of(answers(seed, 2, 150)) for seed in range(1, 101))
    figures = [measure_agreement(votes, pairwise=False).fleiss_kappa for votes in samples]

    assert 88 <= sum(figure.low <= true <= figure.high for figure in figures) < 100


def test_the_matrix_keeps_the_busiest_annotators(monkeypatch):
    monkeypatch.setattr(statistics, "MATRIX_SIZE", 2)
    votes = Votes.of([(0, "idle", "a")] + [(item, who, "a") for item in range(3) for who in ("ann", "bo")])

    assert [(two.first, two.second) for two in measure_agreement(votes).pairwise] == [("ann", "bo")]
