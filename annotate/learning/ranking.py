"""Choosing the short ranked queue. The cost does not grow with the pool."""

import numpy as np

from annotate.learning.inputs import read_pairs
from annotate.models import Pair, Project
from annotate.models.pairs import KEY_SPACE
from classifier.model import RelationClassifier
from classifier.sampling import select_pairs

QUEUE_LENGTH = 2000
FRESH_CANDIDATES = 4000


def rank_candidates(
    project: Project, model: RelationClassifier, rng: np.random.Generator
) -> list[tuple[int, float]]:
    """Pair ids with their uncertainty, best first: from a fresh random sample and the previous queue."""
    if project.strategy == "random":
        return []
    candidates = _fresh_sample(project, rng) | set(project.queue.values_list("pair_id", flat=True))
    ids, pairs = read_pairs(
        Pair.objects.filter(pk__in=candidates, state=Pair.State.UNLABELLED).order_by("id")
    )
    if not ids:
        return []
    weights = None
    if project.weight_by_frequency:
        weights = np.array([(pair.log or {}).get("frequency", 1.0) for pair in pairs])
    chosen = select_pairs(pairs, model.predict_proba(pairs), QUEUE_LENGTH, project.strategy, rng, weights)
    return [(ids[index], float(score)) for index, score in zip(chosen.indices, chosen.scores, strict=True)]


def _fresh_sample(project: Project, rng: np.random.Generator) -> set[int]:
    """Keys are in random order, so any stretch of them is a random sample."""
    pool = project.pairs.filter(vacancies__gt=0, is_audit=False).order_by("key").values_list("id", flat=True)
    start = int(rng.integers(KEY_SPACE))
    ids = list(pool.filter(key__gte=start)[:FRESH_CANDIDATES])
    return {*ids, *pool.filter(key__lt=start)[: FRESH_CANDIDATES - len(ids)]}
