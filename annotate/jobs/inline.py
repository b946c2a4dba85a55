"""Running a job in a command's own process, with no worker."""

import time
from collections.abc import Callable
from typing import Any

from annotate.errors import TermkinError
from annotate.jobs.heartbeat import LeaseKeeper
from annotate.jobs.runner import due_jobs, run, take
from annotate.models import Job


def run_now(job: Job, echo: Callable[[str], None] | None = None) -> Any:
    """Returns the job's result or raises its error. If a worker takes the job first, waits for it."""
    with LeaseKeeper():
        while not job.is_finished:
            if due_jobs().filter(pk=job.pk).exists() and take(job):
                run(job, echo)
            else:
                _finish_abandoned_twin(job)
                time.sleep(0.2)
            job.refresh_from_db()
    if job.state == Job.State.FAILED:
        raise TermkinError(job.error)
    return job.result


def _finish_abandoned_twin(job: Job) -> None:
    """An interrupted job of a serial kind would otherwise block this one until a worker starts."""
    twin = due_jobs().filter(project=job.project, kind=job.kind, state=Job.State.RUNNING).first()
    if twin and take(twin):
        run(twin)
