from argparse import ArgumentParser
from typing import Any

from rich.progress import track

from reservo_site import originals
from reservo_site.backups import damage
from reservo_site.management.base import ReservoCommand, printable


class Command(ReservoCommand):
    help = "Check every stored original against its hash, and name those that are damaged or missing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", dest="as_json", help="a line for each bad file")

    def handle(self, *args: Any, as_json: bool, **options: Any) -> None:
        console = self.err
        digests = list(originals.digests())
        shown = track(digests, "Checking", console=console, transient=True, disable=not console.is_terminal)
        faults = damage.faults({digest: damage.examine(digest)[1] for digest in shown})
        for fault in faults:
            if as_json:
                documents = [{"id": use.document, "file": use.name} for use in fault.uses]
                self.write_json({"sha256": fault.digest, "state": fault.state, "documents": documents})
            else:
                self.out.print(printable(str(fault)), soft_wrap=True)
        sound = set(digests) - {fault.digest for fault in faults}
        console.print(f"Sound files: {len(sound)}. Damaged or missing: {len(faults)}.")
        if faults:
            console.print(damage.HOW_TO_REPAIR, soft_wrap=True)
            raise SystemExit(1)
