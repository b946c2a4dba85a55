"""Stores a small installation as this release writes it, for every later release to open.

    python -m tests.system.stored.make NAME

Run it when a release changes a stored format, and never replace a folder that is here.
Its labels repeat the demo's model-made ones.
"""

import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.system.servers import eventually
from tests.system.site import FIXTURE, Site, fixture_answers, write_pairs

TABLES = ("resolved", "labels", "pairs")


def fill(site):
    answers = fixture_answers()
    rows = [
        (*pair, answers[pair] if n % 2 else "", f"=note {n}") for n, pair in enumerate(answers) if n % 15 == 0
    ]
    site.run(
        "import_pairs",
        "shop",
        write_pairs(site.folder / "pairs.csv", rows, ("source", "target", "relation", "note")),
    )
    admin, annotator = site.member("simulated-admin", "admin"), site.member("simulated-annotator")
    site.serve("--no-worker")
    admin.call("PATCH", "settings/", json={"preset": "paper", "guidelines": "Stored *guidelines*."})
    annotator.call("POST", "practice/")
    for member in (admin, annotator):
        member.label(10, answers)
    edited, skipped, decided, _held = annotator.claim(4)
    for relation in ("synonym", "coordinate"):
        annotator.answer(edited, relation)
    annotator.call("PUT", f"pairs/{skipped['pair']}/skip/")
    annotator.call("PUT", f"pairs/{skipped['pair']}/flag/", json={"comment": "Stored comment"})
    admin.call(
        "PUT", f"pairs/{decided['pair']}/decision/", json={"action": "make_gold", "relation": "synonym"}
    )

    site.start("worker")
    with FIXTURE.with_name("demo-log.csv").open("rb") as log:
        admin.call("POST", "minings/", files={"file": log})
    eventually(lambda: admin.call("GET", "minings/")["results"][0]["state"] == "imported")
    with site.folder.joinpath("page.txt").open("w+") as page:
        page.write(f"People search for {edited['source']} and for {edited['target']} alike.")
        page.seek(0)
        admin.ended(admin.call("POST", "evidence/", files={"file": page}, data={"parse": False}))
    admin.ended(admin.call("POST", "runs/"))
    admin.ended(admin.call("POST", "releases/", json={"name": "v1"}))
    eventually(admin.all_jobs_have_ended)
    assert not [job for job in admin.call("GET", "jobs/")["results"] if job["error"]]
    site.stop()
    return admin


def main(name):
    folder = Path(__file__).with_name(name).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch))
        try:
            admin = fill(site)
        finally:
            site.stop()
        with closing(sqlite3.connect(site.home / "termkin.sqlite3", isolation_level=None)) as database:
            # Workers are named after their machine.
            database.executescript("DELETE FROM annotate_worker; UPDATE annotate_job SET worker = ''; VACUUM")
        folder.mkdir()
        site.run("backup", folder / "backup.zip")
        site.run("export", "shop", "--what", "archive", "-o", folder / "project.zip")
        expected = {"headers": admin.headers, **{what: site.export(what) for what in TABLES}}
        (folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
