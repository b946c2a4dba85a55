"""Labels that are likely to be mistakes, judged by a model that was not trained on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

#: "Confidently disagrees": the model's guess is at least this much likelier than the label.
MIN_MARGIN = 0.4


@dataclass(frozen=True)
class Suspect:
    """Row `index` looks more like `guess`, which has the probability `confidence`."""

    index: int
    guess: str
    confidence: float


def rank_suspects(names: Sequence[str], relations: Sequence[str], held_out: np.ndarray) -> list[Suspect]:
    """The rows where the model confidently prefers another relation, the likeliest mistake first.

    `held_out` (rows, names) must come from models that never saw the row's own label.
    """
    column = {name: number for number, name in enumerate(names)}
    own = held_out[np.arange(len(relations)), [column[relation] for relation in relations]]
    best = held_out.max(axis=1)
    # The ratio of the two finds slips of the finger best, and their difference finds plausible confusions.
    # The difference of their roots lies between.
    score = np.sqrt(best) - np.sqrt(own)
    return [
        Suspect(int(row), names[held_out[row].argmax()], float(best[row]))
        for row in np.argsort(-score, kind="stable")
        if best[row] - own[row] >= MIN_MARGIN
    ]
