"""Groups and cross-validation folds that keep a pair with its reverse (5.2)."""

from collections.abc import Sequence

import numpy as np

from classifier.features.phrases import normalise
from classifier.pairs import Pair


def question_numbers(pairs: Sequence[Pair]) -> np.ndarray:
    """A number for each pair, which its repeats and its reverse share. They count from 0, as first met."""
    numbers: dict[frozenset[str], int] = {}
    questions = (frozenset((normalise(pair.source), normalise(pair.target))) for pair in pairs)
    return np.array([numbers.setdefault(question, len(numbers)) for question in questions], dtype=int)


def grouped_folds(pairs: Sequence[Pair], relations: Sequence[str], folds: int, seed: int) -> np.ndarray:
    """Each pair's fold number. Repeats and reverses share a fold, and each relation is spread evenly."""
    questions = question_numbers(pairs)
    first_rows = np.unique(questions, return_index=True)[1].tolist()
    shuffled = np.random.default_rng(seed).permutation(len(first_rows)).tolist()
    by_relation = sorted(shuffled, key=lambda number: relations[first_rows[number]])
    fold_of = np.zeros(len(first_rows), dtype=int)
    fold_of[by_relation] = np.arange(len(by_relation)) % folds
    return fold_of[questions]
