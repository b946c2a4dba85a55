"""Cross-validation folds that keep a pair with its reverse (5.2)."""

from collections.abc import Sequence

import numpy as np

from classifier.pairs import Pair


def grouped_folds(pairs: Sequence[Pair], relations: Sequence[str], folds: int, seed: int) -> np.ndarray:
    """Each pair's fold number. Repeats and reverses share a fold, and each relation is spread evenly."""
    groups: dict[frozenset[str], list[int]] = {}
    for position, pair in enumerate(pairs):
        groups.setdefault(frozenset((pair.source.casefold(), pair.target.casefold())), []).append(position)
    members = list(groups.values())
    shuffled = [members[index] for index in np.random.default_rng(seed).permutation(len(members))]
    fold_of = np.zeros(len(pairs), dtype=int)
    for turn, positions in enumerate(sorted(shuffled, key=lambda positions: relations[positions[0]])):
        fold_of[positions] = turn % folds
    return fold_of
