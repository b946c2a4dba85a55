"""The relation classifier."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from classifier.default_taxonomy import DEFAULT_TAXONOMY
from classifier.features import Featurizer, paper
from classifier.features.phrases import analyse
from classifier.folds import grouped_folds
from classifier.pairs import Pair
from classifier.taxonomy import Taxonomy


class RelationClassifier(ClassifierMixin, BaseEstimator):
    def __init__(
        self,
        taxonomy: Taxonomy = DEFAULT_TAXONOMY,
        preset: str = "default",
        featurizer: Featurizer | None = None,
        without_blocks: Collection[str] = (),
        random_state: int = 0,
    ) -> None:
        self.taxonomy = taxonomy
        self.preset = preset
        self.featurizer = featurizer
        self.without_blocks = without_blocks
        self.random_state = random_state

    def fit(self, pairs: Sequence[Pair], relations: Sequence[str]) -> "RelationClassifier":
        names = self.taxonomy.names
        self.classes_ = np.array(names)
        self.blocks_ = ("string",)
        self.can_predict_ = len(set(relations)) > 1
        self.weights_ = np.zeros((len(paper.PAPER_STRINGS.columns) + 1, len(names)))
        self.held_out_probabilities_ = np.full((len(pairs), len(names)), 1 / len(names))
        if not self.can_predict_:
            return self
        rows = list(zip(pairs, relations, grouped_folds(pairs, relations, 5, self.random_state), strict=True))
        rows += [(p.reversed(), inverse, f) for p, r, f in rows if (inverse := self.taxonomy.inverse(r))]
        x = self._matrix([row[0] for row in rows])
        y, folds = np.array([row[1] for row in rows]), np.array([row[2] for row in rows])
        logits = np.full((len(x), len(names)), -8.0)
        self.weights_[-1] = -8
        for column, name in enumerate(names):
            if len(set(y == name)) < 2:
                continue
            scores = np.zeros(len(x))
            for fold in set(folds):
                scores[folds == fold] = x[folds == fold] @ self._svm(
                    x[folds != fold], y[folds != fold] == name
                )
            platt = LogisticRegression().fit(scores[:, None], y == name)
            logits[:, column] = platt.decision_function(scores[:, None])
            self.weights_[:, column] = self._svm(x, y == name) * platt.coef_[0, 0]
            self.weights_[-1, column] += platt.intercept_[0]
        self.held_out_probabilities_ = self._normalise(logits[: len(pairs)])
        return self

    def _svm(self, x: np.ndarray, positive: np.ndarray) -> np.ndarray:
        if len(set(positive)) < 2:
            return np.zeros(x.shape[1])
        return LinearSVC(fit_intercept=False, dual=False).fit(x, positive).coef_[0]

    def _matrix(self, pairs: Sequence[Pair]) -> np.ndarray:
        rows = [
            (*paper.PAPER_STRINGS.compute(analyse(pair.source), analyse(pair.target)), 1) for pair in pairs
        ]
        return np.array(rows, dtype=float).reshape(len(pairs), len(paper.PAPER_STRINGS.columns) + 1)

    def _normalise(self, logits: np.ndarray) -> np.ndarray:
        return expit(logits) / expit(logits).sum(axis=1, keepdims=True)

    def predict_proba(self, pairs: Sequence[Pair]) -> np.ndarray:
        return self._normalise(self._matrix(pairs) @ self.weights_)

    def predict(self, pairs: Sequence[Pair]) -> np.ndarray:
        return self.classes_[self.predict_proba(pairs).argmax(axis=1)]

    def top_features(self, count: int = 10) -> dict[str, list[tuple[str, str, float]]]:
        return {
            name: sorted(
                (
                    ("string", f, float(w))
                    for f, w in zip(paper.PAPER_STRINGS.columns, self.weights_[:-1, column], strict=True)
                ),
                key=lambda row: -abs(row[2]),
            )[:count]
            for column, name in enumerate(self.taxonomy.names)
        }
