import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from classifier import Featurizer, Pair
from classifier.features.block import opposite
from classifier.features.context import count_matrix, log_table, vocabulary
from classifier.features.paper import paper_strings


def row_of(table):
    return dict(zip(table.columns, table.values[0].tolist(), strict=True))


@pytest.mark.parametrize(
    ("block", "source", "target", "column", "value"),
    [
        ("string", "card", "credit card", "source_is_substring", 1),
        ("string", "card", "credit card", "target_is_substring", 0),
        ("string", "red shoes", "red running shoe", "source_words_contained", 1),
        ("string", "santanna", "santana lyrics", "source_words_nearly_contained", 1),
        ("string", "abcd", "abxy", "prefix_overlap", 0.5),
        ("string", "recieve", "receive", "transposition", 1),
        ("string", "peopl", "people", "transposition", 0),
        ("string", "note book", "Note-book", "same_letters", 1),
        ("string", "café", "CAFE", "same_letters", 1),
        ("string", "ｔｖ", "tv", "same_letters", 1),
        ("string", "doj jobs", "department of justice jobs", "acronym", 1),
        ("string", "dog jobs", "department of justice jobs", "acronym", 0),
        ("string", "pepleo", "people", "source_rarest_changed_word", 0),
        ("string", "iphone 14", "iphone 15", "only_numbers_differ", 1),
        ("string", "bbc", "www.bbc.co.uk/news", "same_site", 1),
        ("string", "bbc", "cnn.com", "same_site", 0),
        ("string", "bbc", "cnn.com", "target_is_address", 1),
        ("string", "st.louis", "version 2.0", "web_address", 0),
        ("string", "مثال", "مثال.مصر", "same_site", 1),
        ("string", "东京", "东京酒店", "source_words_contained", 1),
        ("string", "सस्ता होटल", "होटल", "target_words_contained", 1),
        ("wordnet", "poodles", "dog", "source_is_direct_kind_of", 1),
        ("wordnet", "poodles", "dog", "target_is_kind_of", 0),
        ("wordnet", "cheap sofa", "cheap couch", "synonym_in_change", 1),
        ("wordnet", "cheap sofa", "cheap couch", "both_known", 0),
        ("wordnet", "hot", "cold", "antonym", 1),
        ("wordnet", "finger", "hand", "source_is_part_of", 1),
        ("wordnet", "mice", "mouse", "same_lemma", 1),
    ],
)
def test_a_feature_has_the_value_that_its_name_says(featurizer, block, source, target, column, value):
    assert row_of(featurizer.compute([Pair(source, target)], [block])[block])[column] == value


def test_wordnet_looks_past_the_commonest_sense(featurizer):
    row = row_of(featurizer.compute([Pair("mouse", "electronic device")], ["wordnet"])["wordnet"])
    assert 0 < row["source_is_kind_of"] < 1


@pytest.fixture(scope="module")
def with_embeddings(encoder_folder):
    return Featurizer(embedding_model=encoder_folder)


# Each script's word frequencies take a while to load, so the letters come from few.
letters = st.characters(max_codepoint=0x24F) | st.sampled_from("东京ภาษา😀\u0301\u200b\u2028")
words = st.sampled_from(["dog", "dogs", "poodle", "hot", "cold", "of", "www", "a.com", "2", "usa", "东京"])
phrases = st.text(letters, max_size=12) | st.lists(words, min_size=1, max_size=3).map(" ".join)


@settings(max_examples=80)
@given(phrases, phrases)
@example("", "\n")
@example("\ud800", "!!!")
@example("x" * 100_000, "x " * 100_000)
def test_any_text_has_finite_features_and_its_reverse_has_them_mirrored(with_embeddings, source, target):
    pair = Pair(source, target)
    for table in with_embeddings.compute(
        [pair, pair.reversed()], ["string", "wordnet", "embedding"]
    ).values():
        mirrored = [table.columns.index(opposite(column)) for column in table.columns]
        assert np.isfinite(table.values).all()
        np.testing.assert_allclose(table.values[0], table.values[1, mirrored], atol=1e-3)


def test_the_papers_string_features_are_those_of_table_2():
    assert row_of(paper_strings([Pair("Red ant", "red ants")])) == {
        "levenshtein_distance": 1,
        "word_overlap": 0.5,
        "possible_stem": 1,
        "substring_containment": 1,
        "is_url": 0,
    }
    assert row_of(paper_strings([Pair("alliance.com", "alliance")]))["is_url"] == 1


def test_a_missing_log_value_is_marked_and_never_filled_in():
    row = row_of(log_table([Pair("a", "b", log={"frequency": 9, "llr": float("inf")})]))
    assert row.pop("frequency") == pytest.approx(np.log(10))
    assert np.isnan(list(row.values())).all()


def test_counted_evidence_keeps_the_commonest_names_in_both_directions():
    counts = [{">such as": 3, "=rare": 1}, {">such as": 1}, {}]
    names = vocabulary(counts, limit=1)
    assert names == ("<such as", ">such as")
    np.testing.assert_allclose(count_matrix(counts, names).toarray(), [[0, 2 / 5**0.5], [0, 1], [0, 0]])
