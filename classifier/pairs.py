"""What the classifier is told about a pair. Imports nothing heavy: web processes use it."""

from collections.abc import Mapping
from dataclasses import dataclass

#: The log statistics of Table 2. "for" compares the phrases that replace each of the two,
#: "by" the phrases that each replaces; those four are the same in both directions.
LOG_COLUMNS = (
    "frequency",
    "llr",
    "reverse_frequency",
    "reverse_llr",
    "dice_for",
    "dice_by",
    "jaccard_for",
    "jaccard_by",
)

#: The counted document features of 5.1.1. A feature's first character is its direction:
#: ">" reads from source to target, "<" from target to source, and "=" is the same both ways.
EVIDENCE_BLOCKS = ("html_paths", "patterns", "dependency_paths")

Evidence = Mapping[str, Mapping[str, int]]

_OPPOSITE_COLUMN = {
    "frequency": "reverse_frequency",
    "reverse_frequency": "frequency",
    "llr": "reverse_llr",
    "reverse_llr": "llr",
}
_OPPOSITE_MARK = {">": "<", "<": ">"}


def reverse_log(log: Mapping[str, float]) -> dict[str, float]:
    return {_OPPOSITE_COLUMN.get(column, column): value for column, value in log.items()}


def reverse_evidence(evidence: Evidence) -> dict[str, dict[str, int]]:
    return {
        block: {_OPPOSITE_MARK.get(name[:1], name[:1]) + name[1:]: count for name, count in counts.items()}
        for block, counts in evidence.items()
    }


@dataclass(frozen=True, slots=True)
class Pair:
    """A `source` phrase and the `target` that replaced it, with whatever else is known of them."""

    source: str
    target: str
    log: Mapping[str, float] | None = None
    evidence: Evidence | None = None

    def reversed(self) -> "Pair":
        return Pair(
            self.target,
            self.source,
            reverse_log(self.log) if self.log else None,
            reverse_evidence(self.evidence) if self.evidence else None,
        )
