"""Stored models."""

import json

import numpy as np

from classifier.errors import ModelFileError
from classifier.features import Featurizer
from classifier.model import RelationClassifier
from classifier.taxonomy import Taxonomy


def dump_model(model: RelationClassifier) -> bytes:
    state = [model.taxonomy.to_json(), model.preset, model.can_predict_, model.weights_.tolist()]
    return json.dumps(state).encode()


def load_model(data: bytes, featurizer: Featurizer | None = None) -> RelationClassifier:
    try:
        taxonomy, preset, can_predict, weights = json.loads(data)
    except ValueError as error:
        raise ModelFileError("The model file is damaged.") from error
    model = RelationClassifier(Taxonomy.from_json(taxonomy), preset, featurizer).fit([], [])
    model.can_predict_, model.weights_ = can_predict, np.array(weights)
    return model
