"""One-vs-all least-squares SVMs (Suykens and Vandewalle, 1999), with exact leave-one-out scores.

All relations share one factorisation, which also gives each pair's score from the model trained without it
(Cawley and Talbot, 2004). So calibration costs no second training.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from classifier.svm.kernel import Kernel, Points, take

#: Past this many training rows, the solution is confined to a random subset of them (Nyström).
MAX_EXACT, LANDMARKS = 10_000, 5000
_JITTER = 0.01
_ROWS_TO_PREDICT = 256
_ROWS_TO_FIT = 1024


@dataclass(frozen=True)
class LeastSquaresSvm:
    """`inverse` gives each relation's inverse, by column, if every row stands for its reverse as well."""

    landmarks: Points
    coefficients: np.ndarray
    inverse: np.ndarray | None

    @cached_property
    def _kernel(self) -> Kernel:
        return Kernel(self.landmarks, self.inverse is not None)

    def scores(self, points: Points) -> np.ndarray:
        scores = np.zeros((len(points[0]), self.coefficients.shape[1]), np.float32)
        for start in range(0, len(scores), _ROWS_TO_PREDICT):
            rows = slice(start, start + _ROWS_TO_PREDICT)
            direct, *reverse = self._kernel(take(points, rows))
            scores[rows] = direct @ self.coefficients
            if reverse:
                scores[rows] += (reverse[0] @ self.coefficients)[:, self.inverse]
        return scores


def fit_least_squares(
    points: Points,
    targets: np.ndarray,
    groups: np.ndarray,
    inverse: np.ndarray | None,
    ridge: float,
    rng: np.random.Generator,
) -> tuple[LeastSquaresSvm, np.ndarray]:
    """The SVMs, and each row's scores from SVMs that were trained without any row of its group.

    `ridge` is the inverse of the usual C.
    """
    points = tuple(part.astype(np.float16) for part in points)  # As they are stored.
    # Training on every row and its reverse (5.2) falls into two problems of half the size: even and odd.
    halves = (
        [targets]
        if inverse is None
        else [(targets + targets[:, inverse]) / 2, (targets - targets[:, inverse]) / 2]
    )
    halves = [half.astype(np.float32) for half in halves]
    exact = len(targets) <= MAX_EXACT
    landmarks = points if exact else take(points, rng.choice(len(targets), LANDMARKS, replace=False))
    kernel = Kernel(landmarks, inverse is not None)
    solutions = (
        _solve_exactly(kernel, points, halves, groups, ridge)
        if exact
        else _solve_on_landmarks(kernel, landmarks, points, halves, groups, ridge)
    )
    coefficients, errors = (np.sum(parts, axis=0) for parts in zip(*solutions, strict=True))
    return LeastSquaresSvm(landmarks, coefficients, inverse), targets - errors


def _even_and_odd(kernel: Kernel, points: Points) -> list[np.ndarray]:
    count = len(points[0])
    halves: list[np.ndarray] = []
    for start in range(0, count, _ROWS_TO_PREDICT):
        rows = slice(start, start + _ROWS_TO_PREDICT)
        direct, *reverse = kernel(tuple(part[rows].astype(np.float32) for part in points))
        pieces = [direct + reverse[0], direct - reverse[0]] if reverse else [direct]
        halves = halves or [np.empty((count, direct.shape[1]), np.float32) for _ in pieces]
        for half, piece in zip(halves, pieces, strict=True):
            half[rows] = piece
    return halves


def _inverse_root(matrix: np.ndarray, ridge: float) -> np.ndarray:
    """The upper triangular W for which W W' is the inverse of `matrix` + `ridge` I. Overwrites `matrix`."""
    matrix[np.diag_indices_from(matrix)] += ridge
    factor = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return lapack.strtri(factor, lower=True, overwrite_c=True)[0].T


def _times(matrix: np.ndarray, triangle: np.ndarray) -> np.ndarray:
    """`matrix @ triangle` in half the time. Overwrites `matrix`."""
    return blas.strmm(1, triangle.T, matrix.T, lower=True, overwrite_b=True).T


def _held_out_errors(
    roots: np.ndarray, errors: np.ndarray, groups: np.ndarray, complement: bool
) -> np.ndarray:
    """Solves each group's block of B = roots roots' (or of I - B) against its errors."""
    diagonal = np.einsum("ij,ij->i", roots, roots)
    held_out = errors / (1 - diagonal if complement else diagonal)[:, None]
    members = np.split(np.argsort(groups), np.unique(groups, return_counts=True)[1].cumsum())
    for rows in (rows for rows in members if len(rows) > 1):
        block = roots[rows] @ roots[rows].T
        held_out[rows] = np.linalg.solve(np.eye(len(rows)) - block if complement else block, errors[rows])
    return held_out


def _solve_exactly(
    kernel: Kernel, points: Points, halves: list[np.ndarray], groups: np.ndarray, ridge: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for matrix, targets in zip(_even_and_odd(kernel, points), halves, strict=True):
        root = _inverse_root(matrix, ridge)
        coefficients = root @ (root.T @ targets)
        yield coefficients, _held_out_errors(root, coefficients, groups, complement=False)


def _solve_on_landmarks(
    kernel: Kernel,
    landmarks: Points,
    points: Points,
    halves: list[np.ndarray],
    groups: np.ndarray,
    ridge: float,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Ridge regression on whitened kernel columns, in two passes whose memory does not grow with the rows."""
    batch_of = groups % -(-len(groups) // _ROWS_TO_FIT)
    batches = [np.flatnonzero(batch_of == batch) for batch in np.unique(batch_of)]
    whiteners = [_inverse_root(matrix, _JITTER) for matrix in _even_and_odd(kernel, landmarks)]
    grams = [np.zeros_like(whitener) for whitener in whiteners]
    moments = [np.zeros((len(gram), halves[0].shape[1]), np.float32) for gram in grams]
    for rows in batches:
        for half, matrix in enumerate(_even_and_odd(kernel, take(points, rows))):
            whitened = _times(matrix, whiteners[half])
            blas.ssyrk(1, whitened.T, 1, grams[half].T, lower=True, overwrite_c=True)
            moments[half] += whitened.T @ halves[half][rows]
    roots, solutions = [], []
    for whitener, gram, moment, targets in zip(whiteners, grams, moments, halves, strict=True):
        root = _inverse_root(gram, ridge)
        weights = root.T @ moment
        roots.append(_times(whitener, root))
        solutions.append((roots[-1] @ weights, np.zeros_like(targets)))
    for rows in batches:
        for half, matrix in enumerate(_even_and_odd(kernel, take(points, rows))):
            coefficients, held_out = solutions[half]
            errors = halves[half][rows] - matrix @ coefficients
            held_out[rows] = _held_out_errors(
                _times(matrix, roots[half]), errors, groups[rows], complement=True
            )
    yield from solutions
