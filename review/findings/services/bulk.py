"""Writes many findings with one prepared statement.

The ORM's bulk methods build SQL for every value. On a large import that takes most of the time, under the write lock.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db import connection

from review.findings.models import Finding

COLUMNS = [field.attname for field in Finding._meta.fields if not field.primary_key]


def insert(findings: Iterable[Finding]) -> None:
    quote = connection.ops.quote_name
    names, marks = ", ".join(map(quote, COLUMNS)), ", ".join(["%s"] * len(COLUMNS))
    with connection.cursor() as cursor:
        sql = f"INSERT INTO {quote(Finding._meta.db_table)} ({names}) VALUES ({marks})"
        cursor.executemany(sql, list(_rows(findings, COLUMNS)))


def update(findings: Iterable[Finding]) -> None:
    quote = connection.ops.quote_name
    assignments = ", ".join(f"{quote(name)} = %s" for name in COLUMNS)
    with connection.cursor() as cursor:
        sql = f"UPDATE {quote(Finding._meta.db_table)} SET {assignments} WHERE id = %s"
        cursor.executemany(sql, list(_rows(findings, [*COLUMNS, "id"])))


def delete(ids: Iterable[int]) -> None:
    with connection.cursor() as cursor:
        sql = f"DELETE FROM {connection.ops.quote_name(Finding._meta.db_table)} WHERE id = %s"
        cursor.executemany(sql, [[pk] for pk in ids])


def _rows(findings: Iterable[Finding], names: Sequence[str]) -> Iterator[list[Any]]:
    adapt = connection.ops.adapt_datetimefield_value
    for finding in findings:
        values = (getattr(finding, name) for name in names)
        yield [adapt(value) if isinstance(value, datetime) else value for value in values]
