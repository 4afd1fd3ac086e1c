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
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from django.db import connection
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


class Compiled(Generic[M]):
    def __init__(self, build: Callable[[Given], QuerySet[M, Any]]) -> None:
        self._build = build
        self._made: tuple[type[M], str, tuple[Any, ...]] | None = None

    def objects(self, **values: str | int | None) -> list[M]:
        """For a queryset of one model's rows, without `select_related`."""
        model, sql, parameters = self._filled(values)
        return list(model._default_manager.raw(sql, parameters))

    def rows(self, **values: str | int | None) -> list[tuple[Any, ...]]:
        """For a `values_list` of strings and integers. Other columns come as the database keeps them."""
        _, sql, parameters = self._filled(values)
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())

    def queryset(self, **values: str | int | None) -> QuerySet[M, Any]:
        """The ordinary queryset, at the ordinary cost."""
        return self._build(Given({name: Value(value) for name, value in values.items()}))

    def _filled(self, values: dict[str, str | int | None]) -> tuple[type[M], str, list[Any]]:
        if self._made is None:
            queryset = self._build(Given())
            self._made = (queryset.model, *queryset.query.sql_with_params())
        model, sql, parameters = self._made
        return model, sql, [values[each.name] if isinstance(each, _Placeholder) else each for each in parameters]


def compiled(build: Callable[[Given], QuerySet[M, Any]]) -> Compiled[M]:
    return Compiled(build)
