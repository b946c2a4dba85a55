import pytest

from annotate.jobs.inline import run_now
from annotate.models import Job
from tests.builders import add_pairs, label
from tests.measured import SHAPES, add_audit_pairs, add_run, label_all, shaped, teach

API = "/api/v1/projects/shop"


@pytest.fixture
def reader(as_member, researcher):
    return as_member(researcher)


def finish(response):
    assert response.status_code == 202, response.json()
    return run_now(Job.objects.get(pk=response.json()["id"]))


def test_the_dashboard_answers_at_once_and_a_job_brings_it_up_to_date(project, annotator, reader, run_jobs):
    pairs = add_audit_pairs(project, 40)
    label_all(annotator, pairs[:39], "synonym")
    add_run(project)
    first = reader.get(f"{API}/dashboard/").json()
    assert (first["is_current"], first["run"], first["workers"]) == (False, None, 0)
    assert (first["progress"]["resolved_by_people"], first["progress"]["unlabelled"]) == (39, 1)

    run_jobs()
    measured = reader.get(f"{API}/dashboard/").json()
    assert (measured["is_current"], measured["run"]["accuracy"]["n"]) == (True, 39)
    assert not project.jobs.filter(state="waiting").exists()

    label(annotator, pairs[39], "hyponym")
    assert not reader.get(f"{API}/dashboard/").json()["is_current"]


def test_runs_are_scored_compared_and_opened_by_cell(project, annotator, reader):
    pairs = add_audit_pairs(project, 40)
    label_all(annotator, pairs, "synonym")
    add_run(project, dict.fromkeys(pairs[:4], ("coordinate", 0.5)))
    add_run(project)
    assert reader.get(f"{API}/runs/1/").json()["accuracy"]["value"] == 0.9
    assert reader.get(f"{API}/runs/1/compare/2/").json()["better"] == 4
    cell = reader.get(f"{API}/runs/1/pairs/?people=synonym&model=coordinate").json()
    assert {row["pair"] for row in cell["results"]} == {pair.pk for pair in pairs[:4]}
    for path in ("3", "1/compare/3", "3/pairs", str(10**30)):
        assert reader.get(f"{API}/runs/{path}/").status_code == 404


def test_predict_answers_in_order_and_stores_nothing(project, annotator, reader):
    teach(annotator, audited=0)
    asked = [dict(zip(("source", "target"), shaped(number), strict=True)) for number in (902, 901, 900, 902)]
    answer = reader.post(f"{API}/predict/", {"pairs": asked}).json()
    assert [guess["relation"] for guess in answer["predictions"]] == [SHAPES[n] for n in (2, 1, 0, 2)]
    guess = answer["predictions"][0]
    assert guess["confidence"] == max(guess["probabilities"].values())
    assert sum(guess["probabilities"].values()) == pytest.approx(1)
    assert (answer["run"], project.pairs.count()) == (1, 45)


@pytest.mark.parametrize(
    "pairs",
    [
        [],
        [{"source": "a"}],
        [{"source": " ", "target": "b"}],
        [{"source": "a" * 501, "target": "b"}],
        "a;b",
        [{"source": "a", "target": "b"}] * 1001,
    ],
    ids=["none", "half", "blank", "long", "text", "many"],
)
def test_predict_refuses_what_is_not_a_batch_of_pairs(reader, pairs):
    response = reader.post(f"{API}/predict/", {"pairs": pairs})
    assert response.status_code == 400
    assert "pairs" in response.text


def test_without_a_model_the_routes_say_so(reader):
    for response in (
        reader.post(f"{API}/predict/", {"pairs": [{"source": "a", "target": "b"}]}),
        reader.get(f"{API}/auto-accept/preview/"),
        reader.post(f"{API}/scoring/"),
    ):
        assert (response.status_code, "no model yet" in response.text) == (409, True)


def test_an_experiment_is_started_and_then_read(annotator, reader):
    teach(annotator, audited=0)
    assert reader.get(f"{API}/reliance/").status_code == 404
    finish(reader.post(f"{API}/reliance/"))
    assert reader.get(f"{API}/reliance/").json()["labels"] == 45
    assert reader.get(f"{API}/replay/").status_code == 404
    assert reader.post(f"{API}/replay/").json()["kind"] == "replay"


def test_an_admin_previews_approves_and_undoes_auto_accept(project, admin, annotator, reader, as_member):
    teach(annotator)
    add_pairs(project, [shaped(number) for number in range(150_000, 150_012)])
    owner, route = as_member(admin), f"{API}/auto-accept/"
    preview = reader.get(f"{route}preview/").json()
    assert (preview["precision"], preview["coverage"], preview["shortfall"]) == (0.95, 1, None)
    assert reader.post(route, {"run": 1}).status_code == reader.delete(route).status_code == 403
    assert owner.post(route, {"run": 2}).status_code == owner.get(route).status_code == 404
    refused = owner.post(route, {"run": 1, "precision": 0.999})
    assert (refused.status_code, "They support 98%" in refused.text) == (409, True)

    assert finish(owner.post(route, {"run": preview["run"]})) == {"pairs": 207}
    assert reader.get(route).json()["applied_at"]
    assert reader.get(f"{API}/dashboard/").json()["progress"]["resolved_by_model"] == 12
    finish(owner.delete(route))
    assert reader.get(f"{API}/dashboard/").json()["progress"]["unlabelled"] == 12


@pytest.mark.parametrize("precision", ["95", "1", "0.4", "nan", "inf", "high"])
def test_a_precision_outside_the_limits_is_refused(project, reader, precision):
    add_run(project)
    response = reader.get(f"{API}/auto-accept/preview/?precision={precision}")
    assert (response.status_code, "precision" in response.text) == (400, True)


def test_annotators_are_kept_from_the_models_guesses_and_figures(project, annotator, as_member):
    add_run(project)
    client = as_member(annotator)
    for path in ("dashboard", "runs/1", "runs/1/pairs", "reliance", "report", "auto-accept/preview"):
        assert client.get(f"{API}/{path}/").status_code == 403
    for path in ("predict", "scoring", "replay"):
        assert client.post(f"{API}/{path}/").status_code == 403
