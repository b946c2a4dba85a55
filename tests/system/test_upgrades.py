"""Data from earlier releases opens whole, and data from later ones is left alone."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest


def execute(site, sql):
    with closing(sqlite3.connect(site.home / "termkin.sqlite3")) as database, database:
        return database.execute(sql).fetchall()


@pytest.fixture
def labelled(site):
    (site.folder / "pairs.csv").write_text("source,target,relation\nlow cost,cheap,synonym\n")
    site.run("import_pairs", "shop", "pairs.csv")
    return site


@pytest.mark.parametrize("command", [["export", "shop"], ["migrate"]])
def test_an_upgrade_backs_the_database_up_first(labelled, new_site, command):
    labelled.run("migrate", "sessions", "zero")
    assert not (labelled.home / "backups").exists()
    assert "Upgrading the database" in labelled.attempt(*command).stderr
    assert execute(labelled, "SELECT * FROM django_session") == []

    [backup] = (labelled.home / "backups").iterdir()
    restored = new_site()
    restored.run("restore", backup)
    assert restored.labels() == [("imported", "low cost", "cheap", "synonym")]


def test_an_older_program_refuses_a_newer_database_or_backup(labelled, new_site):
    labelled.run("backup", "backup.zip")
    execute(labelled, "INSERT INTO django_migrations VALUES (9999, 'annotate', '9999_later', '2100-01-01')")
    newer = labelled.folder / "newer.zip"
    with zipfile.ZipFile(newer, "w") as archive:
        archive.writestr("termkin-backup.json", json.dumps({"format": 1}))
        archive.write(labelled.home / "termkin.sqlite3", "database.sqlite3")

    empty = new_site()
    for refused in (
        labelled.attempt("serve", "--port", 0),
        labelled.attempt("migrate"),
        empty.attempt("restore", newer),
    ):
        assert refused.returncode == 1
        assert len(refused.stderr.splitlines()) == 1
        assert "newer Termkin" in refused.stderr
    empty.run("restore", labelled.folder / "backup.zip")


def test_a_damaged_backup_is_named_and_restores_nothing(labelled, new_site):
    labelled.run("backup", "backup.zip")
    whole = (labelled.folder / "backup.zip").read_bytes()
    empty = new_site()
    damaged = empty.folder / "damaged.zip"
    for content in (whole[:-500], whole[:2000] + bytes(100) + whole[2100:]):
        damaged.write_bytes(content)
        assert "is damaged" in empty.attempt("restore", damaged).stderr
    with zipfile.ZipFile(damaged, "w") as archive:
        archive.writestr("termkin-backup.json", json.dumps({"format": 1}))
        archive.writestr("database.sqlite3", "not a database" * 100)
    assert "is damaged" in empty.attempt("restore", damaged).stderr
    assert "no project" in empty.attempt("backup", "empty.zip").stderr
