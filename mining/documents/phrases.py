"""Finds where the two phrases of a pair stand in a text."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

#: Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words, so a phrase may start anywhere.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")

# U+0130 is the one letter that lower() turns into two.
_LOOKALIKES = (("İ", "i"), ("’", "'"), ("\t", " "))


class Mention(NamedTuple):
    start: int
    end: int
    is_source: bool


def fold(text: str) -> str:
    """The spelling in which phrases are compared. It keeps every character's offset."""
    for character, plain in _LOOKALIKES:
        text = text.replace(character, plain)
    return text.lower().replace("ς", "σ")


def _plurals(phrase: str) -> set[str]:
    if not re.search(r"(^|[ -])[a-z]{3,}$", phrase):
        return set()
    if re.search(r"(s|x|z|ch|sh)$", phrase):
        return {phrase + "es"}
    if re.search(r"[^aeiou]y$", phrase):
        return {phrase[:-1] + "ies"}
    return {phrase + "s", phrase + "es"} if phrase.endswith("o") else {phrase + "s"}


def _spellings(phrase: str) -> set[str]:
    """The phrase and its regular English plural (the paper finds "author" in "authors"), also hyphenated."""
    return {spelling.replace(" ", joint) for spelling in {phrase, *_plurals(phrase)} for joint in " -"}


def _joins(left: str, right: str) -> bool:
    """Whether two neighbouring characters belong to one word."""
    return all(
        unicodedata.category(character)[0] in "LMN" and not UNSPACED.match(character)
        for character in (left, right)
    )


def _occurrences(spelling: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(spelling)
    while start >= 0:
        end = start + len(spelling)
        inside_a_word = (start > 0 and _joins(text[start - 1], spelling[0])) or (
            end < len(text) and _joins(spelling[-1], text[end])
        )
        if not inside_a_word:
            yield start, end
        start = text.find(spelling, start + 1 if inside_a_word else end)


class Phrases:
    """The two phrases of a pair, each with the spellings that count as it and not as the other."""

    def __init__(self, source: str, target: str) -> None:
        first, second = (fold(unicodedata.normalize("NFC", " ".join(p.split()))) for p in (source, target))
        self.distinct = first != second and all(any(map(str.isalnum, phrase)) for phrase in (first, second))
        self._source = {first} | (_spellings(first) - _spellings(second))
        self._target = {second} | (_spellings(second) - _spellings(first))
        # Sorted, so that a pair and its reverse make one search and get the same documents.
        self.typed = sorted((first, second))
        self.spellings = sorted((sorted(self._source), sorted(self._target)))

    def find(self, folded: str) -> list[Mention]:
        """Mentions in reading order. None overlap: "lyrics" is not mentioned by "santana lyrics"."""
        found = [
            Mention(start, end, is_source)
            for spellings, is_source in ((self._source, True), (self._target, False))
            for spelling in spellings
            for start, end in _occurrences(spelling, folded)
        ]
        mentions: list[Mention] = []
        for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
            if not mentions or mention.start >= mentions[-1].end:
                mentions.append(mention)
        return mentions
