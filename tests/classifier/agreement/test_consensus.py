import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.consensus import accuracies
from benchmarks.teams import TEAMS
from classifier.agreement.consensus import find_consensus
from classifier.agreement.votes import Votes


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 4), st.sampled_from("abcd")), max_size=60))
def test_a_verdict_is_always_a_relation_that_somebody_chose(rows):
    votes = Votes.of(rows)

    for counts, verdict in zip(votes.counts(), find_consensus(votes), strict=True):
        assert counts[votes.relations.index(verdict.relation)] > 0
        assert verdict.confidence == 1 if (counts > 0).sum() == 1 else 0 < verdict.confidence <= 1


@pytest.mark.parametrize("pairs", [60, 300])
@pytest.mark.parametrize("team", ["three alike", "six alike, random mistakes"])
def test_with_equal_annotators_and_few_votes_it_is_no_worse_than_majority_vote(team, pairs):
    trials = (TEAMS[team].label(pairs, None, np.random.default_rng(seed)) for seed in range(8))
    majority, consensus = np.mean([accuracies(v, dict(enumerate(truths))) for v, truths in trials], axis=0)

    assert consensus > majority - 0.01


def test_one_reliable_annotator_outweighs_two_who_guess():
    rng = np.random.default_rng(0)
    rows = [("disputed", "ann", "a"), ("disputed", "guesser", "b"), ("disputed", "idler", "b")]
    for item, truth in enumerate("abcd" * 25):
        rows += [(item, who, truth) for who in ("ann", "bo", "cy")]
        rows += [(item, who, str(rng.choice(list("abcd")))) for who in ("guesser", "idler")]

    assert find_consensus(Votes.of(rows))[0].relation == "a"


def test_labelling_alone_earns_no_trust():
    disputed = [(0, "ann", "a"), (0, "bo", "b")]
    alone = [(item, "bo", "b") for item in range(1, 200)]

    assert find_consensus(Votes.of(disputed + alone))[0].confidence == pytest.approx(0.5)
