from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from reservo_site.backups.restoring import RestoreError, restore
from reservo_site.management.base import ReservoCommand


class Command(ReservoCommand):
    help = "Bring back a backup, into SQLite or PostgreSQL. Stop the site and its workers first."
    prepares = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--force", action="store_true", help="replace the data that is there")

    def handle(self, *args: Any, file: Path, force: bool, **options: Any) -> None:
        try:
            manifest, faults = restore(file, replace=force)
        except RestoreError as error:
            raise CommandError(str(error)) from None
        counts = f"{sum(manifest['rows'].values())} rows and {manifest['files']} files"
        self.err.print(f"Restored {counts}, as of {manifest['made_at']}.", soft_wrap=True)
        self.warn_of(faults, "The backup has no sound copy of these originals. Their documents' values are restored:")
