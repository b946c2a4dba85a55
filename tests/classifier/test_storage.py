import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from classifier import Featurizer, RelationClassifier, Taxonomy, dump_model, load_model
from classifier.errors import ModelFileError
from tests.encoders import write_encoder

HEADER = b"termkin model 1\n"


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("labels", [0, 40])
def test_a_loaded_model_predicts_exactly_as_before(featurizer, demo, preset, labels):
    pairs = [
        replace(pair, log={"llr": row}, evidence={"patterns": {f">{row % 3}": 1}})
        for row, pair in enumerate(demo[0][:60])
    ]
    model = RelationClassifier(preset=preset, featurizer=featurizer).fit(pairs[:labels], demo[1][:labels])
    loaded = load_model(dump_model(model), featurizer)
    assert (loaded.get_params(), loaded.blocks_) == (model.get_params(), model.blocks_)
    np.testing.assert_array_equal(loaded.predict_proba(pairs), model.predict_proba(pairs))


@pytest.fixture(scope="module")
def stored(encoder_folder):
    model = RelationClassifier(
        Taxonomy.from_names("ab"), featurizer=Featurizer(embedding_model=encoder_folder)
    )
    return dump_model(model.fit([("cat", "cats"), ("dog", "tree")], "ab"))


def test_a_model_needs_the_encoder_that_it_was_trained_with(stored, featurizer, encoder_folder, tmp_path):
    assert load_model(stored, Featurizer(embedding_model=encoder_folder)).predict([("cat", "cats")]) == ["a"]
    with pytest.raises(ModelFileError, match=r"needs the embedding block\. No embedding model is set"):
        load_model(stored, featurizer)
    with pytest.raises(ModelFileError, match="embedding block has changed"):
        load_model(stored, Featurizer(embedding_model=str(write_encoder(tmp_path, seed=1))))


def compressed(data):
    packed = io.BytesIO()
    np.savez_compressed(packed, **np.load(io.BytesIO(data.removeprefix(HEADER))))
    return HEADER + packed.getvalue()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not a Termkin model"),
        (lambda data: data.replace(HEADER, b"termkin model 2\n"), "has format 2"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data.replace(b"edit_distance", b"edit_distancf"), "damaged"),
        (compressed, "damaged.*compressed"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(stored, featurizer, damage, cause):
    with pytest.raises(ModelFileError, match=cause):
        load_model(damage(stored), featurizer)


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("layout", [{"array": "array_0"}, {"type": "Path", "fields": {}}])
def test_loading_runs_no_code_and_builds_no_foreign_type(featurizer, tmp_path, layout):
    packed = io.BytesIO()
    text = np.frombuffer(json.dumps(layout).encode(), np.uint8)
    np.savez(packed, layout=text, array_0=np.array([Touches(tmp_path / "ran")]))
    assert zipfile.is_zipfile(packed)
    with pytest.raises(ModelFileError, match=r"allow_pickle|'Path'"):
        load_model(HEADER + packed.getvalue(), featurizer)
    assert not (tmp_path / "ran").exists()
