"""Simulated annotators, whose true answers are known."""

from dataclasses import dataclass

import numpy as np

from classifier.agreement.votes import Votes
from classifier.default_taxonomy import DEFAULT_TAXONOMY

RELATIONS = DEFAULT_TAXONOMY.names
#: The paper's Table 1, in the taxonomy's order.
SHARES = np.array([4.2, 2.0, 2.0, 13.9, 4.8, 4.7, 14.9, 3.4, 29.8, 9.8, 10.4])

#: How much likelier a mistake is for each relation: web addresses are easy, kinds of things hard.
HARDNESS = dict(zip(RELATIONS, [1.6, 2.0, 2.0, 1.3, 1.2, 1.2, 0.6, 0.6, 0.3, 2.0, 1.3], strict=True))

#: What each relation is mistaken for: its inverse if it is directed, otherwise its nearest neighbour.
CONFUSED_WITH = {
    "synonym": "other_relationship",
    "hypernym": "hyponym",
    "hyponym": "hypernym",
    "coordinate": "other_relationship",
    "generalization": "specialization",
    "specialization": "generalization",
    "spelling_change": "stemmed_form",
    "stemmed_form": "spelling_change",
    "url_change": "spelling_change",
    "other_relationship": "no_relationship",
    "no_relationship": "other_relationship",
}


@dataclass(frozen=True)
class Team:
    """Each member's accuracy, the share of mistakes that go to the confused relation, and who reverses."""

    accuracies: tuple[float, ...]
    systematic: float = 0.6
    reversers: tuple[int, ...] = ()

    def answer(self, member: int, truth: str, difficulty: float, rng: np.random.Generator) -> str:
        said = truth
        if rng.random() < (1 - self.accuracies[member]) * difficulty:
            others = [name for name in RELATIONS if name != truth]
            said = (
                CONFUSED_WITH[truth] if rng.random() < self.systematic else others[rng.integers(len(others))]
            )
        return (DEFAULT_TAXONOMY.inverse(said) or said) if member in self.reversers else said

    def label(self, pairs: int, overlap: int | None, rng: np.random.Generator) -> tuple[Votes, list[str]]:
        """Votes and true answers. With no `overlap`, two votes and a third if they differ."""
        truths = [RELATIONS[k] for k in rng.choice(len(RELATIONS), pairs, p=SHARES / SHARES.sum())]
        rows = []
        for item, truth in enumerate(truths):
            # Mistakes gather on hard pairs, which breaks the independence that Dawid-Skene assumes.
            difficulty = HARDNESS[truth] * rng.choice([0.7, 1.6], p=[2 / 3, 1 / 3])
            members = rng.permutation(len(self.accuracies))[: overlap or 3].tolist()
            answers = [self.answer(member, truth, difficulty, rng) for member in members]
            if overlap is None and answers[0] == answers[1]:
                answers = answers[:2]
            rows += [(item, member, said) for member, said in zip(members, answers, strict=False)]
        return Votes.of(rows, RELATIONS), truths


TEAMS = {
    "three alike": Team((0.87,) * 3),
    "six alike": Team((0.87,) * 6),
    "six alike, random mistakes": Team((0.8,) * 6, systematic=0),
    "five mixed": Team((0.95, 0.9, 0.85, 0.75, 0.65)),
    "four and a guesser": Team((0.88, 0.88, 0.88, 0.88, 0.2), systematic=0.2),
    "three and a reverser": Team((0.87,) * 4, reversers=(3,)),
}
