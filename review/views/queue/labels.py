"""The words that lists use for codes."""

from django.utils.translation import gettext_lazy as _

from review.models import Status

TABS = {"review": _("To review"), "input": _("Waiting for input"), "failed": _("Failed"), "spot": _("Spot checks")}
TYPES = {"invoice": _("Invoice"), "receipt": _("Receipt"), "contract": _("Contract")}
TONES: dict[str, str] = {
    Status.QUEUED: "",
    Status.PROCESSING: "info",
    Status.APPROVED: "ok",
    Status.NEEDS_REVIEW: "warn",
    Status.NEEDS_INPUT: "warn",
    Status.REJECTED: "",
    Status.FAILED: "danger",
}
ERROR_TYPES = {
    "rule": _("Fails a check"),
    "hold": _("On hold"),
    "conflict": _("Conflict"),
    "absent": _("Not found"),
    "missing_input": _("Annex missing"),
    "uncertain": _("Uncertain"),
    "ungrounded": _("No evidence"),
    "format": _("Wrong format"),
    "structure": _("Unusable reply"),
}
AGES = {
    "-1h": _("Less than an hour"),
    "-1d": _("Less than a day"),
    "1d": _("A day or more"),
    "3d": _("3 days or more"),
    "7d": _("A week or more"),
    "30d": _("30 days or more"),
}
EXPORT_STATES = {
    "new": _("In the next batch"),
    "twin": _("In the next batch, and may be a duplicate"),
    "done": _("In a batch"),
    "withdrawn": _("In a batch, but no longer approved"),
}
# The full sentence is on the sheet, which lists do not load.
FAILURES = {
    "no_key": _("No API key"),
    "bad_key": _("API key rejected"),
    "forbidden": _("Not allowed by the Claude account"),
    "spend_limit": _("Claude's spend limit reached"),
    "outage": _("Claude did not answer"),
    "daily_cap": _("Daily spend cap reached"),
    "no_price": _("The model has no price"),
    "refusal": _("Claude refused to answer"),
    "too_long": _("Too long for the model"),
    "bad_request": _("Claude rejected the request"),
    "password": _("Protected by a password"),
    "damaged": _("Damaged file"),
    "empty": _("Empty file"),
    "unsupported": _("Unsupported format"),
    "no_ocr": _("A scan, and OCR is not installed"),
    "too_large": _("File too large"),
    "too_many_pages": _("Too many pages"),
    "too_many_pixels": _("Image too large"),
    "too_much_text": _("Too much text"),
    "unpacks_too_large": _("Too large when unpacked"),
    "too_many_files": _("Too many files inside"),
    "too_deep": _("Nested too deeply"),
    "too_slow": _("Took too long to read"),
    "too_much_memory": _("Needs too much memory"),
    "interrupted": _("Its worker kept stopping"),
    "not_stored": _("The file was not stored"),
    "lost_file": _("The stored file is missing"),
    "internal": _("Internal error"),
}
OTHER_FAILURE = _("Could not be processed")
CLAUDE_ADVICE = {
    "no_key": _("Claude is turned on, but there is no API key. An admin must enter one."),
    "bad_key": _("Claude rejected the API key. An admin must correct it."),
    "forbidden": _("The Claude account does not allow these calls. An admin must check its rules at Anthropic."),
    "spend_limit": _("The Claude account has reached its spend limit. An admin must raise it at Anthropic."),
    "outage": _("Claude did not answer. An outage usually passes within minutes."),
    "daily_cap": _("The daily spend cap was reached. It starts again at midnight, or an admin can raise it."),
    "no_price": _("A daily spend cap is set, but the model has no price. An admin must add it to RESERVO_PRICES."),
}
