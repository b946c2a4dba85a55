"""Section 6.1: hypernym or unrelated, by dependency paths alone."""

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.svm import LinearSVC

from benchmarks.paper.data import Data
from benchmarks.paper.published import BINARY_MAX_F1, HYPERNYMS_PER_UNRELATED
from benchmarks.paper.report import figure, print_table
from classifier.metrics import score_predictions

#: Pairs with this many different paths are also scored apart, to show what a small corpus costs.
MANY_PATHS = 5


def table_3(data: Data) -> None:
    hypernyms, unrelated = (
        [(pair.evidence or {})["dependency_paths"] for pair, label in data.nouns if label == relation]
        for relation in ("hypernym", "no_relationship")
    )
    hypernyms = hypernyms[: round(len(unrelated) * HYPERNYMS_PER_UNRELATED)]
    paths = hypernyms + unrelated
    is_hypernym = np.arange(len(paths)) < len(hypernyms)
    path_counts = np.array([len(found) for found in paths])
    rows = []
    for name, linear in {
        "logistic regression": LogisticRegression(),
        "linear SVM": LinearSVC(dual=False),
    }.items():
        # Each gets its own C, chosen inside the training folds, so that neither wins by a default.
        tuned = GridSearchCV(linear, {"C": [0.01, 0.1, 1, 10]}, scoring="average_precision", cv=3)
        scores = cross_val_predict(
            make_pipeline(DictVectorizer(), Binarizer(), tuned),
            paths,
            is_hypernym,
            cv=StratifiedKFold(5, shuffle=True, random_state=0),
            method="decision_function",
        )
        for part, least, paper in (
            ("all", 1, f" ({figure(BINARY_MAX_F1[name])})"),
            (f"with {MANY_PATHS} paths or more", MANY_PATHS, ""),
        ):
            chosen = path_counts >= least
            truth = ["hypernym" if flag else "other" for flag in is_hypernym[chosen]]
            probabilities = expit(np.c_[scores, -scores])[chosen]
            row = score_predictions(["hypernym", "other"], truth, probabilities).relations[0]
            counts = f"{len(truth):,}", f"{truth.count('hypernym'):,}"
            rows.append([name, part, *counts, figure(row.max_f1) + paper, figure(row.auc)])
    print_table(
        f"Table 3: hypernym or unrelated. The median pair has {np.median(path_counts):g} dependency paths",
        ["classifier", "pairs scored", "n", "hypernyms", "max F1", "AUC"],
        rows,
    )
