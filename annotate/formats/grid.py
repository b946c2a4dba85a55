"""What every file is read into before its columns mean anything: numbered rows of text."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

Rows = Generator[tuple[int, list[str]], None, None]

#: How many rows are looked at to find the header and to guess what the columns hold.
SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """`rows()` starts again at each call. `header` is given where the format keeps it apart from the rows."""

    format: str
    rows: Callable[[], Rows]
    header: list[str] | None = None
    #: What a row's number counts, for messages.
    unit: str = "line"
