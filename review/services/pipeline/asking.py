"""Decides, before a cascade pays for Claude, whether the site would hold the document anyway."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from review.extraction.results import Result
from review.models import Document, Status, TypeVersion
from review.services.holds import finding, keeping
from review.services.pipeline import leases
from review.services.suppliers.locking import lock_register

POLL_SECONDS = 0.1
LONGEST_WAIT_SECONDS = 60


@dataclass(frozen=True)
class HoldTest:
    """A cascade's `is_held` for one document."""

    document_id: int
    lease: str
    versions: Sequence[TypeVersion]
    # In a batch the documents before it are read at the same time, and one of them may be its original.
    waits_for_earlier: bool = False

    def __call__(self, type_name: str, result: Result) -> bool:
        """The local values are noted for the holds of others, so that a copy does not get to Claude meanwhile."""
        if self.waits_for_earlier:
            self._await_earlier()
        with transaction.atomic():
            if not (document := leases.held(self.document_id, self.lease).select_for_update().first()):
                return True  # A person has decided meanwhile, and the result will be dropped.
            document.type_version = next(each for each in self.versions if each.doc_type.name == type_name)
            lock_register()
            found = finding.find(document, result)
            if not document.sheet.result:
                keeping.keep(document, found)
        return any(error.key not in document.sheet.waivers for error in found.errors)

    def _await_earlier(self) -> None:
        unknown = Document.objects.filter(pk__lt=self.document_id, status=Status.PROCESSING, particulars=None)
        until = time.monotonic() + LONGEST_WAIT_SECONDS
        while unknown.exists() and time.monotonic() < until:
            time.sleep(POLL_SECONDS)
