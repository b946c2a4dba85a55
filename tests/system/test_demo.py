"""`termkin serve --demo` from an empty folder. `.ci/check-package` runs this on an installed package too."""

import re
from urllib.parse import urljoin

import requests

from tests.system.servers import eventually


def test_the_demo_loads_once_trains_and_leaves_plenty_to_label(site):
    site.serve("--demo")
    page = requests.get(site.url)
    assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text)
    assert assets
    assert all(requests.get(urljoin(site.url, asset)).ok for asset in assets)

    visitor = site.member("visitor", "admin", project="demo")
    assert len(visitor.claim(12)) == 12
    [playing] = [job for job in visitor.call("GET", "jobs/")["results"] if job["kind"] == "demo"]
    eventually(lambda: visitor.job(playing)["finished_at"], seconds=400)
    assert visitor.job(playing)["state"] == "done"
    assert not [job for job in visitor.call("GET", "jobs/")["results"] if job["error"]]
    assert len({run["label_count"] for run in visitor.runs()}) >= 4
    assert "wordnet" in visitor.runs()[0]["blocks"]

    labels, pairs = site.export("labels", "demo"), site.export("pairs", "demo")
    assert all(label["annotator"].startswith("simulated-") for label in labels)
    assert len(pairs) >= 1200
    assert len(pairs) - len({(label["source"], label["target"]) for label in labels}) > 600

    site.stop()
    site.serve("--demo", "--no-worker")
    assert site.export("labels", "demo") == labels
