import numpy as np
import pytest

from classifier.forecast import forecast_gain

LABELS = [0, 50, 100, 200, 400, 800]


def curve(accuracies, pairs=2000):
    """Runs that each put right some pairs that the run before got wrong. Class 0 is always the answer."""
    difficulty = np.random.default_rng(0).permutation(pairs) / pairs
    predicted = np.array([difficulty >= accuracy for accuracy in accuracies], dtype=int)
    return predicted, (predicted == 0).astype(float)


def test_a_rising_curve_promises_more_than_a_slow_one():
    steep = forecast_gain(LABELS, *curve([0.2, 0.3, 0.4, 0.5, 0.6, 0.7]))
    slow = forecast_gain(LABELS, *curve([0.6, 0.62, 0.64, 0.66, 0.68, 0.7]))
    assert steep.low > slow.high > 0
    assert not steep.flattened
    assert (steep.changed, steep.since) == (pytest.approx(0.1), 400)


def test_a_model_that_no_longer_changes_its_mind_has_flattened():
    forecast = forecast_gain(LABELS, *curve([0.2, 0.6, 0.8, 0.8, 0.8, 0.8]))
    assert forecast.flattened
    assert forecast.expected == pytest.approx(0, abs=0.001)


def test_a_level_curve_on_few_audit_labels_is_not_called_flat_while_predictions_change():
    predicted = (np.random.default_rng(0).random((6, 2000)) < 0.1).astype(int)
    assert not forecast_gain(LABELS, predicted, np.ones((6, 30))).flattened


def test_the_same_labels_add_less_to_a_larger_training_set():
    runs = curve([0.2, 0.3, 0.4, 0.5, 0.6, 0.7])
    early, late = forecast_gain(LABELS, *runs), forecast_gain([10 * n for n in LABELS], *runs)
    assert 0 < late.expected < early.expected / 3


def test_more_audit_labels_narrow_the_range():
    predicted, correct = curve([0.2, 0.3, 0.4, 0.5, 0.6, 0.7])
    few, many = forecast_gain(LABELS, predicted, correct[:, :30]), forecast_gain(LABELS, predicted, correct)
    assert many.high - many.low < few.high - few.low


@pytest.mark.parametrize("labels", [[], [900], [0, 40, 80], [600, 700, 800]])
def test_a_curve_that_is_too_short_gives_no_forecast(labels):
    assert forecast_gain(labels, *curve([0.7] * len(labels))) is None
