"""Percentile intervals from resampling items, for any statistic that is a function of sums over items."""

from collections.abc import Callable, Sequence

import numpy as np

from classifier.agreement.figure import Figure

RESAMPLES = 2000
_CELLS_AT_ONCE = 2_000_000


class Bootstrap:
    """Resamples items, given as distinct `kinds` (kinds, terms) that occur `repeats` (kinds,) times each.

    Votes fall into few patterns, so drawing how often each occurs costs the same for any number of items.
    """

    def __init__(self, kinds: np.ndarray, repeats: np.ndarray, rng: np.random.Generator) -> None:
        self.n = int(repeats.sum())
        draws = [(repeats @ kinds)[None]]
        left = RESAMPLES
        while left:
            size = min(left, max(1, _CELLS_AT_ONCE // len(kinds)))
            draws.append(rng.multinomial(self.n, repeats / self.n, size=size) @ kinds)
            left -= size
        self._sums = np.vstack(draws).astype(float)

    def figure(
        self, statistic: Callable[[np.ndarray], np.ndarray], undefined: str = "", n: int | None = None
    ) -> Figure:
        """`statistic` maps sums (samples, terms) to values (samples,), NaN where `undefined` holds."""
        n = self.n if n is None else n
        with np.errstate(divide="ignore", invalid="ignore"):
            values = statistic(self._sums)
        if not np.isfinite(values[0]):
            return Figure(None, n, reason=undefined)
        value, resampled = float(values[0]), values[1:]
        low, high = np.quantile(resampled[np.isfinite(resampled)], [0.025, 0.975])
        if np.isclose(low, high):
            # An interval of no width would claim certainty, on as little as one item.
            return Figure(value, n, reason="No interval: resampling these pairs always gives the same value.")
        return Figure(value, n, float(low), float(high))


def mean_figure(values: Sequence[float], undefined: str) -> Figure:
    """The mean of one value per item."""
    if not values:
        return Figure(None, 0, reason=undefined)
    kinds, repeats = np.unique(np.array(values, dtype=float), return_counts=True)
    bootstrap = Bootstrap(kinds[:, None], repeats, np.random.default_rng(0))
    return bootstrap.figure(lambda sums: sums[:, 0] / len(values))
