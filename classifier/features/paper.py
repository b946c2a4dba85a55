"""The string features of the paper's Table 2, which stand for the string block in the `paper` preset."""

import re

from rapidfuzz.distance import Levenshtein

from classifier.features.block import PhraseBlock
from classifier.features.phrases import Phrase, stem

_URL = re.compile(r"https?:|\bwww\b|\w\.(?:com|org|net|edu|gov|mil|info|biz|[a-z]{2})\b")


def _compute(source: Phrase, target: Phrase) -> tuple[float, ...]:
    source_words, target_words = source.text.split(), target.text.split()
    return (
        Levenshtein.distance(source.text, target.text),
        len(set(source_words) & set(target_words)) / max(len(source_words), len(target_words), 1),
        [stem(word) for word in source_words] == [stem(word) for word in target_words],
        source.text in target.text,
        bool(_URL.search(source.text) or _URL.search(target.text)),
    )


#: Table 2 has containment one way only, so these columns cannot trade places: a reverse is computed afresh.
PAPER_STRINGS = PhraseBlock(
    1, ("levenshtein_distance", "word_overlap", "possible_stem", "substring_containment", "is_url"), _compute
)
