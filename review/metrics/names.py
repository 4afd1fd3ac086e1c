"""What people call the things that are counted."""

from django.utils.translation import gettext_lazy as _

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
