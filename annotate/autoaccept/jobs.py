"""Scoring the pool and undoing auto-accept. Web processes import this module, so heavy imports wait."""

from django.core.files.storage import default_storage

from annotate.autoaccept.resolving import release_all
from annotate.jobs.kinds import Lane, job_kind
from annotate.jobs.progress import Progress
from annotate.models import Job


def model_copy(job: Job) -> str:
    """Where a scoring keeps its model: it can outlast the run's own file, which is pruned."""
    return f"scoring/{job.pk}.model"


def _drop_model_copy(job: Job) -> None:
    default_storage.delete(model_copy(job))


@job_kind("score_pool", "Score the pool", Lane.LONG, serial=True, cleanup=_drop_model_copy)
def score_pool(job: Job, progress: Progress) -> dict[str, int]:
    """Takes `run`, a run's number, and to resolve pairs as well, `approval`, an approval's id."""
    from annotate.autoaccept.sharding import score_in_shards

    return score_in_shards(job, progress)


@job_kind("score_shard", "Score a part of the pool", Lane.LONG)
def score_shard(job: Job, progress: Progress) -> None:
    from annotate.autoaccept.cores import half_the_cores
    from annotate.autoaccept.scoring import score_range

    with half_the_cores():
        score_range(job, progress)


@job_kind("undo_acceptance", "Undo auto-accept", Lane.LONG, coalesce=True)
def undo_acceptance(job: Job, progress: Progress) -> None:
    assert job.project
    release_all(job.project, progress)
