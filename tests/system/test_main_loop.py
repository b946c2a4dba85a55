"""Import, label, retrain, choose and export: in Chromium, against a real worker."""

import csv
import sqlite3
from contextlib import closing
from statistics import mean

from playwright.sync_api import expect

from tests.system.browsing import create_account, invitation, label, new_page, start_project
from tests.system.servers import eventually
from tests.system.site import write_pairs


def test_two_people_take_the_fixtures_from_upload_to_export_without_a_terminal(site, browser, answers):
    problems = []
    admin, annotator = new_page(browser, problems), new_page(browser, problems)
    start_project(admin, site.serve(), write_pairs(site.folder / "pairs.csv", answers))
    given = [("owner", *row) for row in label(admin, 25, answers)]

    def select(sql):
        with closing(sqlite3.connect(site.home / "termkin.sqlite3")) as database:
            return [row[0] for row in database.execute(sql)]

    eventually(lambda: select("SELECT id FROM annotate_run WHERE label_count > 0"))
    queue = select("SELECT uncertainty FROM annotate_queueentry")
    create_account(annotator, invitation(admin), "labeller")
    given += [("labeller", *row) for row in label(annotator, 25, answers)]

    theirs = "FROM annotate_claim WHERE member_id = (SELECT id FROM annotate_member WHERE name = 'labeller')"
    assert "random" not in select(f"SELECT reason {theirs}")
    served = select(f"SELECT uncertainty {theirs} AND reason = 'uncertainty'")
    assert mean(served) > sorted(queue)[len(queue) * 3 // 4]

    admin.get_by_role("link", name="Model", exact=True).click()
    admin.get_by_role("link", name="Runs", exact=True).click()
    expect(admin.locator("tbody tr").first).to_be_visible()
    admin.get_by_role("link", name="Export", exact=True).click()
    admin.locator("[name=what][value=labels]").check()
    with admin.expect_download() as download:
        admin.get_by_role("button", name="Download").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [
            (row["annotator"], row["source"], row["target"], row["relation"]) for row in csv.DictReader(file)
        ]
    assert sorted(rows) == sorted(given) == site.labels()
    assert not problems
