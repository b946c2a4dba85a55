import pytest

from mining.documents import parsing
from mining.documents.errors import DocumentError
from mining.documents.gather import gather_evidence
from mining.documents.parsing import Parser, why_no_parser

pytestmark = pytest.mark.skipif(bool(why_no_parser()), reason=str(why_no_parser()))


@pytest.fixture(scope="module")
def parser():
    return Parser()


@pytest.fixture
def paths(index_of, parser):
    def find(source, target, sentence):
        index = index_of({"a.txt": sentence})
        return gather_evidence(source, target, index, parser).features["dependency_paths"]

    return find


@pytest.mark.parametrize("target", ["milton", "donne", "shakespeare"])
def test_every_item_of_a_list_gets_the_path_of_the_first(paths, target):
    found = paths("author", target, "He read authors such as Milton, Donne and Shakespeare.")
    assert {">[_] as:prep _:pobj", ">[_] as+such:prep _:pobj"} <= set(found)


def test_a_small_word_beside_the_path_gives_a_second_path(paths):
    found = paths("dog", "animal", "They keep dogs and other animals.")
    assert found == {">[_] _:conj": 1, ">[_+and] _:conj": 1, ">[_] _+other:conj": 1}


def test_the_reversed_pair_has_the_same_paths_with_the_other_mark(paths):
    sentence = "A golden retriever is a large dog."
    assert paths("dog", "golden retriever", sentence) == {">_:attr [be] _:nsubj": 1}
    assert paths("golden retriever", "dog", sentence) == {"<_:attr [be] _:nsubj": 1}


def test_phrases_more_than_four_links_apart_have_no_path(paths):
    assert paths("dog", "cat", "The dog slept in the house of the owner of the cat.") == {}


def test_only_sentences_with_both_phrases_are_parsed_and_each_only_once(index_of, parser, monkeypatch):
    parsed = []
    words = parsing._words
    monkeypatch.setattr(parsing, "_words", lambda document: parsed.append(document.text) or words(document))
    index = index_of({"a.txt": "A dog ran. Dogs chase cats and mice. A cat sat."})
    for source, target in [("dog", "cat"), ("cat", "mice"), ("dog", "cat")]:
        assert gather_evidence(source, target, index, parser).features["dependency_paths"]
    (index.corpus / "b.txt").write_text("One more page.")
    assert gather_evidence("dog", "cat", index_of(index.corpus), parser).features["dependency_paths"]
    assert parsed == ["Dogs chase cats and mice."]


def test_a_missing_model_is_named_with_the_command_that_installs_it():
    with pytest.raises(DocumentError, match="python -m spacy download xx_missing"):
        Parser("xx_missing")
