"""The learner's jobs. Web processes import this module, so the heavy imports wait until a job runs."""

from typing import Any

from annotate.jobs.kinds import Lane, job_kind
from annotate.jobs.progress import Progress
from annotate.models import Job, Project

#: The last few answers of a sitting are learned from after this long.
_IDLE_SECONDS = 20


@job_kind("retrain", "Retrain the model", Lane.MODEL, coalesce=True)
def retrain(job: Job, progress: Progress) -> dict[str, Any]:
    from annotate.learning.training import train_and_rank

    assert job.project
    return train_and_rank(job.project, progress)


@job_kind("features", "Compute features", Lane.LONG, coalesce=True)
def compute_features(job: Job, progress: Progress) -> None:
    from annotate.learning.features import warm_pool

    assert job.project
    warm_pool(job.project, job, progress)
    retrain.start(job.project)


def retrain_soon(project: Project, *, at_once: bool) -> None:
    retrain.start(project, delay=0 if at_once else _IDLE_SECONDS)


def pairs_changed(project: Project) -> None:
    """Call it after pairs, their log values or their evidence have been added."""
    retrain.start(project)
    compute_features.start(project)
