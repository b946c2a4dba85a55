"""This process's featurizer."""

from functools import cache
from threading import Lock

from django.conf import settings

from classifier.choices import DEFAULT_EMBEDDING_MODEL
from classifier.features import Featurizer

MAX_CACHE_BYTES = 4 * 2**30

#: Held by a whole retrain, and by each short step of computing features ahead. That work is pure Python, and
#: a retrain beside it would wait for the interpreter's lock at every row that it reads.
turn = Lock()


def new_featurizer(embedding_model: str | None = None) -> Featurizer:
    """It never downloads by itself, so that no retrain waits for the network."""
    model = embedding_model or settings.TERMKIN_EMBEDDING_MODEL
    model = DEFAULT_EMBEDDING_MODEL if model is None else model or None
    return Featurizer(settings.TERMKIN_CACHE / "features", model, download=False)


@cache
def featurizer() -> Featurizer:
    return new_featurizer()


def prune_cache() -> None:
    featurizer().prune(MAX_CACHE_BYTES)
