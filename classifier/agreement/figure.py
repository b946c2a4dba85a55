"""A measured value with the evidence behind it. Imports nothing heavy: web processes use it."""

from dataclasses import dataclass

#: What the paper's six annotators reached on 2,463 random pairs (4.2.1).
PAPER_RAW_AGREEMENT = 0.78
PAPER_KAPPA = 0.74


@dataclass(frozen=True)
class Figure:
    """A value over `n` items with its 95% interval. Where either is missing, `reason` says why."""

    value: float | None
    n: int
    low: float | None = None
    high: float | None = None
    reason: str = ""
