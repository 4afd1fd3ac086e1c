import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from reservo_site.backups import tables


def save(output: IO[bytes]) -> dict[str, Any]:
    """Write a backup while the site runs, and give its manifest."""
    rows = {}
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        with _snapshot():
            for label, model in tables.models_in(apps).items():
                with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as member:
                    rows[label] = tables.dump(model, member)
        # A file is stored before its row is, so every row of the snapshot finds its file.
        files = 0
        for path in settings.RESERVO.home.glob("files/??/" + "?" * 64):
            with suppress(FileNotFoundError):  # Deleted for good in the meantime.
                archive.write(path, f"files/{path.name}", zipfile.ZIP_STORED)
                files += 1
        leaves = MigrationLoader(None).graph.leaf_nodes()
        manifest = {
            "format": tables.FORMAT,
            "version": version("reservo-review"),
            "made_at": timezone.now().isoformat(timespec="seconds"),
            "migrations": [leaf for leaf in leaves if leaf[0] not in tables.LEFT_OUT],
            "rows": rows,
            "files": files,
        }
        archive.writestr("manifest.json", json.dumps(manifest, indent=1))
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """All tables as of one moment, without holding up writers."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # An atomic block would take the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
