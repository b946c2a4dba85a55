import hashlib
import io
import zipfile

import duckdb
import pytest
import yaml

from annotate.errors import Conflict
from annotate.exports.jobs import start_release
from annotate.exports.releases import download_release
from annotate.jobs.inline import run_now
from tests.files import content_of, load


def make(project, name="v1"):
    return project.releases.get(pk=run_now(start_release(project, None, name))["release"])


def rows(count):
    return "source,target,relation\n" + "".join(f"s{n},t{n},hyponym\nt{n},s{n},\n" for n in range(count))


def test_a_release_holds_its_splits_card_and_checksums(project, tmp_path):
    load(project, rows(200), random_sample=True)
    release = make(project)
    data = content_of(download_release(release))
    assert hashlib.sha256(data).hexdigest() == release.sha256
    zipfile.ZipFile(io.BytesIO(data)).extractall(tmp_path)
    folder = tmp_path / "shop-v1"
    for line in (folder / "SHA256SUMS").read_text().splitlines():
        checksum, name = line.split()
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == checksum
    files = yaml.safe_load((folder / "README.md").read_text().split("---\n")[1])["configs"][0]["data_files"]
    ids = {
        file["split"]: duckdb.read_parquet(str(folder / file["path"])).select("termkin_id").fetchall()
        for file in files
    }
    assert {split: len(found) for split, found in ids.items()} | {"left_out": 0} == release.counts
    assert set(ids["test"]) == set(project.pairs.filter(is_audit=True).values_list("id"))
    assert sum(len(set(found)) for found in ids.values()) == 200


def test_a_release_never_changes(project):
    load(project, rows(5))
    before = content_of(download_release(make(project)))
    load(project, rows(9))
    with pytest.raises(Conflict, match="never changes"):
        make(project)
    assert content_of(download_release(project.releases.get())) == before


def test_there_is_nothing_to_release_before_the_first_label(project):
    load(project, "source,target\na,b\n")
    with pytest.raises(Conflict, match="nothing to release"):
        make(project)
