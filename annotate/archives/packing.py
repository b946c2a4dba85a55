"""Writing an archive: a zip with a manifest, a JSON Lines file for each model, and the stored files."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from django.core.files.storage import default_storage
from django.db import connection, models

from annotate.archives.contents import ARCHIVED, MANIFEST, VERSION, archived_fields, rows_of
from annotate.exports.download import Download
from annotate.formats.grid import batches
from annotate.formats.zips import zip_chunks
from annotate.models import Project

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=datetime.isoformat).encode


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every table as of one moment, while labelling goes on. `atomic` would take SQLite's write lock."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _lines(name: str, project: Project) -> Iterator[bytes]:
    rows = rows_of(name, project.pk).order_by("pk").values_list(*(f.attname for f in archived_fields(name)))
    for batch in batches(rows.iterator(2_000)):
        yield "".join(_encode(row) + "\n" for row in batch).encode()


def _stored_files(name: str, project: Project) -> Iterator[tuple[str, Iterable[bytes]]]:
    for field in archived_fields(name):
        if isinstance(field, models.FileField):
            for path in filter(None, rows_of(name, project.pk).values_list(field.name, flat=True)):
                # An old run's files may be pruned at any moment.
                with suppress(FileNotFoundError), default_storage.open(path) as file:
                    yield f"files/{path}", file.chunks()


def _members(project: Project) -> Iterator[tuple[str, Iterable[bytes]]]:
    with _snapshot():
        tables = {
            name: {
                "rows": rows_of(name, project.pk).count(),
                "fields": [f.name for f in archived_fields(name)],
            }
            for name in ARCHIVED
        }
        manifest = {"version": VERSION, "name": project.name, "tables": tables}
        yield MANIFEST, [json.dumps(manifest, indent=1).encode()]
        for name in ARCHIVED:
            yield f"{name}.jsonl", _lines(name, project)
            yield from _stored_files(name, project)


def archive(project: Project) -> Download:
    return Download(
        f"{project.slug}-archive.zip", zip_chunks(_members(project)), project.pairs.count(), "pair"
    )
