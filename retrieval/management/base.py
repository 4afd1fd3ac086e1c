from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from reservo_site.core.messages import Problem
from reservo_site.management.base import ReservoCommand, printable


class CollectionCommand(ReservoCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--collection", required=True, metavar="NAME")
        parser.add_argument("--json", action="store_true", dest="as_json", help="one JSON object a line")

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except Problem as problem:
            raise CommandError(str(problem)) from None

    def show_chunk(self, title: str, text: str, *, is_pointer: bool) -> None:
        self.out.print(printable(title + ("  (cross-reference)" if is_pointer else "")), style="bold", soft_wrap=True)
        self.out.print("\n".join(f"    {printable(line)}" for line in text.splitlines()), end="\n\n", soft_wrap=True)
