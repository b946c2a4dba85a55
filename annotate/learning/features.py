"""This process's featurizer, and filling its cache."""

from functools import cache

from django.conf import settings

from annotate.jobs.progress import Progress
from annotate.learning.inputs import read_pairs
from annotate.models import Job, Project
from classifier.choices import DEFAULT_EMBEDDING_MODEL
from classifier.errors import EncoderUnavailable
from classifier.features import Featurizer

_PAIRS_PER_STEP = 2000


def new_featurizer(embedding_model: str | None = None) -> Featurizer:
    """It never downloads by itself, so that no retrain waits for the network."""
    model = embedding_model or settings.TERMKIN_EMBEDDING_MODEL
    model = DEFAULT_EMBEDDING_MODEL if model is None else model or None
    return Featurizer(settings.TERMKIN_CACHE / "features", model, download=False)


@cache
def featurizer() -> Featurizer:
    return new_featurizer()


def prune_cache() -> None:
    featurizer().prune(4 * 2**30)


def warm_pool(project: Project, job: Job, progress: Progress) -> None:
    progress("Fetching the embedding model")
    try:
        featurizer().download_encoder()
    except EncoderUnavailable as error:
        progress(str(error))
    total = project.pairs.count()
    done = job.checkpoint.get("done", 0)
    while True:
        step = project.pairs.filter(id__gt=job.checkpoint.get("after", 0)).order_by("id")[:_PAIRS_PER_STEP]
        ids, pairs = read_pairs(step)
        if not ids:
            return
        featurizer().warm(pairs)
        done += len(ids)
        progress.checkpoint(after=ids[-1], done=done)
        progress("Computing features", done, total)
