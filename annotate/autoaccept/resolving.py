"""Giving pairs the model's resolution, and taking it away."""

import time
from collections import defaultdict
from collections.abc import Mapping

from django.db import transaction
from django.db.models import Case, F, PositiveSmallIntegerField, Q, When

from annotate.jobs.progress import Progress
from annotate.learning.jobs import retrain
from annotate.models import Pair, Project
from annotate.models.approvals import Approval, approval_in_force
from annotate.resolution import settle_all

_PAIRS_PER_RELEASE = 500
#: SQLite's waiting writers only poll for the lock, so they need a gap to find it free.
_PAUSE_SECONDS = 0.01


def apply_approval(approval: Approval, guesses: Mapping[int, tuple[str, float]]) -> None:
    """Decides these pairs anew, by their relation and confidence. Call it inside a transaction."""
    # A pair that an admin has sent back is waiting for people.
    open_to_model = Q(state=Pair.State.UNLABELLED, min_labels=0) | Q(origin=Pair.Origin.MODEL)
    pairs = Pair.objects.filter(open_to_model, pk__in=guesses).select_for_update(no_key=True).order_by("id")
    accepted: dict[str, list[int]] = defaultdict(list)
    released = []
    for pair_id, import_id, origin in pairs.values_list("id", "added_by_id", "origin"):
        relation, confidence = guesses[pair_id]
        threshold = approval.thresholds.get(relation)
        if threshold is not None and confidence >= threshold and import_id <= approval.last_import_id:
            accepted[relation].append(pair_id)
        elif origin:
            released.append(pair_id)
    # What `settle` would give, in one statement. Audit pairs are still served: they measure the model.
    vacancies = Case(
        When(is_audit=True, then=F("vacancies")), default=0, output_field=PositiveSmallIntegerField()
    )
    for relation, ids in accepted.items():
        Pair.objects.filter(pk__in=ids).update(
            state=Pair.State.RESOLVED, origin=Pair.Origin.MODEL, relation=relation, vacancies=vacancies
        )
    settle_all(approval.project, released, origin="")


def release_all(project: Project, progress: Progress) -> None:
    by_model = project.pairs.filter(state=Pair.State.RESOLVED, origin=Pair.Origin.MODEL)
    done, total = 0, by_model.count()
    while True:
        progress("Returning pairs to the pool", done, total)
        with transaction.atomic():
            if approval_in_force(project, lock=True):
                return  # a newer approval decides every pair anew
            ids = list(by_model.values_list("id", flat=True)[:_PAIRS_PER_RELEASE])
            settle_all(project, ids, origin="")
        if not ids:
            retrain.start(project)
            return
        done += len(ids)
        time.sleep(_PAUSE_SECONDS)
