"""Opens any supported file as a grid."""

from pathlib import Path

from annotate.formats.delimited import read_delimited
from annotate.formats.grid import Grid


def open_grid(path: Path, *, name: str, encoding: str | None = None, sheet: str | None = None) -> Grid:
    return read_delimited(path, encoding)
