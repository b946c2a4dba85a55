import re
import subprocess
import sys
import zipfile
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))


def test_the_example_in_the_manual_prints_what_it_says(site):
    site.import_pairs([("sofa", "couch")])
    token = site.run("add_user", "owner", "--project", "shop", "--role", "admin", "--token").strip()
    site.serve()
    finished = subprocess.run(
        [sys.executable, "-c", blocks("python")],
        env={**site.environment, "TERMKIN_URL": site.url, "TERMKIN_TOKEN": token},
        cwd=site.folder,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (finished.stdout, finished.stderr) == (blocks("text"), "")
    assert "\nspade,rake,coordinate,single," in (site.folder / "resolved.csv").read_text()
    assert "garden-shop-v1/train.parquet" in zipfile.ZipFile(site.folder / "garden-shop-v1.zip").namelist()
