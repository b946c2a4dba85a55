"""The string features of the paper's Table 2."""

import re
from functools import lru_cache

from nltk.stem.porter import PorterStemmer
from rapidfuzz.distance import Levenshtein

NAMES = ("levenshtein_distance", "word_overlap", "possible_stem", "substring_containment", "is_url")

_URL = re.compile(r"https?:|\bwww\b|\w\.(?:com|org|net|edu|gov|mil|info|biz|[a-z]{2})\b")
stem = lru_cache(maxsize=200_000)(PorterStemmer().stem)


def paper_features(source: str, target: str) -> tuple[float, ...]:
    source_words, target_words = source.split(), target.split()
    return (
        Levenshtein.distance(source, target),
        len(set(source_words) & set(target_words)) / max(len(source_words), len(target_words), 1),
        [stem(word) for word in source_words] == [stem(word) for word in target_words],
        source in target,
        bool(_URL.search(source) or _URL.search(target)),
    )
