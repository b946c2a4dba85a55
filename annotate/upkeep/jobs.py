from annotate.jobs.kinds import Lane, job_kind
from annotate.jobs.progress import Progress
from annotate.models import Job


@job_kind("upkeep", "Tidy up", Lane.LONG, coalesce=True)
def upkeep(job: Job, progress: Progress) -> None:
    pass
