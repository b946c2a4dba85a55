"""Consensus beside majority vote, on simulated teams and, given the data folder, on crowd workers' votes.

python -m benchmarks.consensus [DATA_FOLDER]
"""

import csv
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from benchmarks.teams import TEAMS
from classifier.agreement.consensus import find_consensus
from classifier.agreement.votes import Votes

SEEDS = 50
CROWD_TARGETS = {"dog": 0.835, "web": 0.80, "rte": 0.92}


def accuracies(votes: Votes, truths: Mapping[object, str]) -> tuple[float, float]:
    """Of majority vote, with a tie counted as a fair draw, and of consensus."""
    counts = votes.counts()
    leading = counts == counts.max(axis=1, keepdims=True)
    scores = [
        (top[votes.relations.index(truths[item])] / top.sum(), verdict.relation == truths[item])
        for item, top, verdict in zip(votes.items, leading, find_consensus(votes), strict=True)
        if item in truths
    ]
    majority, consensus = np.mean(scores, axis=0)
    return majority, consensus


def simulated() -> None:
    print(f"Simulated teams, mean of {SEEDS} seeds. Target: consensus at most .010 below majority vote.")
    print(f"{'team':28}{'votes':>8}{'pairs':>7}{'majority':>10}{'consensus':>11}{'gain':>8}")
    for name, team in TEAMS.items():
        for overlap in (2, None, 3):
            for pairs in (60, 300):
                trials = (team.label(pairs, overlap, np.random.default_rng(seed)) for seed in range(SEEDS))
                majority, consensus = np.mean(
                    [accuracies(votes, dict(enumerate(truths))) for votes, truths in trials], axis=0
                )
                print(
                    f"{name:28}{overlap or '2 or 3':>8}{pairs:7}"
                    f"{majority:10.3f}{consensus:11.3f}{consensus - majority:+8.3f}"
                )


def crowds(folder: Path) -> None:
    def rows(name: str) -> list[list[str]]:
        with (folder / name).open(newline="", encoding="utf-8") as stream:
            return list(csv.reader(stream))[1:]

    print(f"\n{'crowd':8}{'majority':>10}{'consensus':>11}{'target':>8}")
    for name, target in CROWD_TARGETS.items():
        votes = Votes.of((item, who, said) for item, who, said in rows(f"{name}-votes.csv"))
        majority, consensus = accuracies(votes, {row[0]: row[1] for row in rows(f"{name}-truth.csv")})
        print(f"{name:8}{majority:10.4f}{consensus:11.4f}{target:8.3f}")


if __name__ == "__main__":
    simulated()
    if len(sys.argv) > 1:
        crowds(Path(sys.argv[1], "agreement"))
