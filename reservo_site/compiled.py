"""Queries that are turned into SQL once, and then run with other values.

Django takes 10 to 50 times longer to build a query than the database takes to answer it from an index. That matters
only for the queries that run for every document, so all others stay ordinary querysets.

    @compiled
    def _named(given: Given) -> QuerySet[Supplier]:
        return Supplier.objects.filter(name=given["name"])

    suppliers = _named.objects(name="Salas Río")

The function is called once, with placeholders, so it cannot look at the values. A value is a string or an integer, or
None, which equals nothing.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Expression, Func, Model, QuerySet, Value

M = TypeVar("M", bound=Model)


class _Placeholder(Expression):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class Given(dict[str, Expression]):
    """A query's values, by name. One that is not there yet is a placeholder."""

    def __missing__(self, name: str) -> Expression:
        return _Placeholder(name)


class AnyOf(Func):
    """For `column__in=AnyOf(given["name"])`, where the value is `listed(strings)`."""

    template = "(SELECT value FROM json_each(%(expressions)s))"

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        template = "(SELECT jsonb_array_elements_text(%(expressions)s::jsonb))"
        return self.as_sql(compiler, connection, template=template)


def listed(strings: Iterable[str]) -> str:
    return json.dumps(list(strings))


class _Statement(Generic[M]):
    """A queryset's SQL, and what turns its rows into objects. All threads share it."""

    def __init__(self, queryset: QuerySet[M, Any]) -> None:
        self._model = queryset.model
        self._compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = self._compiler.as_sql()
        columns = [column for column, _sql, _alias in self._compiler.select]
        self._converters = self._compiler.get_converters(columns)
        # A row has the model's fields first, and then the annotations.
        self._annotations = list(queryset.query.annotation_select)
        self._fields = [column.target.attname for column in columns[: len(columns) - len(self._annotations)]]

    def rows(self, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        parameters = [values[each.name] if isinstance(each, _Placeholder) else each for each in self._parameters]
        with connection.cursor() as cursor:
            cursor.execute(self._sql, parameters)
            return list(cursor.fetchall())

    def objects(self, values: Mapping[str, Any]) -> list[M]:
        objects = []
        field_count = len(self._fields)
        for row in self._compiler.apply_converters(self.rows(values), self._converters):
            instance = self._model.from_db(DEFAULT_DB_ALIAS, self._fields, row[:field_count])
            vars(instance).update(zip(self._annotations, row[field_count:], strict=True))
            objects.append(instance)
        return objects


class Compiled(Generic[M]):
    def __init__(self, build: Callable[[Given], QuerySet[M, Any]]) -> None:
        self._build = build

    @cached_property
    def _statement(self) -> _Statement[M]:
        return _Statement(self._build(Given()))

    def objects(self, **values: str | int | None) -> list[M]:
        """For a queryset of one model's rows, without `select_related`."""
        return self._statement.objects(values)

    def first(self, **values: str | int | None) -> M | None:
        """Like `objects`, for a query that finds one row at most."""
        objects = self._statement.objects(values)
        return objects[0] if objects else None

    def rows(self, **values: str | int | None) -> list[tuple[Any, ...]]:
        """For a `values_list` of strings and integers. Other columns come as the database keeps them."""
        return self._statement.rows(values)

    def queryset(self, **values: str | int | None) -> QuerySet[M, Any]:
        """The ordinary queryset, at the ordinary cost."""
        return self._build(Given({name: Value(value) for name, value in values.items()}))


def compiled(build: Callable[[Given], QuerySet[M, Any]]) -> Compiled[M]:
    return Compiled(build)
