import random

import pytest

from classifier.pairs import reverse_evidence
from mining.documents import gather
from mining.documents.gather import gather_evidence


@pytest.mark.parametrize(
    ("text", "patterns"),
    [
        ("Authors such as Shakespeare. Authors Such  As Shakespeare!", {">such as": 2}),
        ("Shakespeare (1,564) and other authors", {"<( 0 ) and other": 1}),
        ("the author Shakespeare, an author", {">(adjacent)": 1, "<, an": 1}),
        ("He is an author. Shakespeare too.", {}),
        ("An author is one who writes, as was true of Shakespeare.", {}),
    ],
)
def test_a_pattern_is_the_short_text_between_the_phrases_in_one_sentence(index_of, text, patterns):
    findings = gather_evidence("author", "shakespeare", index_of({"a.txt": text}))
    assert findings.features == {"html_paths": {}, "patterns": patterns}
    assert findings.documents == 1


def test_only_the_best_documents_that_hold_both_phrases_count(index_of):
    files = {f"long-{n}.txt": "dog or cat " + "filler " * 50 for n in range(40)}
    files |= {f"short-{n}.txt": "dog and cat" for n in range(30)}
    files |= {f"other-{n}.txt": "dog but fox" for n in range(100)}
    findings = gather_evidence("dog", "cat", index_of(files))
    assert (findings.documents, findings.features["patterns"]) == (50, {">and": 30, ">or": 20})


def test_a_document_with_one_phrase_only_inside_the_other_gives_way_to_the_next(index_of):
    index = index_of({"a.txt": "credit card", "b.txt": "He has a credit card or some other card of his."})
    findings = gather_evidence("credit card", "card", index, top=1)
    assert (findings.documents, findings.features["patterns"]) == (1, {">or some other": 1})


@pytest.mark.parametrize("phrase", ['dog" OR "cat', "dog*", "NEAR(dog cat)", "text:dog", "-dog", "^", "①"])
def test_a_phrase_is_never_read_as_search_syntax(index_of, phrase):
    index = index_of({"a.txt": "dog cat fox", "b.txt": f"{phrase} and fox"})
    assert gather_evidence(phrase, "fox", index).documents == (phrase != "^")


def test_scripts_without_spaces_are_searched_too(index_of):
    findings = gather_evidence(
        "果物", "りんご", index_of({"a.txt": "今日は晴れ。りんごなどの果物が好きです。明日は雨。"})
    )
    assert findings.features["patterns"] == {"<などの": 1}
    assert findings.sentences[0]["text"] == "りんごなどの果物が好きです。"


@pytest.mark.parametrize("seed", range(10))
def test_the_reversed_pair_gets_the_reversed_evidence_even_when_it_is_cut(index_of, monkeypatch, seed):
    monkeypatch.setattr(gather, "MAX_FEATURES", 12)
    rng = random.Random(seed)
    tokens = [
        "dog",
        "dogs",
        "hot dog",
        "cat",
        "and",
        ",",
        "of",
        ". The",
        "<b>",
        "</b>",
        "<li>",
        "<p>",
        "<div>",
    ]
    index = index_of({f"{n}.html": " ".join(rng.choices(tokens, k=80)) for n in range(6)})
    for source, target in [("dog", "cat"), ("dog", "hot dog"), ("dogs", "dog")]:
        forward, backward = (
            gather_evidence(*pair, index, top=4) for pair in [(source, target), (target, source)]
        )
        assert 0 < len(forward.features["html_paths"]) <= 12
        assert reverse_evidence(forward.features) == backward.features
        assert forward.sentences == backward.sentences


def test_three_whole_sentences_are_shown_from_different_documents_with_the_phrases_marked(index_of):
    index = index_of(
        {
            "a.html": "<li>poodle, dog<p>Hi. A poodle is a dog, they say. The poodle is a dog for all.",
            "b.txt": "Dogs such as the poodle need a lot of care.",
            "c.txt": "Dogs such as the poodle need a lot of care.",
            "d.txt": "dog and poodle " + "and more " * 60 + ".",
        }
    )
    sentences = gather_evidence("poodle", "dog", index).sentences
    assert [(sentence["document"], sentence["text"]) for sentence in sentences] == [
        ("a.html", "A poodle is a dog, they say."),
        ("b.txt", "Dogs such as the poodle need a lot of care."),
        ("a.html", "The poodle is a dog for all."),
    ]
    assert [sentences[1]["text"][start:end] for start, end in sentences[1]["marks"]] == ["Dogs", "poodle"]
