"""Which pairs an annotator gets next. Every stream is a short walk along an index."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from random import Random

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotate.models import Claim, Label, Member, Pair, QueueEntry
from annotate.queue.overlap import spread_overlap

Reason = Claim.Reason


@dataclass(frozen=True)
class Pick:
    pair_id: int
    reason: Reason
    run_number: int | None = None
    uncertainty: float | None = None


def unseen_by(member: Member, pair: str = "pk") -> Q:
    """Not labelled, skipped or held by them. `pair` names the outer query's pair id."""
    claims = Claim.objects.filter(pair_id=OuterRef(pair), member=member).exclude(state=Claim.State.EXPIRED)
    labels = Label.objects.filter(pair_id=OuterRef(pair), member=member)
    return ~Q(Exists(claims)) & ~Q(Exists(labels))


class Picker:
    """Picks and locks pairs for one member, inside one transaction."""

    def __init__(self, member: Member, rng: Random) -> None:
        self._member = member
        self._project = member.project
        self._rng = rng
        self._picked: list[int] = []

    def pick(self, count: int) -> list[Pick]:
        slots = [self._draw_stream() for _ in range(count)]
        found = {stream: stream(wanted) for stream, wanted in Counter(slots).items()}
        picks = [found[stream].pop(0) for stream in slots if found[stream]]
        # A stream that has run dry gives its turn to the others. Gold never stands in for real work.
        for stream in (self._ordinary, self._audit):
            if len(picks) < count:
                picks += stream(count - len(picks))
        return picks

    def _draw_stream(self) -> Callable[[int], list[Pick]]:
        # Drawn at random, since a rhythm would tell annotators which pairs measure them.
        if self._rng.random() < self._project.gold_effort:
            return self._gold
        return self._audit if self._rng.random() < self._project.audit_effort else self._ordinary

    def _gold(self, count: int) -> list[Pick]:
        return self._take(self._project.pairs.filter(is_gold=True, is_archived=False), count, Reason.GOLD)

    def _audit(self, count: int) -> list[Pick]:
        """In key order, so that the pairs with a label are always a prefix of the sample."""
        pairs = self._project.pairs.filter(vacancies__gt=0, is_audit=True)
        picks: list[Pick] = []
        if count and self._project.audit_overlap > 1:
            for preferred in islice(spread_overlap(self._member, pairs), count):
                picks += self._take(preferred, 1, Reason.AUDIT)
        return picks + self._take(pairs, count - len(picks), Reason.AUDIT)

    def _ordinary(self, count: int) -> list[Pick]:
        pairs = self._project.pairs.filter(vacancies__gt=0, is_audit=False)
        picks = self._take(pairs.filter(label_count__gt=0), count, Reason.OVERLAP)
        picks += self._ranked(count - len(picks))
        return picks + self._take(pairs, count - len(picks), Reason.RANDOM)

    def _ranked(self, count: int) -> list[Pick]:
        if not count:
            return []
        entries = (
            QueueEntry.objects.filter(unseen_by(self._member, "pair_id"), project=self._project)
            .filter(pair__vacancies__gt=0, pair__is_audit=False)
            .exclude(pair_id__in=self._picked)
            .select_related("pair")
            .only("run_number", "uncertainty", "pair__id")
            .select_for_update(of=["pair"], no_key=True, skip_locked=True)
            .order_by("rank")[:count]
        )
        return self._keep([Pick(e.pair_id, Reason.UNCERTAINTY, e.run_number, e.uncertainty) for e in entries])

    def _take(self, pairs: QuerySet[Pair], count: int, reason: Reason) -> list[Pick]:
        if not count:
            return []
        ids = (
            pairs.filter(unseen_by(self._member))
            .exclude(pk__in=self._picked)
            .select_for_update(no_key=True, skip_locked=True)
            .order_by("key")
            .values_list("id", flat=True)[:count]
        )
        return self._keep([Pick(pair_id, reason) for pair_id in ids])

    def _keep(self, picks: list[Pick]) -> list[Pick]:
        self._picked += [pick.pair_id for pick in picks]
        return picks
