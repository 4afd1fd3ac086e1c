"""Renews a lease in a background thread. If the process dies, the lease expires."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

logger = logging.getLogger(__name__)


def expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.RESERVO.lease_seconds)


@contextmanager
def renewing(row: QuerySet[Any], name: str, column: str = "lease_until") -> Iterator[None]:
    """Keeps extending the row's lease until the block ends."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.RESERVO.lease_seconds / 4):
            try:
                row.update(**{column: expiry()})
            except DatabaseError:
                logger.warning("The lease on %s could not be renewed", name)
            finally:
                connection.close()

    threading.Thread(target=renew, name=f"Lease on {name}", daemon=True).start()
    try:
        yield
    finally:
        done.set()
