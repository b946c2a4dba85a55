from dataclasses import asdict
from typing import Any

from django.db import transaction

from annotate.jobs.kinds import Lane, job_kind
from annotate.jobs.progress import Progress
from annotate.models import Job, Member
from annotate.review.decisions import PAIRS_PER_TRANSACTION, Order, announce_all, decide_all


@job_kind("decide", "Change the matching pairs", Lane.LONG, serial=True)
def decide_matching(job: Job, progress: Progress) -> dict[str, int]:
    from annotate.review.search import find_pairs  # it loads the REST framework, which commands do without

    admin, order = job.started_by, Order(**job.arguments["order"])
    assert admin
    progress("Finding the pairs")
    matching = find_pairs(admin.project, job.arguments["filters"]).values_list("id", flat=True)
    ids = sorted(matching.filter(id__gt=job.checkpoint.get("after", 0), id__lte=job.arguments["last_id"]))
    changed = job.checkpoint.get("changed", 0)
    for start in range(0, len(ids), PAIRS_PER_TRANSACTION):
        batch = ids[start : start + PAIRS_PER_TRANSACTION]
        with transaction.atomic():
            changed += decide_all(admin, batch, order)
            progress.checkpoint(after=batch[-1], changed=changed)
        progress("Changing pairs", start + len(batch), len(ids))
    announce_all(admin, order, changed)
    return {"changed": changed}


def start_deciding(admin: Member, filters: dict[str, Any], order: Order) -> Job:
    """Every pair that matches, in the background. Pairs that are imported meanwhile are left alone."""
    order.check(admin)
    last_id = admin.project.pairs.order_by("id").values_list("id", flat=True).last() or 0
    return decide_matching.start(admin.project, admin, filters=filters, order=asdict(order), last_id=last_id)
