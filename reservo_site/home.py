"""The data folder: its secret key and its database."""

import pkgutil
import secrets
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.utils.module_loading import import_string
from filelock import FileLock, Timeout

# A command that waits longer than this for another says so.
PATIENCE_SECONDS = 10


def lock(home: Path) -> FileLock:
    return FileLock(home / "prepare.lock")


def secret_key(home: Path) -> str:
    """The installation's key, created with the folder on first use."""
    path = home / "secret_key"
    try:
        if not path.exists():
            _create_key(path)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use the data folder {home} (RESERVO_HOME): {error.strerror}") from None


def _create_key(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with lock(path.parent):
        if path.exists():  # Another process was quicker.
            return
        draft = path.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        draft.replace(path)


def prepare() -> None:
    """Bring the database up to date. Several commands may start at once."""
    with _prepare_lock():
        applied = _applied_migrations()
        if not _shipped_migrations() <= applied:
            if applied:
                say("Upgrading the database. On a large site this takes some minutes.")
            call_command("migrate", verbosity=0, interactive=False)
        run_prepare_steps()


def _prepare_lock() -> AbstractContextManager[object]:
    preparing = lock(settings.RESERVO.home)
    try:
        return preparing.acquire(timeout=PATIENCE_SECONDS)
    except Timeout:
        say("Waiting for another reservo process, which is preparing the database.")
        return preparing.acquire()


def say(progress: str) -> None:
    """On standard error, since a command's own output may be JSON."""
    sys.stderr.write(f"{progress}\n")


def _shipped_migrations() -> set[tuple[str, str]]:
    """By their files' names, since loading them all would slow down every command."""
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }


def _applied_migrations() -> set[tuple[str, str]]:
    if "django_migrations" not in connection.introspection.table_names():
        return set()
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())


def run_prepare_steps() -> None:
    for step in settings.PREPARE_STEPS:
        import_string(step)()
