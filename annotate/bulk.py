"""Inserting many rows. Building a model instance for each would take several times as long."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.db import connection, models

from annotate.formats.grid import batches

_VALUES_PER_STATEMENT = 10_000


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], **shared: Any
) -> None:
    """Each row holds database values for the fields `names`. Other fields get `shared`, or their defaults."""
    fields = {field.attname: field for field in model._meta.concrete_fields}
    others = [
        field
        for name, field in fields.items()
        if name in shared
        or not (name in names or field.primary_key or field.db_default is not models.NOT_PROVIDED)
    ]
    constants = [
        field.get_db_prep_save(shared.get(field.attname, field.get_default()), connection) for field in others
    ]
    quote = connection.ops.quote_name
    columns = [quote(str(field.column)) for field in (*(fields[name] for name in names), *others)]
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) VALUES "
    marks = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":  # it has no round trips to save, and parses one short statement
            cursor.executemany(start + marks, [(*row, *constants) for row in rows])
            return
        for batch in batches(rows, _VALUES_PER_STATEMENT // len(columns)):
            values = list(chain.from_iterable((*row, *constants) for row in batch))
            cursor.execute(start + ", ".join([marks] * len(batch)), values)
