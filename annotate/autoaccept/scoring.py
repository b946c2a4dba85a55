"""One shard of a scoring: a range of pair ids, a step at a time, so that memory stays bounded."""

from django.core.files.storage import default_storage
from django.db import transaction

from annotate.autoaccept.resolving import apply_approval
from annotate.bulk import insert_rows
from annotate.errors import Conflict
from annotate.jobs.progress import Progress
from annotate.learning.features import featurizer
from annotate.learning.inputs import read_pairs
from annotate.models import Job, Pair, Prediction, Project
from annotate.models.approvals import approval_in_force
from classifier.storage import load_model

_PAIRS_PER_STEP = 1000


def score_range(job: Job, progress: Progress) -> None:
    """Takes the scoring's own arguments, `model`, and the ids `after` and `last`."""
    project, arguments = job.project, job.arguments
    assert project
    if not default_storage.exists(arguments["model"]):
        return  # the scoring has ended without this shard
    with default_storage.open(arguments["model"]) as file:
        model = load_model(file.read(), featurizer())
    names = model.taxonomy.names
    while True:
        after = job.checkpoint.get("after", arguments["after"])
        step = project.pairs.filter(id__gt=after, id__lte=arguments["last"]).order_by("id")[:_PAIRS_PER_STEP]
        ids, pairs = read_pairs(step)
        if not ids:
            return
        probabilities = model.predict_proba(pairs)
        relations = [names[column] for column in probabilities.argmax(axis=1)]
        # Thresholds come from the run's stored probabilities, which have single precision.
        confidences = probabilities.max(axis=1).astype("float32").tolist()
        guesses = dict(zip(ids, zip(relations, confidences, strict=True), strict=True))
        with transaction.atomic():
            approval = approval_in_force(project, lock=True)
            project.refresh_from_db(fields=["relations"])
            if not set(names).issubset(project.taxonomy.names):
                raise Conflict("The taxonomy changed during the scoring. Start again with the latest run.")
            if "approval" not in arguments:
                _store(project, arguments["run"], _without_accepted(guesses))
            elif approval and approval.pk == arguments["approval"]:
                _store(project, arguments["run"], guesses)
                apply_approval(approval, guesses)
            else:
                return
            progress.checkpoint(after=ids[-1], done=job.checkpoint.get("done", 0) + len(ids))


def _without_accepted(guesses: dict[int, tuple[str, float]]) -> dict[int, tuple[str, float]]:
    """An accepted pair keeps the prediction that it was accepted on, which ties it to its run."""
    accepted = set(Pair.objects.filter(pk__in=guesses, origin=Pair.Origin.MODEL).values_list("id", flat=True))
    return {pair_id: guess for pair_id, guess in guesses.items() if pair_id not in accepted}


def _store(project: Project, run_number: int, guesses: dict[int, tuple[str, float]]) -> None:
    Prediction.objects.filter(pk__in=guesses).delete()
    insert_rows(
        Prediction,
        ["pair_id", "relation", "confidence"],
        [(pair_id, *guess) for pair_id, guess in guesses.items()],
        project_id=project.pk,
        run_number=run_number,
    )
