"""Writes a table as it is produced, in constant memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from annotate.formats.delimited import csv_chunks

#: Names alone, or each name with `str`, `int`, `float` or `bool` for the formats that keep types.
Columns = Sequence[str] | Mapping[str, type]


def table_chunks(columns: Columns, rows: Iterable[Sequence[Any]], format: str = "csv") -> Iterator[bytes]:
    """Cells are text, numbers, booleans or None. Text stays text in a spreadsheet."""
    return csv_chunks(list(columns), rows)


def write_table(
    stream: IO[bytes], columns: Columns, rows: Iterable[Sequence[Any]], format: str = "csv"
) -> None:
    stream.writelines(table_chunks(columns, rows, format))
