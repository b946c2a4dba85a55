"""When the model's guess for a pair may be shown."""

from django.db.models import Case, Q, QuerySet, Value, When

from annotate.models import Pair, Project


def guess_is_hidden(project: Project) -> Q:
    """Audit pairs that somebody may yet label or adjudicate, and must then judge blind."""
    flagged = Q(pk__in=project.flags.filter(closed_at=None).values("pair_id"))
    unsettled = Q(label_count__lt=project.audit_overlap) | Q(has_disagreement=True) | flagged
    return Q(unsettled, is_audit=True, blind_verdict="")


def resolution_is_hidden(project: Project) -> Q:
    """A resolution by the model is its guess."""
    return guess_is_hidden(project) & Q(origin=Pair.Origin.MODEL)


def as_shown(project: Project, pairs: QuerySet[Pair]) -> QuerySet[Pair]:
    """Adds `resolution`, `guess` and `confidence`, each empty where it would give a hidden guess away."""
    hidden = When(guess_is_hidden(project), then=Value(None))
    return pairs.annotate(
        resolution=Case(When(resolution_is_hidden(project), then=Value("")), default="relation"),
        guess=Case(hidden, default="prediction__relation"),
        confidence=Case(hidden, default="prediction__confidence"),
    )
