"""The deployment for a team: PostgreSQL, Redis and several processes."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.system.servers import eventually
from tests.system.site import write_pairs


def test_two_web_servers_and_two_workers_share_only_the_database_the_broker_and_files(
    new_site, postgres, redis, answers, tmp_path
):
    shared = {
        "DATABASE_URL": postgres.new_database(),
        "CELERY_BROKER_URL": redis.url,
        "TERMKIN_FILES": tmp_path / "files",
        "TERMKIN_SECRET_KEY": "shared by every process of this test",
        "WEB_CONCURRENCY": 1,
        # Nobody dies here, and on a busy machine one worker could take the other's short lease.
        "TERMKIN_LEASE_SECONDS": 30,
    }
    webs, workers = [new_site(**shared), new_site(**shared)], [new_site(**shared), new_site(**shared)]
    # All start at once, on an empty database.
    for site in workers:
        site.start("worker")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda site: site.serve("--no-worker"), webs))
    pairs = list(answers)[::4]
    webs[0].import_pairs(pairs[:1])
    team = [webs[0].member("owner", "admin"), webs[1].member("labeller")]
    admin = team[0]
    eventually(lambda: admin.call("GET", "/api/v1/health/")["workers"] == 2)

    with write_pairs(tmp_path / "pairs.csv", pairs).open("rb") as file:
        assert admin.ended(admin.call("POST", "imports/", files={"file": file}))["state"] == "done"
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda member: member.label(60, answers), team))
    eventually(lambda: admin.runs() and admin.runs()[0]["label_count"] >= 60)

    sent = sorted(team[0].sent + team[1].sent)
    assert webs[1].labels() == sent
    assert max(Counter((source, target) for _, source, target, _ in sent).values()) <= 2
    numbers = [run["number"] for run in admin.runs()]
    assert numbers == sorted(set(numbers), reverse=True)
    assert not [job for job in admin.call("GET", "jobs/")["results"] if job["error"]]
    # A web process reads the model that a worker wrote.
    assert admin.call("POST", "predict/", json={"pairs": [{"source": "ant", "target": "ants"}]})


def test_an_installation_moves_from_sqlite_to_postgresql_and_back_while_people_label(
    site, team_site, new_site, answers, tmp_path
):
    site.import_pairs(list(answers)[::5])
    admin = site.member("owner", "admin")
    site.serve()
    admin.label(20, answers)
    eventually(admin.runs)

    def move(origin, destination):
        backup, before = tmp_path / "backup.zip", set(admin.sent)
        with ThreadPoolExecutor() as pool:
            writing = pool.submit(origin.run, "backup", backup)
            while not writing.done() and len(admin.sent) < len(before) + 60:
                admin.label(1, answers)
            writing.result()
        origin.stop()
        destination.run("restore", backup)
        kept = destination.labels()
        # One moment's state: the labels up to some point, and none after it.
        assert kept == sorted(admin.sent[: len(kept)])
        assert before <= set(kept)
        del admin.sent[len(kept) :]

        admin.url = destination.serve("--no-worker").url
        assert admin.call("POST", "predict/", json={"pairs": [{"source": "ant", "target": "ants"}]})
        admin.label(5, answers)
        assert destination.labels() == sorted(admin.sent)
        refused = destination.attempt("restore", backup)
        assert refused.returncode == 1
        assert "already holds data" in refused.stderr

    move(site, team_site)
    move(team_site, new_site())
