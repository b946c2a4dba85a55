"""The paper's measures (5.3.2), from true relations and predicted probabilities.

Every function takes the relation `names` in column order, each row's true relation, the (n, relations)
probabilities and optional row weights. A disputed pair is one row per answer, weighted by its share of votes.
A figure that the rows cannot give is None.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_auc_score

from classifier.errors import ClassifierError

Weights = Sequence[float] | np.ndarray | None

#: The paper reports accuracy and coverage above this confidence (6.3.2).
CONFIDENT = 0.5


@dataclass(frozen=True)
class RelationScores:
    """A row of Table 6: the binary classifier's max F1 and AUC, then the argmax's precision and recall."""

    relation: str
    max_f1: float | None
    auc: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    share: float
    n: float


@dataclass(frozen=True)
class Scores:
    n: float
    accuracy: float
    macro_f1: float
    weighted_f1: float
    confident_accuracy: float | None
    confident_coverage: float
    calibration_error: float
    relations: tuple[RelationScores, ...]

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "relations": [asdict(row) for row in self.relations]}


class PrecisionRecall(NamedTuple):
    precision: np.ndarray
    recall: np.ndarray
    threshold: np.ndarray


class ReliabilityBin(NamedTuple):
    confidence: float
    accuracy: float
    n: float


class CoverageCurve(NamedTuple):
    threshold: np.ndarray
    coverage: np.ndarray
    accuracy: np.ndarray


def _columns(names: Sequence[str], truth: Sequence[str], weights: Weights) -> tuple[np.ndarray, np.ndarray]:
    if not len(truth):
        raise ClassifierError("There are no labelled pairs to score.")
    column_of = {name: column for column, name in enumerate(names)}
    if unknown := set(truth) - set(column_of):
        raise ClassifierError(f"The model does not know the relation {min(unknown)!r}.")
    columns = np.array([column_of[name] for name in truth])
    return columns, np.ones(len(truth)) if weights is None else np.asarray(weights, dtype=float)


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def confusion_matrix(
    names: Sequence[str], truth: Sequence[str], probabilities: np.ndarray, weights: Weights = None
) -> np.ndarray:
    """True relations in rows, predicted ones in columns."""
    columns, weight = _columns(names, truth, weights)
    matrix = np.zeros((len(names), len(names)))
    np.add.at(matrix, (columns, probabilities.argmax(axis=1)), weight)
    return matrix


def precision_recall_curves(
    names: Sequence[str], truth: Sequence[str], probabilities: np.ndarray, weights: Weights = None
) -> dict[str, PrecisionRecall]:
    """Figure 1, for each relation that occurs, by rising threshold."""
    columns, weight = _columns(names, truth, weights)
    curves = {}
    for column, name in enumerate(names):
        if weight[columns == column].sum():
            precision, recall, threshold = precision_recall_curve(
                columns == column, probabilities[:, column], sample_weight=weight
            )
            curves[name] = PrecisionRecall(precision[:-1], recall[:-1], threshold)
    return curves


def reliability_bins(
    names: Sequence[str], truth: Sequence[str], probabilities: np.ndarray, weights: Weights = None
) -> list[ReliabilityBin]:
    """Mean confidence and accuracy in each tenth of the confidence range that holds a row."""
    columns, weight = _columns(names, truth, weights)
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == columns
    tenth = np.minimum((confidence * 10).astype(int), 9)
    totals = (np.bincount(tenth, weight * values) for values in (confidence, right, 1))
    return [
        ReliabilityBin(float(claimed / n), float(correct / n), float(n))
        for claimed, correct, n in zip(*totals, strict=True)
        if n
    ]


def accuracy_by_coverage(
    names: Sequence[str], truth: Sequence[str], probabilities: np.ndarray, weights: Weights = None
) -> CoverageCurve:
    """The share of rows at or above each confidence, and their accuracy, by falling threshold."""
    columns, weight = _columns(names, truth, weights)
    negated, step = np.unique(-probabilities.max(axis=1), return_inverse=True)
    covered = np.bincount(step, weight).cumsum()
    correct = np.bincount(step, weight * (probabilities.argmax(axis=1) == columns)).cumsum()
    some = covered > 0
    return CoverageCurve(-negated[some], covered[some] / covered[-1], correct[some] / covered[some])


def score_predictions(
    names: Sequence[str],
    truth: Sequence[str],
    probabilities: np.ndarray,
    weights: Weights = None,
    unscored: Collection[str] = (),
) -> Scores:
    """The paper's table. The F1 averages cover the relations that occur, less any that are `unscored`."""
    columns, weight = _columns(names, truth, weights)
    confusion = confusion_matrix(names, truth, probabilities, weights)
    curves = precision_recall_curves(names, truth, probabilities, weights)
    total = weight.sum()
    rows = []
    for column, name in enumerate(names):
        hits, actual, predicted = (
            confusion[column, column],
            confusion[column].sum(),
            confusion[:, column].sum(),
        )
        max_f1 = auc = None
        if actual:
            precision, recall, _ = curves[name]
            max_f1 = float((2 * precision * recall / np.maximum(precision + recall, 1e-12)).max())
        if actual and weight[columns != column].sum():
            auc = float(roc_auc_score(columns == column, probabilities[:, column], sample_weight=weight))
        f1 = _ratio(2 * hits, actual + predicted) if actual else None
        rows.append(
            RelationScores(
                name,
                max_f1,
                auc,
                _ratio(hits, predicted),
                _ratio(hits, actual),
                f1,
                float(actual / total),
                float(actual),
            )
        )
    scored = [(row.f1, row.n) for row in rows if row.f1 is not None and row.relation not in unscored]
    if not scored:
        raise ClassifierError("Every relation that occurs is left unscored.")
    f1s, sizes = zip(*scored, strict=True)
    confident = weight * (probabilities.max(axis=1) > CONFIDENT)
    bins = reliability_bins(names, truth, probabilities, weights)
    return Scores(
        n=float(total),
        accuracy=float(confusion.trace() / total),
        macro_f1=float(np.mean(f1s)),
        weighted_f1=float(np.average(f1s, weights=sizes)),
        confident_accuracy=_ratio(confident @ (probabilities.argmax(axis=1) == columns), confident.sum()),
        confident_coverage=float(confident.sum() / total),
        calibration_error=float(sum(abs(row.confidence - row.accuracy) * row.n for row in bins) / total),
        relations=tuple(rows),
    )
