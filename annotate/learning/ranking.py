"""Choosing the short ranked queue. The cost does not grow with the pool."""

import numpy as np

from annotate.learning.busiest import busiest_open_pairs, frequency, open_pairs
from annotate.learning.features import featurizer
from annotate.learning.inputs import read_pairs
from annotate.models import Pair, Project
from annotate.models.pairs import KEY_SPACE
from classifier.model import RelationClassifier
from classifier.pairs import Pair as Phrases
from classifier.sampling import select_pairs

QUEUE_LENGTH = 2000
FRESH_CANDIDATES = 4000
#: While the pool's features are still being computed, a run computes those of this many fresh candidates.
UNPREPARED_CANDIDATES = 1000


def rank_candidates(
    project: Project, model: RelationClassifier, rng: np.random.Generator
) -> list[tuple[int, float]]:
    """Pair ids with their uncertainty, best first: from the previous queue and a fresh random sample."""
    if project.strategy == "random" and not project.weight_by_frequency:
        return []  # Pairs outside the queue come in random order as it is.
    kept = set(project.queue.values_list("pair_id", flat=True))
    if project.weight_by_frequency:
        kept.update(busiest_open_pairs(project))
    candidates = _unlabelled(kept) | _affordable(_unlabelled(_fresh_sample(project, rng) - kept))
    ids, pairs = list(candidates), list(candidates.values())
    weights = [frequency(pair.log) for pair in pairs] if project.weight_by_frequency else None
    chosen = select_pairs(pairs, model.predict_proba(pairs), QUEUE_LENGTH, project.strategy, rng, weights)
    return [(ids[index], float(score)) for index, score in zip(chosen.indices, chosen.scores, strict=True)]


def _fresh_sample(project: Project, rng: np.random.Generator) -> set[int]:
    """Keys are in random order, so any stretch of them is a random sample."""
    pool = open_pairs(project).order_by("key").values_list("id", flat=True)
    start = int(rng.integers(KEY_SPACE))
    ids = list(pool.filter(key__gte=start)[:FRESH_CANDIDATES])
    return {*ids, *pool.filter(key__lt=start)[: FRESH_CANDIDATES - len(ids)]}


def _unlabelled(ids: set[int]) -> dict[int, Phrases]:
    """In key order. Claimed pairs stay, since a claim may lapse."""
    pairs = Pair.objects.filter(pk__in=ids, state=Pair.State.UNLABELLED, is_audit=False).order_by("key")
    return dict(zip(*read_pairs(pairs), strict=True))


def _affordable(pairs: dict[int, Phrases]) -> dict[int, Phrases]:
    prepared = featurizer().cached(list(pairs.values()))
    chosen = prepared | (np.cumsum(~prepared) <= UNPREPARED_CANDIDATES)
    return {pair_id: pair for (pair_id, pair), keep in zip(pairs.items(), chosen, strict=True) if keep}
