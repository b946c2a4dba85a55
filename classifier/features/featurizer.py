"""Computes the feature blocks of pairs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from classifier.choices import DEFAULT_EMBEDDING_MODEL
from classifier.pairs import Pair


class Featurizer:
    def __init__(
        self,
        cache_dir: Path | None = None,
        embedding_model: str | None = DEFAULT_EMBEDDING_MODEL,
        download: bool = True,
    ) -> None:
        self.cache_dir = cache_dir
        self.embedding_model = embedding_model
        self.download = download

    def __sklearn_clone__(self) -> "Featurizer":
        return self

    def download_encoder(self) -> None:
        """Fetch the embedding model unless it is on disk. Raises EncoderUnavailable with the cause."""

    def absent_blocks(self) -> dict[str, str]:
        """The blocks that this installation cannot compute, each with the reason."""
        return {"wordnet": "Not written yet.", "embedding": "Not written yet."}

    def warm(self, pairs: Sequence[Pair]) -> None:
        """Compute and cache whatever is not cached yet."""

    def cached(self, pairs: Sequence[Pair]) -> np.ndarray:
        """Whether each pair can be scored without computing anything costly."""
        return np.ones(len(pairs), dtype=bool)

    def prune(self, max_bytes: int) -> None:
        """Shrink the disk cache to at most this size."""
