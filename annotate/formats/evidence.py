"""The evidence file: JSON Lines, with the document features of one pair on each line."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from annotate.errors import TermkinError
from annotate.formats.pairs import clean_text
from annotate.formats.text import open_text
from classifier.pairs import EVIDENCE_BLOCKS, Evidence, Pair, reverse_evidence

VERSION = 1
MAX_LINE_CHARACTERS = 1_000_000


def evidence_line(
    source: str, target: str, documents: int, features: Evidence, sentences: list[Any]
) -> bytes:
    pair = {"version": VERSION, "source": source, "target": target, "documents": documents}
    record = {**pair, **features, "sentences": sentences}
    return json.dumps(record, ensure_ascii=False).encode() + b"\n"


def _key(source: str, target: str) -> tuple[str, str]:
    return clean_text(source).casefold(), clean_text(target).casefold()


class EvidenceFile:
    """Finds a pair's evidence whichever way round, and in whatever letter case, the file has the pair."""

    def __init__(self, evidence: dict[tuple[str, str], Evidence]) -> None:
        self._evidence = evidence

    def get(self, source: str, target: str) -> Evidence | None:
        key = _key(source, target)
        if key in self._evidence:
            return self._evidence[key]
        opposite = self._evidence.get((key[1], key[0]))
        return None if opposite is None else reverse_evidence(opposite)

    def attach(self, pairs: Iterable[Pair]) -> list[Pair]:
        return [replace(pair, evidence=self.get(pair.source, pair.target)) for pair in pairs]


def read_evidence(path: Path | str) -> EvidenceFile:
    """Where a pair comes more than once, as in files joined end to end, its last line holds."""
    evidence: dict[tuple[str, str], Evidence] = {}
    where = name = Path(path).name
    try:
        with open_text(Path(path)) as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
                where = f"{name}, line {number}"
                if line.strip():
                    record = _record(line)
                    source, target = _key(record["source"], record["target"])
                    evidence.pop((target, source), None)
                    evidence[source, target] = _blocks(record)
    except TermkinError as error:
        raise TermkinError(f"{where}: {error}") from error
    if not evidence:
        raise TermkinError(f"{name} is empty. `termkin evidence` writes an evidence file.")
    return EvidenceFile(evidence)


def _record(line: str) -> dict[str, Any]:
    if len(line) > MAX_LINE_CHARACTERS:
        raise TermkinError(f"the line has more than {MAX_LINE_CHARACTERS:,} characters.")
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise TermkinError("the line is not one JSON object, as `termkin evidence` writes for each pair.")
    if record.get("version", VERSION) != VERSION:
        raise TermkinError(f"the version is {record['version']!r:.20}; this Termkin reads version {VERSION}.")
    for field in ("source", "target"):
        if not isinstance(record.get(field), str):
            raise TermkinError(f"the {field} is missing or is not text.")
    return record


def _blocks(record: dict[str, Any]) -> Evidence:
    blocks = {block: record[block] for block in EVIDENCE_BLOCKS if record.get(block) is not None}
    if not blocks:
        raise TermkinError(f"the line has none of {', '.join(EVIDENCE_BLOCKS)}.")
    for block, counts in blocks.items():
        if not isinstance(counts, dict):
            raise TermkinError(f"{block} is not an object of counts.")
        for name, count in counts.items():
            if not name.startswith((">", "<", "=")):
                raise TermkinError(f"the feature {name!r:.60} in {block} does not start with >, < or =.")
            if type(count) not in (int, float) or not 0 <= count < 1e15:
                raise TermkinError(f"the feature {name!r:.60} in {block} has {count!r:.20} for its count.")
    return blocks
