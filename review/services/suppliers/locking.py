"""One transaction at a time compares a document with the others, or changes what is known of a supplier."""

from django.db import connection

# Any number that no other user of the database's advisory locks has taken.
LOCK_NUMBER = 0x5265_7365_7276


def lock_register() -> None:
    """Until this transaction ends. Two copies that arrive at once then meet each other, and cannot both pass.

    SQLite has one writer anyway. Whoever holds this lock must not wait for a document's row, since that row's
    holder may be waiting for this lock.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK_NUMBER])
