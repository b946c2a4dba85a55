"""One run: train, score the audit pairs, and replace the queue."""

import time
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotate.jobs.progress import Progress
from annotate.learning.artefacts import write_model, write_scores
from annotate.learning.features import featurizer
from annotate.learning.inputs import read_pairs, training_set
from annotate.learning.ranking import rank_candidates
from annotate.models import Project, QueueEntry, Run
from classifier.model import RelationClassifier


def train_and_rank(project: Project, progress: Progress) -> dict[str, Any]:
    """Nothing changes until the last transaction, so after a failure the previous run keeps serving."""
    started = time.monotonic()
    taxonomy = project.taxonomy
    progress("Training")
    ids, pairs, relations = training_set(project)
    model = RelationClassifier(taxonomy, project.preset, featurizer()).fit(pairs, relations)
    if not model.can_predict_:
        project.queue.all().delete()
        return {"run": None}

    progress("Choosing the next pairs")
    ranked = rank_candidates(project, model, np.random.default_rng())
    audit_ids, audit_pairs = read_pairs(project.pairs.filter(is_audit=True).order_by("key"))
    run = Run(
        project=project,
        label_count=len(ids),
        preset=project.preset,
        strategy=project.strategy,
        relations=list(taxonomy.names),
        blocks=list(model.blocks_),
        absent_blocks=featurizer().absent_blocks(),
    )
    write_model(run, model)
    write_scores(run.audit_file, audit_ids, model.predict_proba(audit_pairs))
    write_scores(run.held_out_file, ids, model.held_out_probabilities_)

    with transaction.atomic():
        run.number = (project.runs.aggregate(last=Max("number"))["last"] or 0) + 1
        run.seconds = time.monotonic() - started
        run.finished_at = timezone.now()
        run.save()
        project.queue.all().delete()
        QueueEntry.objects.bulk_create(
            QueueEntry(project=project, pair_id=pair_id, rank=rank, run_number=run.number, uncertainty=score)
            for rank, (pair_id, score) in enumerate(ranked)
        )
        progress.checkpoint(run=run.number)
    return {"run": run.number}
