"""Queries that Django compiles once. On the labelling path, building SQL costs several times running it.

A prepared function builds its query from positional values (numbers, strings, times, or lists of ids
for `__in`), on which it must not branch. Keyword arguments, and the lengths of the lists, shape the query.
A query that an empty list would leave with no rows at all must not be run.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.backends.utils import CursorWrapper
from django.db.models import Model, QuerySet, Value
from django.db.models.sql import DeleteQuery, Query, UpdateQuery

P = ParamSpec("P")
Row = TypeVar("Row")

#: Work in bulk brings lists of every length.
_MOST_SHAPES = 200


class _Slot(Value):
    """Stands for the value, or the list, at `position`. `sample` gives it its type and length."""

    def __init__(self, sample: Any, position: int) -> None:
        super().__init__(sample)
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return f"({', '.join(['%s'] * len(self.value))})" if isinstance(self.value, list) else "%s", [self]


class _Compiled:
    def __init__(self, query: Query) -> None:
        self._compiler: Any = query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._template = self._compiler.as_sql()

    def execute(self, cursor: CursorWrapper, values: Sequence[Any]) -> None:
        parameters: list[Any] = []
        for each in self._template:
            value = values[each.position] if isinstance(each, _Slot) else each
            if isinstance(value, datetime):
                value = cursor.db.ops.adapt_datetimefield_value(value)
            parameters += value if isinstance(value, list) else [value]
        cursor.execute(self._sql, parameters)

    def results(self, rows: list[Any]) -> list[Any]:
        """Models or tuples, with their values converted as a QuerySet would."""
        compiler = self._compiler
        converted = compiler.apply_converters(rows, self._converters)
        if not compiler.query.default_cols:
            return [tuple(row) for row in converted]
        names = [compiler.select[index][0].target.attname for index in compiler.klass_info["select_fields"]]
        return [compiler.query.model.from_db(DEFAULT_DB_ALIAS, names, row[: len(names)]) for row in converted]

    @cached_property
    def _converters(self) -> Any:
        return self._compiler.get_converters([column for column, *_ in self._compiler.select])


def _compiling(build: Callable[..., Query]) -> Callable[[Sequence[Any], dict[str, Any]], _Compiled]:
    by_shape: dict[Any, _Compiled] = {}

    def compiled_for(values: Sequence[Any], options: dict[str, Any]) -> _Compiled:
        shape = (*(len(value) if isinstance(value, list) else None for value in values), *options.items())
        if not (compiled := by_shape.get(shape)):
            if len(by_shape) >= _MOST_SHAPES:
                by_shape.clear()
            slots: list[Any] = [
                [] if value == [] else _Slot(value, position) for position, value in enumerate(values)
            ]
            compiled = by_shape[shape] = _Compiled(build(*slots, **options))
        return compiled

    return compiled_for


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Runs the query, which selects tuples, or models without their related objects."""
    compiled_for = _compiling(lambda *values, **options: build(*values, **options).query)

    @wraps(build)
    def fetch(*values: P.args, **options: P.kwargs) -> list[Row]:
        compiled = compiled_for(values, options)
        with connection.cursor() as cursor:
            compiled.execute(cursor, values)
            return compiled.results(cursor.fetchall())

    return fetch


def prepared_update(build: Callable[P, tuple[QuerySet[Model], dict[str, Any]]]) -> Callable[P, int]:
    """`build` gives the rows and their new values. Returns how many rows matched."""

    def build_update(*values: P.args, **options: P.kwargs) -> Query:
        rows, changes = build(*values, **options)
        query: Any = rows.query.chain(UpdateQuery)
        query.add_update_values(changes)
        return query

    return _counting_rows(build_update)


def prepared_delete(build: Callable[P, QuerySet[Model]]) -> Callable[P, int]:
    """For rows to which nothing refers: it follows no relation. Returns how many there were."""
    return _counting_rows(lambda *values, **options: build(*values, **options).query.chain(DeleteQuery))


def _counting_rows(build: Callable[P, Query]) -> Callable[P, int]:
    compiled_for = _compiling(build)

    def write(*values: P.args, **options: P.kwargs) -> int:
        with connection.cursor() as cursor:
            compiled_for(values, options).execute(cursor, values)
            return cursor.rowcount

    return write
