from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from reservo_site.core.messages import Problem
from reservo_site.management.base import ReservoCommand, printable
from review.models import Company
from review.services.reviewing import sheets
from review.services.suppliers import companies


class Command(ReservoCommand):
    help = "Add or list our own companies."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add a company, or another name for the one with this tax ID")
        add.add_argument("name", metavar="NAME")
        add.add_argument("--tax-id", default="", metavar="ID")
        listing = actions.add_parser("list", help="list the companies")
        listing.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "add":
            self.add(options["name"], options["tax_id"])
        else:
            self.show_all(options["as_json"])

    def add(self, name: str, tax_id: str) -> None:
        try:
            company = companies.add(name, tax_id, None)
        except Problem as problem:
            raise CommandError(str(problem)) from None
        sheets.sweep_marked()
        self.show(company)

    def show_all(self, as_json: bool) -> None:
        found = list(Company.objects.all())
        for company in found:
            if as_json:
                names = {"name": company.names[0], "names": company.names}
                self.write_json({"id": company.pk, **names, "tax_id": company.tax_id or None})
            else:
                self.show(company)
        if not found and not as_json:
            self.out.print("No companies. Add ours with: reservo company add NAME --tax-id ID")

    def show(self, company: Company) -> None:
        self.out.print(printable(f"{'; '.join(company.names)}  {company.tax_id}").rstrip(), soft_wrap=True)
