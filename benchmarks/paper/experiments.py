"""Sections 6 and 7 of the paper."""

from collections import Counter
from collections.abc import Collection

import numpy as np
from scipy.stats import sem

from benchmarks.paper.binary import table_3
from benchmarks.paper.data import Data
from benchmarks.paper.nouns import Labelled
from benchmarks.paper.published import TABLES
from benchmarks.paper.report import figure, print_scores, print_table
from classifier.choices import BLOCKS
from classifier.default_taxonomy import DEFAULT_TAXONOMY
from classifier.evaluation import out_of_fold_probabilities
from classifier.folds import grouped_folds
from classifier.metrics import Scores, score_predictions
from classifier.model import RelationClassifier
from classifier.pairs import EVIDENCE_BLOCKS, Pair
from classifier.taxonomy import Taxonomy
from classifier.wordnet.labeller import WORDNET_TAXONOMY, wordnet_relation

PATHS = ("dependency_paths",)
STRINGS = ("string",)
#: The paper's features, less those from a log. WordNet is not among them.
ALL = (*STRINGS, *EVIDENCE_BLOCKS)
#: A document feature is listed among the highest weights only if this many pairs have it.
LEAST_PAIRS = 10


def _model(rows: Labelled, blocks: Collection[str], preset: str = "paper") -> RelationClassifier:
    relations = {relation.name: relation for relation in (*WORDNET_TAXONOMY, *DEFAULT_TAXONOMY)}
    used = {label for _, label in rows}
    used |= {relations[label].inverse or label for label in used}
    in_order = DEFAULT_TAXONOMY.names if used <= set(DEFAULT_TAXONOMY.names) else WORDNET_TAXONOMY.names
    taxonomy = Taxonomy(tuple(relations[name] for name in in_order if name in used))
    return RelationClassifier(taxonomy, preset, without_blocks=[b for b in BLOCKS if b not in blocks])


def _split(rows: Labelled) -> tuple[list[Pair], list[str]]:
    return [pair for pair, _ in rows], [label for _, label in rows]


def _only(rows: Labelled, relations: Collection[str]) -> Labelled:
    return [(pair, label) for pair, label in rows if label in relations]


def _has(pair: Pair, blocks: Collection[str]) -> bool:
    return any(pair.evidence and pair.evidence[block] for block in blocks)


def _cross_validate(number: str, what: str, rows: Labelled, blocks: Collection[str], folds: int = 5) -> None:
    rows = _only(rows, TABLES[number].rows)
    model, (pairs, labels) = _model(rows, blocks), _split(rows)
    probabilities = out_of_fold_probabilities(model, pairs, labels, folds)
    print_scores(number, what, score_predictions(model.taxonomy.names, labels, probabilities))


def coverage(data: Data) -> None:
    queries = [pair for pair, _ in data.queries]
    counts = {
        "any evidence": sum(_has(pair, EVIDENCE_BLOCKS) for pair in queries),
        **{block: sum(_has(pair, [block]) for pair in queries) for block in EVIDENCE_BLOCKS},
    }
    rows = [[f"query pairs with {name}", f"{n:,}", f"{n / len(queries):.0%}"] for name, n in counts.items()]
    kept = len(data.nouns)
    rows.append(
        ["noun pairs that share a sentence, with a path", f"{kept:,}", f"{kept / data.nouns_tried:.0%}"]
    )
    print_table("Coverage", ["", "n", "share"], rows)


def table_4(data: Data) -> None:
    _cross_validate("4(a)", "noun pairs, seven classes, dependency paths", data.nouns, PATHS)
    _cross_validate("4(b)", "the same without no_relationship", data.nouns, PATHS)


def table_5(data: Data) -> None:
    rows = [(pair, label) for pair, label in data.queries if _has(pair, PATHS)]
    _cross_validate("5(a)", "query pairs with a dependency path, those paths alone", rows, PATHS)
    _cross_validate("5(b)", "the same pairs, all features", rows, ALL)


def table_6(data: Data) -> None:
    _cross_validate("6(a)", "all query pairs, all features", data.queries, ALL)
    _cross_validate("6(b)", "without dependency paths", data.queries, set(ALL) - set(PATHS))
    _cross_validate("6(c)", "without url_change", data.queries, ALL)


def _labelled_by_wordnet(rows: Labelled) -> Labelled:
    labels = ((pair, wordnet_relation(pair.source, pair.target)) for pair, _ in rows)
    return [(p, label if label in DEFAULT_TAXONOMY else "other_relationship") for p, label in labels if label]


def table_7(data: Data) -> None:
    _cross_validate("7", "query pairs under WordNet's labels", _labelled_by_wordnet(data.queries), ALL, 10)


def table_8(data: Data) -> None:
    """No pair is tested by a model that saw it or its reverse, under any label."""
    five = TABLES["8"].rows
    test = _only(data.queries, five)
    pairs, labels = _split(test)
    fold_of = grouped_folds(pairs, labels, 10, seed=0)

    def tested(train: Labelled, fold_of: np.ndarray) -> Scores:
        model, probabilities = _model(test, ALL), np.zeros((len(test), len(five)))
        for fold in np.unique(fold_of):
            held = [pair for pair, at in zip(pairs, fold_of, strict=True) if at == fold]
            unseen = {frozenset((pair.source, pair.target)) for pair in held}
            rest = [
                (p, label) for p, label in _only(train, five) if frozenset((p.source, p.target)) not in unseen
            ]
            probabilities[fold_of == fold] = model.fit(*_split(rest)).predict_proba(held)
        return score_predictions(model.taxonomy.names, labels, probabilities)

    results = {
        "query pairs, WordNet's labels": tested(_labelled_by_wordnet(data.queries), fold_of),
        "noun pairs, WordNet's labels": tested(data.nouns, np.zeros(len(test))),
        "query pairs, their own labels": tested(test, fold_of),
    }
    print_scores("8", "trained on WordNet's labels, tested on the pairs' own", next(iter(results.values())))
    rows = [[name, figure(s.accuracy), figure(s.macro_f1)] for name, s in results.items()]
    print_table("The same test after other training", ["trained on", "accuracy", "macro F1"], rows)


def gain(data: Data) -> None:
    """Accuracy without and with evidence on the same folds. The interval is of the paired differences."""
    related = _only(data.nouns, TABLES["4(b)"].rows)
    table = []
    for name, rows, preset, blocks, seeds in (
        ("related noun pairs", related, "paper", ALL, 1),
        ("query pairs", data.queries, "paper", ALL, 3),
        ("query pairs", data.queries, "default", BLOCKS, 3),
    ):
        pairs, labels = _split(rows)
        right = np.zeros((2, len(rows)))
        for row, used in enumerate((set(blocks) - set(EVIDENCE_BLOCKS), blocks)):
            for seed in range(seeds):
                model = _model(rows, used, preset).set_params(random_state=seed)
                guesses = out_of_fold_probabilities(model, pairs, labels).argmax(axis=1)
                right[row] += (np.array(model.taxonomy.names)[guesses] == labels) / seeds
        covered = np.array([_has(pair, EVIDENCE_BLOCKS) for pair in pairs])
        parts = {name: right} | ({} if covered.all() else {"those with evidence": right[:, covered]})
        for part, (before, after) in parts.items():
            change = f"{(after - before).mean():+.3f} ± {1.96 * sem(after - before):.3f}".replace("0.", ".")
            table.append(
                [part, f"`{preset}`", f"{len(after):,}", figure(before.mean()), figure(after.mean()), change]
            )
    print_table(
        "Accuracy without and with evidence", ["pairs", "preset", "n", "without", "with", "gain"], table
    )


def weights(data: Data) -> None:
    """Block by block, since their scales differ, and without rare features, which only memorise a pair."""
    for name, rows, blocks in (
        ("query pairs", data.queries, ALL),
        ("noun pairs", data.nouns, EVIDENCE_BLOCKS),
    ):
        uses = Counter(
            (block, undirected)
            for pair, _ in rows
            for block, counts in (pair.evidence or {}).items()
            for undirected in {feature[1:] for feature in counts}
        )
        table = []
        for relation, features in _model(rows, blocks).fit(*_split(rows)).top_features(10**6).items():
            best: dict[str, dict[str, str]] = {block: {} for block in blocks}
            for block, feature, weight in features:
                if weight > 0 and (block in STRINGS or uses[block, feature[1:]] >= LEAST_PAIRS):
                    best[block].setdefault(feature[1:], f"`{feature}`")  # One direction is enough.
            table.append([relation, *(", ".join(list(found.values())[:2]) or "–" for found in best.values())])
        print_table(f"Highest weights: {name}", ["relation", *blocks], table)


EXPERIMENTS = {
    experiment.__name__: experiment
    for experiment in (coverage, gain, table_3, table_4, table_5, table_6, table_7, table_8, weights)
}
