"""Releases: a zip of train, validation and test splits with a data card, which never changes."""

import hashlib
import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from django.core.files import File
from django.db import transaction

from annotate import activity
from annotate.errors import Conflict, TermkinError
from annotate.exports.card import data_card
from annotate.exports.download import Download
from annotate.exports.selection import Selection
from annotate.exports.splits import SPLITS, Candidate, assign_splits
from annotate.exports.tables import Row, Table
from annotate.formats.writing import write_table
from annotate.formats.zips import zip_chunks
from annotate.models import Member, Pair, Project
from annotate.models.pairs import HUMAN_ORIGINS, pair_key
from annotate.models.releases import Release

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,59}$"


def check_release(project: Project, name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise TermkinError("A release's name is up to 60 letters, digits, dots and hyphens, such as v1.0.")
    if project.releases.filter(name=name).exists():
        raise Conflict(f"The release {name} exists, and never changes. Choose another name.")
    if not project.pairs.filter(state=Pair.State.RESOLVED, origin__in=HUMAN_ORIGINS).exists():
        raise Conflict("No pair has been labelled yet, so there is nothing to release.")


def make_release(
    project: Project, name: str, by: Member | None, *, separate_phrases: bool, include_model: bool
) -> Release:
    check_release(project, name)
    release = Release(
        project=project, name=name, separate_phrases=separate_phrases, include_model=include_model
    )
    with TemporaryDirectory() as temporary, TemporaryFile() as packed:
        folder = Path(temporary)
        _write_folder(release, folder)
        members = ((f"{_stem(release)}/{path.name}", _chunks(path)) for path in sorted(folder.iterdir()))
        packed.writelines(zip_chunks(members))
        packed.seek(0)
        release.sha256 = hashlib.file_digest(packed, "sha256").hexdigest()
        release.file.save(f"{secrets.token_hex(16)}.zip", File(packed), save=False)
    with transaction.atomic():
        release.save()
        activity.record(project, by, "data", f"Made the release {name}.")
    return release


def download_release(release: Release) -> Download:
    def chunks() -> Iterator[bytes]:
        with release.file.open("rb") as file:
            yield from file.chunks()

    if not (release.file and release.file.storage.exists(release.file.name)):
        raise Conflict(f"The file of the release {release} is missing from the data folder.")
    return Download(f"{_stem(release)}.zip", chunks(), sum(release.counts[split] for split in SPLITS))


def _stem(release: Release) -> str:
    return f"{release.project.slug}-{release.name}"


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        yield from iter(lambda: stream.read(1 << 20), b"")


def _write_folder(release: Release, folder: Path) -> None:
    origins = () if release.include_model else HUMAN_ORIGINS
    table = Table(Selection(release.project, origins=origins))
    at = {name: position for position, name in enumerate(table.columns)}
    # Read once, so that labels that arrive meanwhile cannot make the splits and the card disagree.
    rows = list(table)
    candidates = [
        Candidate(
            number, pair_key(*row[:2]) >> 1, *row[:2], row[at["is_audit"]], row[at["origin"]] in HUMAN_ORIGINS
        )
        for number, row in enumerate(rows)
    ]
    splits: dict[str, list[Row]] = defaultdict(list)
    for number, split in sorted(assign_splits(candidates, separate_phrases=release.separate_phrases).items()):
        splits[split].append(rows[number])
    release.counts = {split: len(splits[split]) for split in SPLITS}
    release.counts["left_out"] = len(rows) - sum(release.counts.values())
    for split in filter(splits.get, SPLITS):  # `datasets` refuses an empty split
        with (folder / f"{split}.parquet").open("wb") as stream:
            write_table(stream, table.columns, splits[split], "parquet")

    def tally(column: str) -> dict[str, Counter[str]]:
        return {split: Counter(row[at[column]] for row in splits[split]) for split in SPLITS}

    (folder / "README.md").write_bytes(data_card(release, tally("relation"), tally("origin")).encode())
    sums = []
    for path in sorted(folder.iterdir()):
        with path.open("rb") as stream:
            sums.append(f"{hashlib.file_digest(stream, 'sha256').hexdigest()}  {path.name}\n")
    (folder / "SHA256SUMS").write_bytes("".join(sums).encode())
