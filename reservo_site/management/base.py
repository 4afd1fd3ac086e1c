import json
from argparse import ArgumentTypeError
from datetime import date
from typing import IO, Any, cast

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError
from rich.console import Console

from reservo_site import home
from reservo_site.backups import damage


class ReservoCommand(BaseCommand):
    """A command that prepares the data folder and database by itself."""

    prepares = True
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.prepares:
                home.prepare()
            return super().execute(*args, **options)
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error

    @property
    def out(self) -> Console:
        """Results for people. Markup is off, so that a document's text stays text."""
        return Console(file=cast(IO[str], self.stdout._out), markup=False, highlight=False, emoji=False)

    @property
    def err(self) -> Console:
        """Progress and messages."""
        return Console(file=cast(IO[str], self.stderr._out), markup=False, highlight=False, emoji=False)

    def warn_of(self, faults: list[damage.Fault], heading: str) -> None:
        if faults:
            for line in (heading, *map(str, faults), damage.HOW_TO_REPAIR):
                self.err.print(printable(line), soft_wrap=True)

    def write_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value))
        self.stdout.flush()


def printable(text: str) -> str:
    """A file may hold escape codes, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def day(text: str) -> date:
    """The type of a date argument."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is no date; write it as 2026-03-04") from None
