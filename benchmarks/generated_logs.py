"""Logs of random rewrites among which some known ones are planted."""

import string
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

import numpy as np

_START = np.datetime64("2026-03-01T00:00:00")
_BATCH = 200_000


@dataclass(frozen=True)
class Recipe:
    rewrites: int = 3_000_000
    planted: int = 1_000
    vocabulary: int = 50_000
    exponent: float = 1.0
    #: The share of random rewrites, and of planted ones, that add or drop a word instead.
    additions: float = 0.0
    #: Planted phrases take their words from this many of the commonest, with equal chance.
    planted_from: int = 50_000
    rewrites_per_user: int = 3
    #: Further random rewrites, all by one user.
    bot_rewrites: int = 0


def _vocabulary(size: int) -> np.ndarray:
    syllables = [c + v for c in string.ascii_lowercase if c not in "aeiouqxy" for v in "aeiou"]
    return np.array(["".join(word) for word in islice(product(syllables, repeat=3), size)], dtype=object)


class _Writer:
    def __init__(self, recipe: Recipe, seed: int) -> None:
        self.recipe, self.rng = recipe, np.random.default_rng(seed)
        self.words = _vocabulary(recipe.vocabulary)
        weights = np.arange(1, recipe.vocabulary + 1) ** -recipe.exponent
        self.chances = weights / weights.sum()

    def draw(self, count: int) -> np.ndarray:
        return self.rng.choice(self.words, count, p=self.chances)

    def sometimes(self, chance: float, words: np.ndarray) -> np.ndarray:
        return np.where(self.rng.random(len(words)) < chance, words, "")

    def random_pairs(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        sources, targets = (self.draw(count) + self.sometimes(0.2, " " + self.draw(count)) for _ in range(2))
        kind = self.rng.random(count) / (self.recipe.additions or 1e-12)
        return (
            np.where(kind < 0.5, self.draw(count) + " " + targets, sources),
            np.where((kind >= 0.5) & (kind < 1), self.draw(count) + " " + sources, targets),
        )

    def planted_pair(self) -> tuple[str, str]:
        a, b, c, d = self.words[self.rng.choice(self.recipe.planted_from, 4, replace=False)]
        if self.rng.random() < self.recipe.additions:
            return (a, f"{b} {a}") if self.rng.random() < 0.5 else (f"{b} {a}", a)
        return (a if self.rng.random() < 0.5 else f"{a} {b}"), (c if self.rng.random() < 0.5 else f"{c} {d}")

    def rows(self, users: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> str:
        """Two rows for each rewrite, in a random context at a random time of the year, shuffled."""
        count = len(users)
        before, after = (
            self.sometimes(0.6, self.draw(count) + " "),
            self.sometimes(0.3, " " + self.draw(count)),
        )
        first = _START + self.rng.integers(0, 365, count) * 86_400 + self.rng.integers(0, 86_000, count)
        times = np.concatenate([first, first + self.rng.integers(2, 30, count)]).astype(str).tolist()
        queries = np.concatenate([before + sources + after, before + targets + after])
        lines = [
            f"u{user},{time},{query}\n"
            for user, time, query in zip(users.tolist() * 2, times, queries, strict=True)
        ]
        return "".join(lines[index] for index in self.rng.permutation(len(lines)).tolist())


def write_log(path: Path, recipe: Recipe, seed: int = 0) -> set[tuple[str, str]]:
    """Writes the log, and returns the planted pairs. From 20 to 60 users make each."""
    writer = _Writer(recipe, seed)
    users = max(100, recipe.rewrites // recipe.rewrites_per_user)
    planted = [writer.planted_pair() for _ in range(recipe.planted)]
    with path.open("w", encoding="utf-8") as log:
        log.write("user,time,query\n")
        for total, among in ((recipe.rewrites, (0, users)), (recipe.bot_rewrites, (users, users + 1))):
            for done in range(0, total, _BATCH):
                count = min(_BATCH, total - done)
                log.write(writer.rows(writer.rng.integers(*among, count), *writer.random_pairs(count)))
        makers = [writer.rng.choice(users, writer.rng.integers(20, 61), replace=False) for _ in planted]
        phrases = np.repeat(np.array(planted, dtype=object), [len(each) for each in makers], axis=0)
        log.write(writer.rows(np.concatenate(makers), phrases[:, 0], phrases[:, 1]))
    return set(planted)
