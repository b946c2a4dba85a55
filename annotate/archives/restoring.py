"""Reading an archive into an empty project."""

import json
import secrets
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.core.files import File
from django.db import DataError, IntegrityError, models, transaction

from annotate import activity
from annotate.archives.contents import ARCHIVED, MANIFEST, VERSION, archived_fields, model_named, rows_of
from annotate.errors import Conflict, TermkinError
from annotate.formats import limits
from annotate.formats.grid import batches
from annotate.formats.zips import open_zip
from annotate.jobs.progress import Progress
from annotate.learning.jobs import pairs_changed
from annotate.models import Job, Member, Pair, Project, Run
from annotate.queue.jobs import recheck_ties

_BATCH_ROWS = 1_000
_DAMAGE = (
    *(LookupError, TypeError, ValueError, AttributeError, RecursionError, OverflowError),
    *(ValidationError, FieldDoesNotExist, IntegrityError, DataError),
)
#: An empty project has these already.
_KEPT = ("Project", "Member", "Activity")


def _lines(archive: zipfile.ZipFile, member: str) -> Iterator[Any]:
    with archive.open(member) as stream:
        yield from map(json.loads, iter(lambda: stream.readline(limits.JSON_VALUE_CHARACTERS), b""))


def read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    try:
        with archive.open(MANIFEST) as stream:
            manifest = json.loads(stream.read(limits.MEGABYTE))
        tables = manifest["tables"]
        is_known = manifest["version"] <= VERSION and all(
            name in ARCHIVED and set(table["fields"]) <= {field.name for field in archived_fields(name)}
            for name, table in tables.items()
        )
        pairs, labels = tables["Pair"]["rows"], tables["Label"]["rows"]
        manifest["summary"] = f"{manifest['name']}, with {pairs:,} pairs and {labels:,} labels"
    except _DAMAGE as error:
        raise TermkinError(f"The archive's {MANIFEST} is damaged ({error!r}).") from error
    if not is_known:
        raise TermkinError("The archive comes from a newer Termkin. Upgrade this one first.")
    return manifest


class _Restorer:
    def __init__(self, project: Project, archive: zipfile.ZipFile) -> None:
        self.project, self.archive = project, archive
        #: For each model, the new id of each old one.
        self.ids: dict[type[models.Model], dict[int, int]] = defaultdict(dict)
        self.settings: dict[str, Any] = {}
        self._referred_to = {
            f.related_model for name in ARCHIVED for f in archived_fields(name) if f.is_relation
        }

    def add(self, model: Any, fields: list[Any], rows: list[list[Any]]) -> None:
        records = [
            {f.attname: self._value(f, value) for f, value in zip(fields, row, strict=True)} for row in rows
        ]
        old_ids = [record.pop("id", None) for record in records]
        if model is Project:
            (self.settings,), new = records, [self.project]
        elif model is Member:
            new = [self._member(record) for record in records]
        else:
            new = [model(**record) for record in records]
            for row in new:
                self._restore_contents(row, fields)
            model.objects.bulk_create(new)
        if model in self._referred_to:
            self.ids[model].update(zip(old_ids, (row.pk for row in new), strict=True))

    def _value(self, field: Any, value: Any) -> Any:
        if value is None:
            return None
        return self.ids[field.related_model][value] if field.is_relation else field.to_python(value)

    def _member(self, record: dict[str, Any]) -> Member:
        """Whoever is already in the project under the same name keeps their account and role."""
        present = self.project.members.filter(name=record["name"]).values(
            "id", "user_id", "role", "is_active"
        )
        member = Member(**record | (present.first() or {}))
        member.save()
        return member

    def _restore_contents(self, row: Any, fields: list[Any]) -> None:
        if isinstance(row, Pair) and row.weighed:
            votes = [[self.ids[Member][member], relation] for member, relation in row.weighed["votes"]]
            row.weighed["votes"] = sorted(votes)
        for field in fields:
            if isinstance(field, models.FileField) and (file := getattr(row, field.name)):
                self._restore_file(file, holds_scores=isinstance(row, Run) and field.name != "model_file")

    def _restore_file(self, file: Any, *, holds_scores: bool) -> None:
        from annotate.learning.artefacts import read_scores, write_scores

        member = f"files/{file.name}"
        if member not in self.archive.NameToInfo:
            setattr(file.instance, file.field.name, "")
            return
        with self.archive.open(member) as stream:
            if holds_scores:
                scored = read_scores(zipfile.Path(self.archive, member))  # type: ignore[arg-type]
                new_ids = [self.ids[Pair].get(old, 0) for old in scored.pair_ids.tolist()]
                write_scores(file, new_ids, scored.probabilities)
            else:
                content = File(stream)
                content.size = self.archive.getinfo(member).file_size
                file.save(secrets.token_hex(16), content, save=False)

    def apply_settings(self) -> None:
        project = self.project
        name = self.settings["name"] if project.name == project.slug else project.name
        vars(project).update(self.settings, slug=project.slug, name=name)
        project.full_clean()
        project.taxonomy.to_json()  # raises if it is not one
        project.save()


def restore(job: Job, progress: Progress, path: Path) -> str:
    """Runs inside a job, whose cleanup must call `undo_unfinished_restore`. Returns a summary."""
    project = job.project
    assert project
    if "restored" in job.checkpoint:
        return job.checkpoint["restored"]
    undo_unfinished_restore(job)  # what a worker that died left behind
    if project.imports.exists():
        raise Conflict("An archive can be restored only into an empty project. Create a new one for it.")
    with open_zip(path) as archive:
        manifest = read_manifest(archive)
        last_ids = {
            name: rows_of(name, project.pk).aggregate(last=models.Max("pk"))["last"] for name in _KEPT
        }
        progress.checkpoint(restoring_after=last_ids)
        restorer, done = _Restorer(project, archive), 0
        total = sum(table["rows"] for table in manifest["tables"].values())
        try:
            for name in filter(manifest["tables"].__contains__, ARCHIVED):
                model, table = model_named(name), manifest["tables"][name]
                fields = [model._meta.get_field(field) for field in table["fields"]]
                for rows in batches(_lines(archive, f"{name}.jsonl"), _BATCH_ROWS):
                    progress("Restoring the project", done, total)
                    with transaction.atomic():
                        restorer.add(model, fields, rows)
                    done += len(rows)
            if done != total:
                raise ValueError(f"it has {done:,} of its {total:,} rows")
            summary = f"Restored {manifest['summary']}."
            with transaction.atomic():
                restorer.apply_settings()
                activity.record(project, job.started_by, "data", summary)
                progress.checkpoint(restored=summary)
                recheck_ties.start(project)
                pairs_changed(project)
        except _DAMAGE as error:
            raise TermkinError(f"The archive is damaged ({error!r}). Nothing was restored.") from error
    return summary


def undo_unfinished_restore(job: Job) -> None:
    last_ids = job.checkpoint.get("restoring_after")
    if last_ids is None or "restored" in job.checkpoint:
        return
    assert job.project_id
    for name in reversed(ARCHIVED):
        rows = rows_of(name, job.project_id).filter(pk__gt=last_ids.get(name) or 0)
        file_fields = [field.name for field in archived_fields(name) if isinstance(field, models.FileField)]
        while ids := list(rows.values_list("pk", flat=True)[:_BATCH_ROWS]):
            batch = model_named(name).objects.filter(pk__in=ids)
            for row in batch if file_fields else ():
                for field in file_fields:
                    getattr(row, field).delete(save=False)
            batch.delete()
