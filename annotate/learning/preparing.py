"""Fetching the embedding model, and computing the pool's features ahead of the runs that need them."""

from datetime import timedelta

from django.utils import timezone

from annotate.jobs.progress import Progress
from annotate.learning.features import featurizer, prune_cache, turn
from annotate.learning.inputs import read_pairs
from annotate.models import Project, Summary
from classifier.errors import EncoderUnavailable

#: Summaries: how the last download ended, and up to which pair the features are computed.
_DOWNLOAD, _PREPARED = "encoder-download", "features-prepared"

RETRY_DOWNLOAD_AFTER = timedelta(hours=1)
PAIRS_PER_STEP = 250
#: A job then makes way for other long work, and a new one carries on.
STEPS_PER_JOB = 200


def _failed_download(project: Project) -> Summary | None:
    last = project.summaries.filter(name=_DOWNLOAD).first()
    failed = last and last.data["model"] == featurizer().embedding_model and last.data["problem"]
    return last if failed else None


def download_is_due(project: Project) -> bool:
    if not (featurizer().embedding_model and featurizer().absent_blocks()):
        return False
    failed = _failed_download(project)
    return not failed or timezone.now() - failed.computed_at > RETRY_DOWNLOAD_AFTER


def download_encoder(project: Project) -> bool:
    """Returns whether there is news for the next run to act on or to report."""
    before, problem = _failed_download(project), ""
    try:
        featurizer().download_encoder()
    except EncoderUnavailable as error:
        problem = str(error)
    data = {"model": featurizer().embedding_model, "problem": problem}
    Summary.objects.update_or_create(project=project, name=_DOWNLOAD, defaults={"data": data})
    return not (before and problem)


def missing_encoder_reason(project: Project) -> str:
    failed = _failed_download(project)
    return failed.data["problem"] if failed else featurizer().absent_blocks().get("embedding", "")


def prepare_features(project: Project, progress: Progress) -> bool:
    """Carries on from the last pair that was prepared. Returns whether the pool is done."""
    versions = featurizer().versions()
    last = project.summaries.filter(name=_PREPARED).first()
    after = last.data["after"] if last and last.data["versions"] == versions else 0
    pool = project.pairs.order_by("id")
    total = pool.count()
    done = total - pool.filter(id__gt=after).count()
    for _ in range(STEPS_PER_JOB):
        ids, pairs = read_pairs(pool.filter(id__gt=after)[:PAIRS_PER_STEP])
        if not ids:
            return True
        progress("Computing features", done, max(total, done + len(ids)))
        with turn:
            featurizer().warm(pairs)
        prune_cache()
        after, done = ids[-1], done + len(ids)
        data = {"after": after, "versions": versions}
        Summary.objects.update_or_create(project=project, name=_PREPARED, defaults={"data": data})
    return False
