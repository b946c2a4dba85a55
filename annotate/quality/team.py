"""Annotators as pages and routes show them, and excluding their labels."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from annotate import activity
from annotate.models import Job, Member, Project, Role
from annotate.quality import snapshots
from annotate.quality.jobs import recount


@dataclass(frozen=True)
class Annotator:
    member: Member
    #: As `annotators.store_profiles` left it; None before their first answer has been measured.
    profile: dict[str, Any] | None


def annotators(project: Project, snapshot: snapshots.Snapshot | None) -> list[Annotator]:
    """Everyone who has answered or is there to, the busiest first."""
    profiles = snapshot.data if snapshot else {}
    team = [Annotator(member, profiles.get(str(member.pk))) for member in project.members.order_by("name")]
    listed = [each for each in team if each.profile or each.member.role == Role.ANNOTATOR]
    return sorted(listed, key=lambda each: -each.profile["labels"] if each.profile else 0)


def annotator(member: Member, snapshot: snapshots.Snapshot | None) -> Annotator:
    return Annotator(member, snapshot.data.get(str(member.pk)) if snapshot else None)


@transaction.atomic
def set_excluded(member: Member, is_excluded: bool, actor: Member) -> Job | None:
    """The labels stay as they are. Returns the job that resolves their pairs again, if anything changed."""
    member.is_excluded = is_excluded
    if not Member.objects.filter(pk=member.pk, is_excluded=not is_excluded).update(is_excluded=is_excluded):
        return None
    text = f"{member}'s labels were {'excluded' if is_excluded else 'included again'}."
    activity.record(actor.project, actor, "members", text)
    return recount.start(actor.project, actor, member=member.pk)
