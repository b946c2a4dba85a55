"""Labels that are likely to be mistakes, judged by a model that was not trained on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Suspect:
    """Row `index` looks more like `guess`. `score` (0 to 1) is how much likelier that is than its label."""

    index: int
    guess: str
    confidence: float
    score: float


def rank_suspects(names: Sequence[str], relations: Sequence[str], held_out: np.ndarray) -> list[Suspect]:
    """Every row where the model prefers another relation to the label, the likeliest mistake first.

    `held_out` (rows, names) must come from models that never saw the row's own label.
    """
    column = {name: number for number, name in enumerate(names)}
    own = held_out[np.arange(len(relations)), [column[relation] for relation in relations]]
    best = held_out.max(axis=1)
    margin = best - own
    return [
        Suspect(int(row), names[held_out[row].argmax()], float(best[row]), float(margin[row]))
        for row in np.argsort(-margin, kind="stable")
        if margin[row] > 0
    ]
