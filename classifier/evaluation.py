"""Cross-validation."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.base import clone

from classifier.errors import ClassifierError
from classifier.folds import grouped_folds
from classifier.model import RelationClassifier
from classifier.pairs import Pair

#: Called with the steps done and the steps in all.
Progress = Callable[[int, int], None]


def out_of_fold_probabilities(
    model: RelationClassifier,
    pairs: Sequence[Pair],
    relations: Sequence[str],
    folds: int = 5,
    progress: Progress | None = None,
) -> np.ndarray:
    """Each pair's probabilities from a copy of `model` trained and calibrated without it or its reverse."""
    if folds < 2:
        raise ClassifierError(f"Cross-validation needs at least 2 folds, not {folds}.")
    fold_of = grouped_folds(pairs, relations, folds, model.random_state)
    probabilities = np.zeros((len(pairs), len(model.taxonomy)))
    used = np.unique(fold_of)
    for done, fold in enumerate(used, start=1):
        train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        fitted = clone(model).fit([pairs[row] for row in train], [relations[row] for row in train])
        probabilities[test] = fitted.predict_proba([pairs[row] for row in test])
        if progress:
            progress(done, len(used))
    return probabilities
