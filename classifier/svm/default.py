"""The `default` preset: kernel SVMs that learn what the prior gets wrong, calibrated together."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from classifier.features import Featurizer
from classifier.features.block import Features
from classifier.features.featurizer import chunks
from classifier.folds import question_numbers
from classifier.pairs import Pair
from classifier.prior.model import Prior, prior_for
from classifier.svm.calibration import apply_softmax, fit_softmax
from classifier.svm.kernel import Scaling, fit_scaling, to_points
from classifier.svm.least_squares import LeastSquaresSvm, fit_least_squares
from classifier.svm.training import TrainingSet


@dataclass(frozen=True)
class DefaultModel:
    blocks: tuple[str, ...]
    prior: Prior | None
    scalings: dict[str, Scaling]
    svm: LeastSquaresSvm | None
    calibration: np.ndarray

    def probabilities(self, featurizer: Featurizer, pairs: Sequence[Pair]) -> np.ndarray:
        features = featurizer.compute(pairs, self.blocks)
        scores = _starting_scores(self.prior, features, len(pairs), self.calibration.shape[1])
        if self.svm:
            scores += self.svm.scores(to_points(self.scalings, features, len(pairs)))
        return apply_softmax(self.calibration, scores)


def _starting_scores(prior: Prior | None, features: Features, count: int, relations: int) -> np.ndarray:
    return prior.scores(features, count) if prior else np.zeros((count, relations), np.float32)


def _calibrate(scores: np.ndarray, classes: np.ndarray, inverse: np.ndarray | None) -> np.ndarray:
    if inverse is None:
        return fit_softmax(scores, classes, weight=1)
    return fit_softmax(
        np.vstack([scores, scores[:, inverse]]), np.append(classes, inverse[classes]), weight=0.5
    )


def fit_default(
    labelled: TrainingSet, featurizer: Featurizer, blocks: Collection[str]
) -> tuple[DefaultModel, np.ndarray]:
    """The model, and the held-out probabilities of the labelled pairs."""
    blocks = tuple(blocks)
    relations, inverse = len(labelled.taxonomy), labelled.inverse
    prior = prior_for(labelled.taxonomy, featurizer, blocks)
    # The solver adds the reverses at no cost when every relation has an inverse.
    training = labelled.with_reverses() if inverse is None else labelled
    classes = training.classes
    if not training.pairs:
        nothing = np.zeros((0, relations))
        return DefaultModel(blocks, prior, {}, None, _calibrate(nothing, classes, inverse)), nothing

    rng = np.random.default_rng(labelled.seed)
    sample = [training.pairs[row] for row in rng.permutation(len(classes))[:10_000]]
    scalings = {name: fit_scaling(name, table) for name, table in featurizer.compute(sample, blocks).items()}
    scalings |= prior.scalings if prior else {}  # Few labels say little about a column's usual range.
    starts, pieces = [], []
    for pairs in chunks(training.pairs):
        features = featurizer.compute(pairs, blocks)
        starts.append(_starting_scores(prior, features, len(pairs), relations))
        pieces.append([part.astype(np.float16) for part in to_points(scalings, features, len(pairs))])
    start, points = np.vstack(starts), tuple(np.vstack(parts) for parts in zip(*pieces, strict=True))

    groups = question_numbers(training.pairs)
    svm, corrections = fit_least_squares(points, np.eye(relations)[classes] - start, groups, inverse, rng)
    scores, folds = start + corrections, training.folds
    held_out = np.zeros_like(scores)
    for fold in np.unique(folds):
        calibration = _calibrate(scores[folds != fold], classes[folds != fold], inverse)
        held_out[folds == fold] = apply_softmax(calibration, scores[folds == fold])
    model = DefaultModel(blocks, prior, scalings, svm, _calibrate(scores, classes, inverse))
    return model, held_out[: len(labelled.pairs)]
