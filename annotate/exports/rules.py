"""Rules for search engines, and how they differ from the synonyms file that a team already runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q, QuerySet

from annotate.autoaccept.approvals import guaranteed_relations
from annotate.exports.download import Download
from annotate.exports.links import RULE_RELATIONS, Link, links_of
from annotate.formats.querqy import querqy_lines, querqy_obstacle
from annotate.formats.solr import solr_lines, solr_obstacle
from annotate.formats.writing import table_chunks
from annotate.models import Import, Pair, Project
from annotate.models.pairs import HUMAN_ORIGINS

ENGINES = {"solr": "Solr, Elasticsearch or OpenSearch", "querqy": "Querqy"}
CHANGES = ("remove", "add", "unchecked", "keep")

_OBSTACLES = {"solr": solr_obstacle, "querqy": querqy_obstacle}
#: In Querqy, a match on a kind ranks below a match on the broad term that was typed.
_KIND_WEIGHT = 0.5


class Resolved(NamedTuple):
    source: str
    target: str
    relation: str


class LeftOut(NamedTuple):
    source: str
    target: str
    reason: str


class Change(NamedTuple):
    """What to do about searches for `phrase` also finding `expansion`. `pair` is the evidence."""

    change: str
    phrase: str
    expansion: str
    pair: Resolved | None


def _folded(link: Iterable[str]) -> Link:
    phrase, expansion = map(str.casefold, link)
    return phrase, expansion


class Rules:
    def __init__(self, project: Project, *, include_model: bool = False) -> None:
        self.project = project
        bounded = guaranteed_relations(project)
        #: The relations for which the model's resolutions have a precision bound of their own.
        self.bounded = [name for name in RULE_RELATIONS if name in bounded]
        trusted = Q(origin__in=HUMAN_ORIGINS)
        if include_model:
            trusted |= Q(origin=Pair.Origin.MODEL, relation__in=bounded)
        self._pairs: QuerySet[Pair] = project.pairs.filter(trusted, state=Pair.State.RESOLVED)

    @cached_property
    def links(self) -> dict[Link, Resolved]:
        """In alphabetical order, so that two exports can be compared line by line."""
        rows = self._pairs.filter(relation__in=RULE_RELATIONS).values_list(
            "source", "target", "relation", "log"
        )
        found = {link: Resolved(*row[:3]) for row in rows.iterator() for link in links_of(*row)}
        return dict(sorted(found.items()))

    def pair_counts(self) -> Counter[str]:
        return Counter(pair.relation for pair in set(self.links.values()))

    def left_out(self, engine: str) -> list[LeftOut]:
        obstacle = _OBSTACLES[engine]
        return [
            LeftOut(source, target, reason)
            for source, target, _ in dict.fromkeys(self.links.values())
            if (reason := obstacle(source) or obstacle(target))
        ]

    def _lines(self, engine: str, links: dict[Link, Resolved]) -> Iterator[str]:
        both_ways, expansions = [], defaultdict(list)
        for (phrase, expansion), pair in links.items():
            if engine == "querqy" or (expansion, phrase) not in links:
                weight = _KIND_WEIGHT if pair.relation in ("hypernym", "hyponym") else 1
                expansions[phrase].append((expansion, weight))
            elif phrase < expansion:
                both_ways.append((phrase, expansion))
        if engine == "querqy":
            return querqy_lines(expansions.items())
        return solr_lines(
            both_ways, ((phrase, [text for text, _ in found]) for phrase, found in expansions.items())
        )

    def download(self, engine: str) -> Download:
        left_out = self.left_out(engine)
        unfit = {(source, target) for source, target, _ in left_out}
        links = {link: pair for link, pair in self.links.items() if pair[:2] not in unfit}
        count = len(set(links.values()))
        warnings = [f"Left out {source!r}; {target!r}: {reason}." for source, target, reason in left_out]
        comments = [f"From {count} pairs of the Termkin project {self.project.slug}.", *warnings]
        lines = (*(f"# {comment}" for comment in comments), "", *self._lines(engine, links))
        name = f"{self.project.slug}-{'synonyms' if engine == 'solr' else 'querqy-rules'}.txt"
        return Download(name, ["\n".join(lines).encode() + b"\n"], count, "pair", warnings)

    @cached_property
    def baseline(self) -> Import | None:
        """The synonyms file that was imported last."""
        return self.project.imports.filter(links__isnull=False).order_by("id").last()

    @cached_property
    def changes(self) -> list[Change]:
        """Letter case is ignored, as search engines ignore it."""
        theirs = {_folded(link): link for link in (self.baseline and self.baseline.links) or ()}
        ours = {_folded(link): pair for link, pair in self.links.items()}
        judged: dict[Link, Resolved] = {}
        for row in self._pairs.values_list("source", "target", "relation").iterator() if theirs else ():
            link = _folded(row[:2])
            if link in theirs or link[::-1] in theirs:
                judged[link] = judged[link[1], link[0]] = Resolved(*row)
        changes = [
            Change("add", *link, pair) for link, pair in self.links.items() if _folded(link) not in theirs
        ]
        for link, (phrase, expansion) in theirs.items():
            change = "keep" if link in ours else "remove" if link in judged else "unchecked"
            changes.append(Change(change, phrase, expansion, ours.get(link) or judged.get(link)))
        return sorted(changes, key=lambda change: (CHANGES.index(change.change), *change[1:3]))

    def download_changes(self, format: str = "csv") -> Download:
        columns = ("change", "phrase", "expansion", *Resolved._fields)
        rows = ((*change[:3], *(change.pair or (None,) * 3)) for change in self.changes)
        name = f"{self.project.slug}-rule-changes.{format}"
        return Download(name, table_chunks(columns, rows, format), len(self.changes))
