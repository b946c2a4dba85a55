"""Choosing which pairs to label next."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from modAL.uncertainty import classifier_entropy, classifier_margin, classifier_uncertainty

from classifier.choices import STRATEGIES
from classifier.errors import ClassifierError
from classifier.pairs import Pair

#: A phrase appears at most this often in each run of `BATCH` chosen pairs, while others are left.
MAX_REPEATS = 2
BATCH = 25


class Selection(NamedTuple):
    """Positions in the given pairs, best first, and the uncertainty of each, from 0 to 1."""

    indices: np.ndarray
    scores: np.ndarray


class _AlreadyScored:
    """modAL asks a classifier for probabilities; ours were computed beforehand, often in shards."""

    @staticmethod
    def predict_proba(probabilities: np.ndarray) -> np.ndarray:
        return probabilities


def uncertainty(probabilities: np.ndarray, strategy: str) -> np.ndarray:
    """How unsure the model is of each row, from 0 to 1. To `random`, all rows are alike."""
    if strategy not in STRATEGIES:
        raise ClassifierError(f"Unknown strategy {strategy!r}. Choose from {', '.join(STRATEGIES)}.")
    if strategy == "random" or probabilities.shape[1] < 2 or not len(probabilities):
        return np.zeros(len(probabilities))
    if strategy == "entropy":
        return classifier_entropy(_AlreadyScored, probabilities) / np.log(probabilities.shape[1])
    if strategy == "least_confidence":
        return classifier_uncertainty(_AlreadyScored, probabilities)
    return 1 - classifier_margin(_AlreadyScored, probabilities)


def select_pairs(
    pairs: Sequence[Pair],
    probabilities: np.ndarray,
    count: int,
    strategy: str,
    rng: np.random.Generator,
    weights: Sequence[float] | np.ndarray | None = None,
) -> Selection:
    """The `count` pairs to label next, in order. `weights` multiply the uncertainty; ties fall at random."""
    scores = uncertainty(probabilities, strategy)
    priority = rng.random(len(pairs)) if strategy == "random" else scores
    if weights is not None:
        priority = priority * np.asarray(weights)
    ranking = np.lexsort((rng.random(len(pairs)), -priority))
    chosen = _limit_repeats(pairs, ranking.tolist(), count)
    return Selection(np.array(chosen, dtype=int), scores[chosen])


def _limit_repeats(pairs: Sequence[Pair], ranking: list[int], count: int) -> list[int]:
    """Deal the ranking into batches: each pair joins the first one with room for it and its phrases."""
    batches: list[list[int]] = []
    uses: Counter[tuple[int, str]] = Counter()
    first_with_room: dict[str, int] = {}
    full = 0
    for index in ranking:
        if full * BATCH >= count:
            break
        phrases = {pairs[index].source.casefold(), pairs[index].target.casefold()}
        number = max(full, *(first_with_room.get(phrase, 0) for phrase in phrases))
        while number < len(batches) and len(batches[number]) == BATCH:
            number += 1
        if number == len(batches):
            batches.append([])
        batches[number].append(index)
        for phrase in phrases:
            uses[number, phrase] += 1
            first_with_room[phrase] = number + (uses[number, phrase] == MAX_REPEATS)
        while full < len(batches) and len(batches[full]) == BATCH:
            full += 1
    return [index for batch in batches for index in batch][:count]
