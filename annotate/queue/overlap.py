"""Spreading overlap, so that every two annotators share audit pairs.

Always taking the first open pair would tie each person to whoever worked just before them.
"""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotate.models import Label, Member, Pair
from annotate.resolution import labellers

#: How many half-labelled pairs somebody leaves for absent teammates before joining whoever is there.
_LEFT_FOR_OTHERS = 10


def spread_overlap(member: Member, open_pairs: QuerySet[Pair]) -> Iterator[QuerySet[Pair]]:
    """For each audit pair to be served, the part of `open_pairs` that it should come from."""
    teammates = set(labellers(member.project).values_list("id", flat=True)) - {member.pk}
    if len(teammates) < 2:
        return
    mine = member.project.pairs.filter(is_audit=True).filter(_labelled_by(member.pk))
    shared, waiting = _labels_by_member(mine), _labels_by_member(open_pairs)
    while True:
        fewest = min(shared[teammate] for teammate in teammates)
        partner = min(
            (each for each in sorted(teammates) if waiting[each]), key=shared.__getitem__, default=None
        )
        if partner is None or (shared[partner] > fewest and waiting[member.pk] < _LEFT_FOR_OTHERS):
            waiting[member.pk] += 1
            yield open_pairs if partner is None else open_pairs.filter(label_count=0)
        else:
            shared[partner] += 1
            waiting[partner] -= 1
            yield open_pairs.filter(_labelled_by(partner))


def _labelled_by(member_id: int) -> Exists:
    return Exists(Label.objects.filter(pair_id=OuterRef("pk"), member_id=member_id))


def _labels_by_member(pairs: QuerySet[Pair]) -> Counter[int]:
    labels = Label.objects.filter(pair__in=pairs).values_list("member_id").annotate(Count("id"))
    return Counter(dict(labels))
