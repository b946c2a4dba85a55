"""Logs of random rewrites among which some known ones are planted."""

import random
import string
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

import numpy as np

_START = np.datetime64("2026-03-01T00:00:00")
_BATCH = 200_000
_SESSION = 20


@dataclass(frozen=True)
class Recipe:
    rewrites: int = 3_000_000
    planted: int = 1_000
    vocabulary: int = 50_000
    exponent: float = 1.0
    #: The share of random rewrites, and of planted ones, that add or drop a word instead.
    additions: float = 0.0
    #: Planted phrases take their words from this many of the commonest, with equal chance.
    #: With None they take them as the random rewrites do, so most hold one of the very commonest.
    planted_from: int | None = 50_000
    #: The chance that a word stands before the rewrite. One stands after it half as often.
    context: float = 0.6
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
        among = self.recipe.planted_from
        chosen = self.rng.choice(
            among or len(self.words), 4, replace=False, p=None if among else self.chances
        )
        a, b, c, d = self.words[chosen]
        if self.rng.random() < self.recipe.additions:
            return (a, f"{b} {a}") if self.rng.random() < 0.5 else (f"{b} {a}", a)
        return (a if self.rng.random() < 0.5 else f"{a} {b}"), (c if self.rng.random() < 0.5 else f"{c} {d}")

    def rows(self, users: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> str:
        """Two rows for each rewrite, in a random context at a random time of the year, shuffled."""
        count = len(users)
        before, after = (
            self.sometimes(self.recipe.context, self.draw(count) + " "),
            self.sometimes(self.recipe.context / 2, " " + self.draw(count)),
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


def write_sessions(path: Path, rows: int, seed: int = 0) -> None:
    """A harder log, in the AOL layout: nearly every row rewrites the one before, and many pairs recur."""
    rng, words = random.Random(seed), _vocabulary(500_000).tolist()
    cumulative = np.cumsum(1 / np.arange(1, len(words) + 1)).tolist()

    def draw(count: int) -> list[int]:
        return rng.choices(range(len(words)), cum_weights=cumulative, k=count)

    with path.open("w", encoding="utf-8") as log:
        log.write("AnonID\tQuery\tQueryTime\tItemRank\tClickURL\n")
        for user in range(rows // _SESSION):
            hour, query = f"2026-03-{rng.randint(10, 28)} {rng.randint(10, 22)}", draw(rng.randint(2, 6))
            for minute, word in enumerate(draw(_SESSION)):
                text = " ".join([words[each] for each in query])
                log.write(f"{user}\t{text}\t{hour}:{minute:02}:17\t1\thttp://www.{words[word]}.example\n")
                kind, at = rng.random(), rng.randrange(len(query))
                if kind < 0.35:  # each word has three usual substitutes
                    query[at] = (31 * query[at] + 7919 * rng.randint(1, 3)) % len(words)
                elif kind < 0.7:
                    query[at] = word
                elif kind < 0.85 or len(query) == 1:
                    query.insert(at, word)
                else:
                    del query[at]
