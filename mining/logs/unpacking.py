"""From a file as it was saved to one that DuckDB can scan: Parquet, or UTF-8 with one row to a line."""

import gzip
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from mining.logs import options as limits
from mining.logs.options import LogError

#: Gives the codec that reads a text file and takes off its byte-order mark.
EncodingOf = Callable[[Path], str]

#: Never part of a copied line, so a scan that splits on it returns lines whole.
NO_SEPARATOR = "\x1f"

_GZIP = b"\x1f\x8b"
_BLOCK = 1 << 19
_UNREADABLE = {
    _GZIP: "gzipped twice",
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
}


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(512)


def is_parquet(path: Path) -> bool:
    return _start(path).startswith(b"PAR1")


def check_size(packed: int, unpacked: int) -> None:
    if unpacked > limits.MAX_BYTES:
        raise LogError(f"The log is larger than the limit of {limits.MAX_BYTES // 10**9} GB.")
    if unpacked > max(limits.ALWAYS_UNPACKED_BYTES, packed * limits.MAX_EXPANSION):
        raise LogError(
            f"The file unpacks to more than {limits.MAX_EXPANSION} times its size, which is the limit."
        )


def unpack(path: Path, folder: Path) -> Path:
    """A plain file in `folder` with the content of `path`, under a name that DuckDB takes for no pattern."""
    plain = folder / "log"
    if path.is_file():
        check_size(path.stat().st_size, path.stat().st_size)
        plain.symlink_to(path.resolve())
    else:  # a pipe can be read only once
        with path.open("rb") as pipe, plain.open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
    if _start(plain).startswith(_GZIP):
        plain = _gunzip(plain, folder / "unpacked")
    start = _start(plain)
    kind = next((kind for magic, kind in _UNREADABLE.items() if start.startswith(magic)), None)
    if kind := "a tar archive" if start[257:262] == b"ustar" else kind:
        raise LogError(f"The file is {kind}. Give CSV, TSV, JSON Lines or Parquet, plain or gzipped.")
    return plain


def _gunzip(packed: Path, plain: Path) -> Path:
    try:
        with packed.open("rb") as raw, gzip.open(raw) as stream, plain.open("wb") as copy:
            while block := stream.read(_BLOCK):
                copy.write(block)
                check_size(raw.tell(), copy.tell())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise LogError(f"The gzip file is damaged or cut short ({error}).") from error
    return plain


def _blocks(stream: TextIO) -> Iterator[str]:
    """Whole lines, ending outside a quoted cell where that can be told."""
    while block := stream.read(_BLOCK):
        cut = len(block) - block.rfind("\n") - 1
        rest = stream.readline(limits.MAX_LINE_CHARACTERS + 1)
        if cut + len(rest.rstrip("\n")) > limits.MAX_LINE_CHARACTERS:
            raise LogError(f"A line is longer than the limit of {limits.MAX_LINE_CHARACTERS:,} characters.")
        block += rest
        quotes = block.count('"')
        for _ in range(20):
            if quotes % 2 == 0:
                break
            line = stream.readline(limits.MAX_LINE_CHARACTERS)
            block, quotes = block + line, quotes + line.count('"')
        yield block


def copy_lines(stream: TextIO, copy: Path, separator: str | None = None) -> None:
    """Writes the rest of `stream` as UTF-8. Given a `separator`, quoted cells lose their line breaks.

    A parser that follows quotes across lines lets one stray quote in a query swallow the rows after it.
    Here only a short cell that both opens and closes properly may span lines.
    """
    edge = re.escape(separator or "") + r"\n"
    broken_cell = re.compile(
        rf'"(?<![^{edge}]")(?![{edge}])(?:[^"\n]++|"")*+\n(?:[^"]|""){{0,1000}}+"(?![^{edge}])'
    )
    with copy.open("w", encoding="utf-8", errors="replace", newline="") as out:
        for block in _blocks(stream):
            if separator and '"' in block:
                block = broken_cell.sub(lambda cell: cell[0].replace("\n", " "), block)
            out.write(block.replace(NO_SEPARATOR, " "))
