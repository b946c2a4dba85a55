import random

import pytest

from annotate.formats.text import open_text

WESTERN = ["café", "naïve", "it’s", "é", "ß", "€", "™", "£5", "½", "°C", "“x”", "dog", "c++", "$$$", "À", "×"]
WORLD = [*WESTERN, "東京", "кошка", "👩‍🎨", "✅", "می‌خواهم", "ก็"]


@pytest.mark.parametrize(
    ("encoding", "words"), [("utf-8", WORLD), ("utf-8-sig", WORLD), ("utf-16", WORLD), ("cp1252", WESTERN)]
)
def test_short_messy_files_are_decoded_exactly(tmp_path, encoding, words):
    rng, path = random.Random(0), tmp_path / "pairs.csv"
    for _ in range(150):
        text = "source,target\n" + "{},{}\n".format(*rng.choices(words, k=2)) * rng.choice((1, 30))
        path.write_bytes(text.encode(encoding))
        with open_text(path) as stream:
            assert stream.read() == text
