import sys

import pytest

from mining.documents.phrases import Phrases, fold


def mentioned(source, target, text):
    return [(text[m.start : m.end], m.is_source) for m in Phrases(source, target).find(fold(text))]


@pytest.mark.parametrize(
    ("source", "target", "text", "expected"),
    [
        ("author", "shakespeare", "Authors like SHAKESPEARE", [("Authors", True), ("SHAKESPEARE", False)]),
        ("city", "bus", "cities with buses", [("cities", True), ("buses", False)]),
        ("low cost", "cheap", "low-cost, cheaper", [("low-cost", True)]),
        ("ant", "ants", "ants and an ant, not a pant", [("ants", False), ("ant", True)]),
        ("e mail", "e-mail", "e-mail or e mail", [("e-mail", False), ("e mail", True)]),
        ("lyrics", "santana lyrics", "santana lyrics, lyrics", [("santana lyrics", False), ("lyrics", True)]),
        ("c", "c++", "C++ extends C.", [("C++", False), ("C", True)]),
        ("men's", "izmir", "İzmir men’s", [("İzmir", False), ("men’s", True)]),
        ("東京", "大阪", "東京と大阪へ", [("東京", True), ("大阪", False)]),
        ("कम", "घर", "कमी घर", [("घर", False)]),
        ("new york", "boston", "new\nyork", []),
    ],
)
def test_phrases_are_found_as_whole_words_and_never_inside_each_other(source, target, text, expected):
    assert mentioned(source, target, text) == expected


def test_folding_keeps_every_offset():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    assert len(fold(everything)) == len(everything)


@pytest.mark.parametrize(("source", "target"), [("Dog", "dog"), ("dog", "?!"), ("", "dog")])
def test_phrases_that_cannot_be_told_apart_or_have_no_word_are_not_searched(source, target):
    assert not Phrases(source, target).distinct
