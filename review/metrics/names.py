"""What people call the things that are counted."""

from collections.abc import Iterable

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from review.extraction.doctypes.schema import DocType

ERROR_TYPES = {
    "format": _("Format"),
    "structure": _("Structure"),
    "rule": _("Rule"),
    "ungrounded": _("Ungrounded"),
    "absent": _("Absent"),
    "missing_input": _("Missing input"),
    "conflict": _("Conflict"),
    "uncertain": _("Uncertain"),
}
STAGES = {
    "at_once": _("Passed at once"),
    "rescued": _("Rescued by a retry"),
    "review": _("Sent to review"),
    "input": _("Waiting for input"),
}
WHENS = {"first": _("First attempt"), "last": _("After retries")}
PERIODS = {"day": _("Day"), "week": _("Week"), "month": _("Month")}
FAILURES = {
    "outage": _("No answer after several tries"),
    "bad_key": _("API key rejected"),
    "spend_limit": _("Spend limit reached"),
    "refusal": _("Refused to answer"),
    "too_long": _("Too long for the model"),
    "bad_request": _("Request rejected"),
}
ENDS = {
    "approved_at_once": _("Approved at once"),
    "approved_after_retry": _("Approved after a retry"),
    "held": _("Passed, but held"),
    "review": STAGES["review"],
    "input": STAGES["input"],
}
ERROR_MEANINGS = {
    "format": _("A value in the wrong form"),
    "structure": _("A broken or incomplete reply"),
    "rule": _("A sum or a rule fails"),
    "ungrounded": _("The page does not say it"),
    "absent": _("A required value is missing"),
    "missing_input": _("An annex is missing"),
    "conflict": _("The document contradicts itself"),
    "uncertain": _("Nothing confirms it"),
}
ENGINES = {"local": _("Offline engine"), "claude": "Claude"}
STEPS = {
    "feedback": _("Told its errors"),
    "read_image": _("Read the page image"),
    "read_pictures": _("Read the letterhead and footer pictures"),
    "reread_region": _("Read doubtful parts again"),
    "second_reader": _("Read by a second engine"),
}
GROUNDS = {
    "sum": _("A sum that holds"),
    "xml": _("The e-invoice says the same"),
    "qr": _("A QR code says the same"),
    "checksum": _("Right check digits"),
    "party": _("The parties are told apart"),
    "supplier": _("Known of this supplier"),
    "label": _("Alone by its own label"),
    "score": _("A high score"),
    "second_reader": _("A second engine agrees"),
    "person": _("A person"),
    "none": _("No ground (optional fields)"),
    "absent": _("Given as absent"),
}
HOLDS = {
    "not_payable": _("Not a document to pay"),
    "duplicate": _("Duplicate"),
    "account_changed": _("Changed bank account"),
    "other_customer": _("Addressed to someone else"),
    "bad_check_digits": _("Wrong check digits"),
    "new_supplier": _("New supplier"),
    "over_limit": _("Over the limit"),
    "review_all": _("Every document of its type is reviewed"),
}
HOLD_ENDS = {
    "waiting": _("Still held"),
    "rejected": _("Rejected"),
    "waived": _("Approved with a reason"),
    "cleared": _("Cause went away"),
}


def field_titles(types: Iterable[DocType]) -> dict[str, str]:
    """By name, in the reader's language. Of several versions, the last one's."""
    headings = {field.name: field.heading for doc_type in types for field in doc_type.fields}
    return {name: gettext(heading) for name, heading in headings.items()}
