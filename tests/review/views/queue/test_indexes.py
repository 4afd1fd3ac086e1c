"""SQLite has no statistics here, so its choice of an index is the same for a few documents as for a million."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.documents import add_case


def plan_of(sql):
    with connection.cursor() as cursor:
        cursor.execute(f"EXPLAIN QUERY PLAN {sql}")
        return " / ".join(step[-1] for step in cursor.fetchall())


@pytest.mark.parametrize(
    ("path", "marker", "index"),
    [
        ("/queue/", '"held"', "COVERING INDEX document_taken"),
        ("/queue/?type=invoice&age=0h", '"held"', "COVERING INDEX document_taken"),
        ("/queue/?type=invoice&age=0h", '"queued_at" ASC', "COVERING INDEX document_in_queue"),
        ("/queue/?age=-1d", "COALESCE", "INDEX document_waiting"),
        ("/queue/?error=absent", "COUNT(*)", "INTEGER PRIMARY KEY"),
        ("/metrics/effort/", "UNION ALL", "COVERING INDEX document_by_arrival"),
    ],
)
def test_a_long_queue_is_not_read_row_by_row(admin, client_for, path, marker, index):
    add_case("sin-numero")
    client = client_for(admin)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    marked = [query["sql"] for query in queries if marker in query["sql"]]
    assert marked
    if connection.vendor == "sqlite":
        assert index in plan_of(marked[0])
