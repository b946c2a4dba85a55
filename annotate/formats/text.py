"""Bytes to text, for every reader."""

import codecs
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from annotate.errors import TermkinError

#: Short phrases are too little evidence to tell one legacy code page from another, so others must be named.
_NARROW = ["utf_8", "cp1252"]
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_SAMPLE_BYTES = 1 << 20
_ADVICE = "Save it as UTF-8, or name its encoding."


def _first_telling_bytes(path: Path) -> bytes:
    """The first stretch of the file that is not plain ASCII, cut between characters."""
    with path.open("rb") as stream:
        while block := stream.read(_SAMPLE_BYTES):
            if not block.isascii() or b"\0" in block:
                following = re.match(rb"(?s)(?:.[\x80-\xff])*.{0,2}", stream.read(_SAMPLE_BYTES))
                return block + (following[0] if following else b"")
    return b""


def detect_encoding(path: Path) -> str:
    sample = _first_telling_bytes(path)
    candidates = _WIDE if sample.count(0) * 50 > len(sample) else _NARROW
    # Search phrases are messy, and the library's taste for tidy text would reject or misread valid UTF-8.
    matches = from_bytes(sample, cp_isolation=candidates, threshold=math.inf)
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise TermkinError(f"The file is not text in UTF-8, UTF-16 or Windows-1252. {_ADVICE}")
    return match.encoding


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """The file as text, with no byte-order mark and with its line ends as they are."""
    try:
        codec = codecs.lookup(encoding or detect_encoding(path)).name
        stream = path.open(encoding="utf-8-sig" if codec == "utf-8" else codec, newline="")
    except (LookupError, ValueError):
        raise TermkinError(f"{encoding!r} is not the name of a text encoding.") from None
    with stream:
        try:
            yield stream
        except UnicodeError as error:
            raise TermkinError(f"Part of the file is not {codec} text. {_ADVICE}") from error
