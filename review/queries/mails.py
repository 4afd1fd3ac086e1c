"""The mails that a document came in."""

from typing import Any

from django.db.models import QuerySet

from reservo_site.compiled import Given, compiled
from review.models import Mail


@compiled
def _mails(given: Given) -> QuerySet[Mail, Any]:
    return Mail.objects.filter(documents=given["document_id"]).values_list("sender", "subject", "body")


def mails_of(document_id: int) -> list[tuple[str, str, str]]:
    """The sender, subject and body of each."""
    return _mails.rows(document_id=document_id)
