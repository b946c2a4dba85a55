"""The `default` preset's kernel.

With S a Gaussian kernel on the measured columns, V one on the phrase vectors and C a linear kernel on the log
and document features, it is S (1 + V) / 2 + C (1 + S) / 2. C is linear so that a value that a pair lacks adds
nothing. Each table is split into an even part, which reversing a pair leaves alone, and an odd part, which it
negates. Comparing a pair with another and with its reverse then takes the same two matrix products.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.features.block import Counts, Features, Table, opposite
from classifier.features.context import CONTEXT_BLOCKS, count_matrix, vocabulary
from classifier.pairs import EVIDENCE_BLOCKS

#: A table's share of the exponent between two typical pairs or, for the linear kernel, of its value.
WEIGHTS = {
    "string": 0.2,
    "wordnet": 0.25,
    "embedding.cosines": 0.15,
    "embedding.links": 0.15,
    "embedding.link_layer": 0.25,
    "embedding.vectors": 1.5,
    "log": 0.05,
    **dict.fromkeys(EVIDENCE_BLOCKS, 0.15),
}
#: The columns of these tables share one unit, so they keep their proportions.
_VECTORS = ("embedding.vectors", "embedding.link_layer")
#: Keeps a column that barely varies among few labels from being stretched without limit.
_MIN_VARIANCE = 0.002
_EVIDENCE_NAMES = 150

#: The even and odd columns of S, of V and of C, with a row for each pair.
Points = tuple[np.ndarray, ...]


@dataclass(frozen=True)
class Scaling:
    """How one table enters the kernel."""

    columns: tuple[str, ...]
    centre: np.ndarray
    scale: np.ndarray

    @cached_property
    def _partners(self) -> np.ndarray:
        return _partners(self.columns)

    def split(self, table: Table | Counts) -> tuple[np.ndarray, np.ndarray]:
        if isinstance(table, Table):
            values = (table.values - self.centre) * self.scale
            values[np.isnan(values)] = 0
        else:
            values = count_matrix(table, self.columns).toarray() * self.scale
        positions = np.arange(len(self.columns))
        sided = positions < self._partners
        one, other = values.compress(sided, axis=1), values.take(self._partners[sided], axis=1)
        half = np.float32(0.5**0.5)
        unsided = values.compress(positions == self._partners, axis=1)
        return np.hstack([unsided, (one + other) * half]), (one - other) * half


def _partners(columns: tuple[str, ...]) -> np.ndarray:
    position = {column: index for index, column in enumerate(columns)}
    return np.array([position[opposite(column)] for column in columns], dtype=int)


def fit_scalings(features: Features, weights: Mapping[str, float] = WEIGHTS) -> dict[str, Scaling]:
    """A table that has no weight stays out of the kernel."""
    return {name: _fit_scaling(name, features[name], weights[name]) for name in features if name in weights}


def _fit_scaling(name: str, table: Table | Counts, weight: float) -> Scaling:
    if not isinstance(table, Table):
        names = vocabulary(table, _EVIDENCE_NAMES)
        return Scaling(names, np.zeros(len(names), np.float32), np.full(len(names), weight**0.5, np.float32))
    partners = _partners(table.columns)

    def mean_of_both_directions(values: np.ndarray) -> np.ndarray:
        total, count = np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0)
        return ((total + total[partners]) / np.maximum(count + count[partners], 1)).astype(np.float32)

    centre = mean_of_both_directions(table.values)
    variance = mean_of_both_directions((table.values - centre) ** 2)
    if name in _VECTORS:
        scale = np.full_like(centre, (weight / max(variance.sum(), 1)) ** 0.5)
    else:
        scale = (variance > 0) * np.sqrt(weight / len(centre) / (variance + _MIN_VARIANCE))
    return Scaling(table.columns, centre, scale.astype(np.float32))


def to_points(scalings: dict[str, Scaling], features: Features, count: int) -> Points:
    parts: list[list[np.ndarray]] = [[np.zeros((count, 0), np.float32)] for _ in range(6)]
    for name, scaling in scalings.items():
        first = 4 if name in CONTEXT_BLOCKS else 2 if name == "embedding.vectors" else 0
        for offset, part in enumerate(scaling.split(features[name])):
            parts[first + offset].append(part)
    return tuple(np.hstack(part) for part in parts)


def take(points: Points, rows: slice | np.ndarray) -> Points:
    return tuple(part[rows] for part in points)


class Kernel:
    """Compares any points with fixed landmarks."""

    def __init__(self, landmarks: Points, with_reverses: bool) -> None:
        floats = tuple(part.astype(np.float32) for part in landmarks)
        self._landmarks = [np.ascontiguousarray(part.T) for part in _with_lengths(floats, swap=True)]
        self._combine = (np.add, np.subtract) if with_reverses else (np.add,)

    def __call__(self, points: Points) -> list[np.ndarray]:
        """A (points, landmarks) matrix, then one for the reversed landmarks if they were asked for."""
        own = _with_lengths(points, swap=False)
        # The even and odd products of S, V and C. The last two have none if they have no columns.
        measured, vectors, context = (
            [own[part] @ self._landmarks[part] for part in (first, first + 1)]
            if first == 0 or points[first].shape[1]
            else []
            for first in (0, 2, 4)
        )
        matrices = []
        for combine in self._combine:
            gaussian = combine(measured[0], measured[1])
            matrix = np.exp(gaussian, out=gaussian)
            if vectors:
                matrix = combine(vectors[0], vectors[1])
                np.exp(matrix, out=matrix)
                matrix += 1
                matrix *= gaussian
                matrix *= 0.5
            if context:
                matrix = matrix + combine(context[0], context[1]) * (0.5 + 0.5 * gaussian)
            matrices.append(matrix)
        return matrices


def _with_lengths(points: Points, swap: bool) -> list[np.ndarray]:
    """Two more even columns make the products sum to -|x - y|^2 / 2, the Gaussians' exponent."""
    parts = list(points)
    for first in (0, 2):
        even, odd = (np.einsum("ij,ij->i", part, part) for part in points[first : first + 2])
        length = even + odd
        extra = [-0.5 * length, np.ones_like(length)]
        parts[first] = np.column_stack([points[first], *(extra[::-1] if swap else extra)])
    return parts
