import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import IO, Any

from django.apps import apps
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from reservo_site import originals
from reservo_site.backups import damage, tables


def save(output: IO[bytes]) -> tuple[dict[str, Any], list[damage.Fault]]:
    """Write a backup while the site runs. Gives its manifest, and the originals that it cannot bring back."""
    rows = {}
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        with _snapshot():
            for label, model in tables.models_in(apps).items():
                with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as member:
                    rows[label] = tables.dump(model, member)
        # A file is stored before its row is, so every row of the snapshot finds its file.
        states = {digest: _save_file(archive, digest) for digest in originals.digests()}
        leaves = MigrationLoader(None).graph.leaf_nodes()
        manifest = {
            "format": tables.FORMAT,
            "version": version("reservo-review"),
            "made_at": timezone.now().isoformat(timespec="seconds"),
            "migrations": [leaf for leaf in leaves if leaf[0] not in tables.LEFT_OUT],
            "rows": rows,
            "files": list(states.values()).count(None),
        }
        archive.writestr("manifest.json", json.dumps(manifest, indent=1))
    return manifest, damage.faults(states)


def _save_file(archive: zipfile.ZipFile, digest: str) -> str | None:
    """Gives what is wrong with the file, if anything. What is left of a damaged one may still be of use to a person."""
    data, state = damage.examine(digest)
    if state is None:
        archive.writestr(f"files/{digest}", data, zipfile.ZIP_STORED)
    elif state == damage.DAMAGED:
        archive.writestr(f"damaged/{digest}", data, zipfile.ZIP_STORED)
    return state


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
