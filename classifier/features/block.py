"""The interface of a feature block that needs only the two phrases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from classifier.features.phrases import Phrase


@dataclass(frozen=True)
class PhraseBlock:
    """`compute` gives one number for each of `columns`. Raise `version` whenever any of them changes.

    A column is the same for a pair and its reverse, unless it is one of two that are named `source_x` and
    `target_x`, which then trade places. So a reversed pair costs nothing.
    """

    version: int
    columns: tuple[str, ...]
    compute: Callable[[Phrase, Phrase], Sequence[float]]


def both_sides(*names: str) -> tuple[str, ...]:
    return tuple(f"{side}_{name}" for side in ("source", "target") for name in names)


def opposite(column: str) -> str:
    """The column that holds the same figure for the reversed pair."""
    side, _, name = column.partition("_")
    return {"source": f"target_{name}", "target": f"source_{name}"}.get(side, column)
