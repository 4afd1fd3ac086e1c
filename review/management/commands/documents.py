from argparse import ArgumentParser
from typing import Any

from reservo_site.management.base import ReservoCommand
from review.management.summaries import summary_of
from review.models import Document, Status
from review.queries import full_text
from review.queries.records import records
from review.services.pipeline import indexing


class Command(ReservoCommand):
    help = "List the stored documents, oldest first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--status", choices=Status.values)
        parser.add_argument("--search", default="", metavar="WORDS", help="in their text and values")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *args: Any, status: str | None, search: str, as_json: bool, **options: Any) -> None:
        documents = Document.objects.filter(status=status) if status else Document.objects.all()
        if search := search.strip():
            indexing.catch_up()
            documents = documents.filter(full_text.matching(search))
        out = self.out
        for record in records(documents.order_by("pk")):
            if as_json:
                self.write_json(record)
            else:
                out.print(summary_of(record), soft_wrap=True)
        if not as_json and not documents.exists():
            out.print("No document matches." if search else "No documents. Add some with: reservo extract PATH")
