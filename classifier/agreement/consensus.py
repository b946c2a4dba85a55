"""One answer per item from several votes: Dawid and Skene (1979), shrunk toward majority vote.

Plain Dawid-Skene learns relations × relations numbers per annotator, which a few hundred votes cannot
support. Here each annotator starts as a copy of the team, under which the majority wins, and departs from
it only as far as their own votes show: first in overall accuracy, then relation by relation.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import gammaln, softmax

from classifier.agreement.votes import Votes

# Each is the number of votes that moves an estimate halfway from the team's value to its own.
ANNOTATOR_ACCURACY_PRIOR = 4
RELATION_ACCURACY_PRIOR = 100
#: Teams differ in how alike their confusions are, so the votes choose among these (empirical Bayes).
CONFUSION_PRIORS = (2, 4, 8, 16, 32, 64, 128, 256)

MAX_ROUNDS = 50
SETTLED = 1e-3


@dataclass(frozen=True)
class Verdict:
    """`confidence` is the relation's probability among those voted for, so 1 where all votes agree."""

    relation: str
    confidence: float


def find_consensus(votes: Votes) -> list[Verdict]:
    """A verdict for each of `votes.items`. It is always a relation that somebody chose for that item."""
    counts = votes.counts()
    shared = counts.sum(axis=1) > 1
    beliefs = (counts > 0).astype(float)
    if shared.any():
        # A lone vote always agrees with itself, and would make its annotator look reliable.
        beliefs[shared] = _beliefs(votes.overlapping())
    return [Verdict(votes.relations[row.argmax()], float(row.max())) for row in beliefs]


def _beliefs(votes: Votes) -> np.ndarray:
    """Probabilities (items, relations), by expectation-maximisation from the shares of votes."""
    size = len(votes.relations)
    # A habit is one annotator giving one answer; only those that occur take memory.
    habits, habit = np.unique(votes.annotator * size + votes.relation, return_inverse=True)
    _, annotator = np.unique(habits // size, return_inverse=True)
    occurs = sparse.csr_array((np.ones(len(votes)), (habit, votes.item)))

    counts = votes.counts()
    nobody_chose = np.where(counts > 0, 0, -np.inf)
    beliefs = counts / counts.sum(axis=1, keepdims=True)
    for _ in range(MAX_ROUNDS):
        likelihood = _likelihood(occurs @ beliefs, annotator, habits % size)
        prevalence = beliefs.sum(axis=0) + 1
        before = beliefs
        beliefs = softmax(occurs.T @ np.log(likelihood) + np.log(prevalence) + nobody_chose, axis=1)
        if np.abs(beliefs - before).max() < SETTLED:
            break
    return beliefs


def _likelihood(seen: np.ndarray, annotator: np.ndarray, said: np.ndarray) -> np.ndarray:
    """P(the habit's answer | its annotator, the true relation), from counts `seen` (habits, relations)."""
    size = seen.shape[1]
    right = said[:, None] == np.arange(size)
    faced = _sum_by(annotator, seen, annotator.max() + 1)

    team = (seen[right].sum() + 1) / (seen.sum() + 2)
    table = _sum_by(said, seen, size)
    ease = (table.diagonal() + RELATION_ACCURACY_PRIOR * team) / (table.sum(axis=0) + RELATION_ACCURACY_PRIOR)
    # Where the team's mistakes go, with one imagined mistake in every cell.
    mistakes = (table + 1) * (1 - np.eye(size))
    mistakes /= np.maximum(mistakes.sum(axis=0), 1)

    def odds(hits: np.ndarray) -> np.ndarray:
        misses = faced.sum(axis=1) - hits
        return (hits + ANNOTATOR_ACCURACY_PRIOR * team) / (misses + ANNOTATOR_ACCURACY_PRIOR * (1 - team))

    # An annotator's odds of being right, against the team's on the same mix of relations.
    skill = (odds(np.bincount(annotator, seen[right])) / odds(faced @ ease))[annotator, None]
    expected = np.where(right, ease * skill, (1 - ease) * mistakes[said]) / (ease * skill + 1 - ease)

    def evidence(prior: int) -> float:
        """The Dirichlet-multinomial log-likelihood of the counts."""
        cells = gammaln(seen + prior * expected) - gammaln(prior * expected)
        return cells.sum() - (gammaln(faced + prior) - gammaln(prior)).sum()

    prior = max(CONFUSION_PRIORS, key=evidence)
    return (seen + prior * expected) / (faced[annotator] + prior)


def _sum_by(group: np.ndarray, rows: np.ndarray, groups: int) -> np.ndarray:
    sums = np.zeros((groups, rows.shape[1]))
    np.add.at(sums, group, rows)
    return sums
