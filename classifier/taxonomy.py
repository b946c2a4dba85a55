"""The relations that a pair can have. Imports nothing heavy: web processes use it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

#: The keys that a relation may have, in the order that they are given out. Shortcuts use the other letters.
KEYS = "1234567890-abcdijklmnopqrtvwxy"


@dataclass(frozen=True)
class Relation:
    """One class. `sentence` holds `{source}` and `{target}`; `inverse` is the reversed pair's relation."""

    name: str
    title: str
    sentence: str
    key: str = ""
    example: tuple[str, str] | None = None
    inverse: str | None = None
    hint: str = ""

    def say(self, source: str, target: str) -> str:
        pieces = self.sentence.split("{source}")
        return source.join(piece.replace("{target}", target) for piece in pieces)


@dataclass(frozen=True)
class Taxonomy:
    """An ordered set of relations. Probability columns follow this order."""

    relations: tuple[Relation, ...]

    def __post_init__(self) -> None:
        if len(self._by_name) != len(self.relations):
            repeated = next(name for name in self.names if self.names.count(name) > 1)
            raise ValueError(f"The relation {repeated!r} is listed twice.")
        for relation in self.relations:
            if relation.inverse is None:
                continue
            if relation.inverse not in self:
                raise ValueError(
                    f"The inverse of {relation.name!r}, {relation.inverse!r}, is not a relation."
                )
            if self[relation.inverse].inverse != relation.name:
                raise ValueError(
                    f"The inverse of {relation.name!r} is {relation.inverse!r}, "
                    f"so the inverse of {relation.inverse!r} must be {relation.name!r}."
                )

    @cached_property
    def _by_name(self) -> dict[str, Relation]:
        return {relation.name: relation for relation in self.relations}

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(relation.name for relation in self.relations)

    @property
    def reversible(self) -> bool:
        """Whether a pair and its reverse are one question."""
        return all(relation.inverse is not None for relation in self.relations)

    def inverse(self, name: str) -> str | None:
        return self[name].inverse

    def __getitem__(self, name: str) -> Relation:
        return self._by_name[name]

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __iter__(self) -> Iterator[Relation]:
        return iter(self.relations)

    def __len__(self) -> int:
        return len(self.relations)

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {**asdict(relation), "example": relation.example and list(relation.example)} for relation in self
        ]

    @classmethod
    def from_json(cls, rows: Iterable[Mapping[str, Any]]) -> "Taxonomy":
        return cls(
            tuple(
                Relation(**{**row, "example": tuple(row["example"]) if row.get("example") else None})
                for row in rows
            )
        )

    @classmethod
    def from_names(cls, names: Iterable[str]) -> "Taxonomy":
        """A taxonomy of bare class names, with no inverses."""
        return cls(
            tuple(
                Relation(name, name, f"{{source}} to {{target}}: {name}", key=KEYS[position : position + 1])
                for position, name in enumerate(dict.fromkeys(names))
            )
        )
