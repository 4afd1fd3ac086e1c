from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reservo_site.backups.saving import save
from reservo_site.management.base import ReservoCommand
from reservo_site.management.output import written_whole


class Command(ReservoCommand):
    help = "Write the database and the files to one archive. The site may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with written_whole(file, mode=0o600) as output:
            manifest, faults = save(output)
        self.err.print(
            f"Saved {sum(manifest['rows'].values())} rows and {manifest['files']} files to {file}.", soft_wrap=True
        )
        self.warn_of(faults, "These originals are not sound, so the backup cannot bring them back:")
