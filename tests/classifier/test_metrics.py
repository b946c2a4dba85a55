import numpy as np
import pytest
from sklearn import metrics as reference

from classifier import ClassifierError
from classifier.metrics import accuracy_by_coverage, score_predictions

NAMES = ["a", "b", "c"]


@pytest.fixture
def sample():
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet([1, 1, 0.5], 300)
    return np.array(NAMES)[rng.multinomial(1, probabilities).argmax(axis=1)], probabilities


def test_the_table_agrees_with_scikit_learn(sample):
    truth, probabilities = sample
    predicted = np.array(NAMES)[probabilities.argmax(axis=1)]
    scores = score_predictions(NAMES, truth, probabilities, unscored=["c"])
    assert scores.accuracy == pytest.approx(reference.accuracy_score(truth, predicted))
    for average, found in (("macro", scores.macro_f1), ("weighted", scores.weighted_f1)):
        assert found == pytest.approx(
            reference.f1_score(truth, predicted, labels=["a", "b"], average=average)
        )
    expected = np.column_stack(reference.precision_recall_fscore_support(truth, predicted))
    np.testing.assert_allclose(
        [(row.precision, row.recall, row.f1, row.n) for row in scores.relations], expected
    )


def test_max_f1_and_auc_follow_their_definitions(sample):
    truth, probabilities = sample
    positive, score = truth == "b", probabilities[:, 1]
    row = score_predictions(NAMES, truth, probabilities).relations[1]
    assert row.auc == pytest.approx(np.greater.outer(score[positive], score[~positive]).mean())
    f1s = [2 * (positive & (score >= cut)).sum() / (positive.sum() + (score >= cut).sum()) for cut in score]
    assert row.max_f1 == pytest.approx(max(f1s))


def test_confidence_figures_on_a_worked_example():
    probabilities = np.array([[0.95, 0.05, 0], [0.95, 0.05, 0], [0.25, 0.75, 0], [0.45, 0.3, 0.25]])
    truth = ["a", "b", "b", "b"]
    scores = score_predictions(NAMES, truth, probabilities)
    assert (scores.confident_coverage, scores.confident_accuracy) == pytest.approx((3 / 4, 2 / 3))
    assert scores.calibration_error == pytest.approx((2 * 0.45 + 0.25 + 0.45) / 4)
    curve = accuracy_by_coverage(NAMES, truth, probabilities)
    np.testing.assert_allclose(curve, [[0.95, 0.75, 0.45], [0.5, 0.75, 1], [0.5, 2 / 3, 0.5]])


def test_a_weight_of_two_is_the_row_twice(sample):
    truth, probabilities = sample
    weights = np.arange(300) % 2 + 1
    weighted = score_predictions(NAMES, truth, probabilities, weights).to_json()
    repeated = score_predictions(
        NAMES, truth.repeat(weights), probabilities.repeat(weights, axis=0)
    ).to_json()
    assert weighted.pop("relations") == [pytest.approx(row) for row in repeated.pop("relations")]
    assert weighted == pytest.approx(repeated)


def test_a_figure_that_the_rows_cannot_give_is_none():
    scores = score_predictions(NAMES, ["a"], np.array([[0.4, 0.3, 0.3]]))
    only, absent, _ = scores.relations
    assert (only.auc, only.f1, scores.confident_accuracy) == (None, 1, None)
    assert (absent.max_f1, absent.precision, absent.recall, absent.f1) == (None,) * 4
    with pytest.raises(ClassifierError, match="no labelled pairs"):
        score_predictions(NAMES, [], np.zeros((0, 3)))
