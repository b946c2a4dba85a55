import csv
from pathlib import Path

import pytest

from classifier import Featurizer, Pair
from tests.encoders import write_encoder

DEMO_FILE = Path(__file__).parents[2] / "fixtures" / "demo-pairs.csv"


@pytest.fixture(scope="session")
def featurizer():
    """Without embeddings."""
    return Featurizer(embedding_model=None)


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    return str(write_encoder(tmp_path_factory.mktemp("letters")))


@pytest.fixture(scope="session")
def demo():
    """The demo's pairs and their relations."""
    with DEMO_FILE.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    return [Pair(row["source"], row["target"]) for row in rows], [row["relation"] for row in rows]
