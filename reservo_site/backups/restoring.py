"""Brings back a backup. If it cannot be loaded whole, the database is left as it was."""

import json
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from reservo_site import home, originals
from reservo_site.backups import damage, tables


class RestoreError(Exception):
    pass


def restore(path: Path, *, replace: bool = False) -> tuple[dict[str, Any], list[damage.Fault]]:
    """Gives the backup's manifest, and the originals that could not be brought back."""
    try:
        with home.lock(settings.RESERVO.home), zipfile.ZipFile(path) as archive:
            manifest = _manifest(archive)
            if not replace and _holds_data():
                raise RestoreError("This installation already holds data. To replace all of it, add --force.")
            digests = _restore_files(archive)
            if connection.vendor == "sqlite":
                _replace_sqlite(archive, manifest)
            else:
                _replace_postgresql(archive, manifest)
            _finish(digests)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise RestoreError(f"{path} is no backup, or is damaged ({error}). Nothing was changed.") from None
    except OSError as error:
        raise RestoreError(f"Cannot restore from {path}: {error.strerror}.") from None
    except (DatabaseError, sqlite3.Error) as error:
        raise RestoreError(f"The database refused the backup ({error}). Nothing was changed.") from None
    return manifest | {"files": len(digests)}, damage.faults(dict.fromkeys(digests))


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    manifest = dict(json.loads(archive.read("manifest.json")))
    known = MigrationLoader(None).graph.nodes
    if manifest["format"] > tables.FORMAT or any(tuple(migration) not in known for migration in manifest["migrations"]):
        raise RestoreError(f"This backup is from a later release ({manifest['version']}). Upgrade first.")
    return manifest


def _holds_data() -> bool:
    """Whether any table has more than the rows that every installation starts with."""
    existing = set(connection.introspection.table_names())
    for model in tables.models_in(apps).values():
        if model._meta.db_table not in existing:
            continue
        rows = model._base_manager.all()
        prepared = settings.PREPARED_ROWS.get(model._meta.label)
        if prepared == {}:  # An empty filter matches every row.
            continue
        if prepared is not None:
            rows = rows.exclude(**prepared)
        if rows.exists():
            return True
    return False


def _restore_files(archive: zipfile.ZipFile) -> set[str]:
    """Gives the digests of the sound files. A file's name is its digest, so adding one harms nothing that is there."""
    restored = set()
    for name in archive.namelist():
        if not re.fullmatch(r"files/[0-9a-f]{64}", name):
            continue
        try:
            data = archive.read(name)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            continue
        if name == f"files/{originals.digest_of(data)}":
            restored.add(originals.write(data))
    return restored


def _finish(restored: set[str]) -> None:
    """The database has been replaced by now, which an error must say."""
    try:
        _remove_leftovers(restored)
        home.run_prepare_steps()
    except (OSError, DatabaseError, KeyError, ValueError) as error:
        raise RestoreError(
            f"The backup was restored, but preparing the site failed ({error}). Remove the cause, and restore it again."
        ) from None


def _remove_leftovers(restored: set[str]) -> None:
    """A needed file stays even if the backup lacks it, since the copy that is here may be sound."""
    needed = restored | {use.digest for use in damage.all_uses()}
    for digest in set(originals.digests()) - needed:
        originals.path_of(digest).unlink()
    shutil.rmtree(settings.RESERVO.home / "cache", ignore_errors=True)


def _replace_sqlite(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    """SQLite cannot change its schema inside an outer transaction, so the new database is built beside the old."""
    live = connection.settings_dict["NAME"]
    with tempfile.TemporaryDirectory(dir=settings.RESERVO.home) as folder:
        connection.close()
        connection.settings_dict["NAME"] = built = Path(folder) / "restored.sqlite3"
        try:
            _build(archive, manifest)
        finally:
            connection.close()
            connection.settings_dict["NAME"] = live
        with closing(sqlite3.connect(built)) as source, closing(sqlite3.connect(live, timeout=30)) as target:
            source.backup(target)


@transaction.atomic
def _replace_postgresql(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    with connection.cursor() as cursor:
        for table in [*connection.introspection.django_table_names(only_existing=True), "django_migrations"]:
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} CASCADE")
    _build(archive, manifest)


def _build(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    state = MigrationExecutor(connection).migrate([(app, name) for app, name in manifest["migrations"]])
    models = tables.models_in(state.apps)
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Tables refer to each other in circles, and migrations leave new constraints immediate.
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for label, expected in manifest["rows"].items():
            with archive.open(f"tables/{label}.jsonl") as lines:
                count = tables.load(models[label], lines)
            if count != expected:
                raise ValueError(f"{label} has {count} of its {expected} rows")
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            # The later migrations share one transaction, and no table can be altered while checks on it are pending.
            cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    call_command("migrate", verbosity=0, interactive=False)
