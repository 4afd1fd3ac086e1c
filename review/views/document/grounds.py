"""A value's grounds, in a word or two."""

from dataclasses import dataclass

from django.utils.translation import gettext

from reservo_site.core.messages import N_
from review.extraction.grounds import Ground
from review.extraction.results import Result

# The word and its explanation, with the most telling ground first. That one is named, and all are explained.
WORDS = {
    Ground.XML: (N_("E-invoice"), N_("The e-invoice's data says the same.")),
    Ground.QR: (N_("QR code"), N_("The QR code on the page says the same.")),
    Ground.SUM: (N_("Adds up"), N_("It is part of a sum that holds.")),
    Ground.SUPPLIER: (N_("Known supplier"), N_("It agrees with what is known of this supplier.")),
    Ground.CHECKSUM: (N_("Check digits"), N_("Its check digits are valid.")),
    Ground.SECOND_READER: (N_("Read twice"), N_("A second engine read the same.")),
    Ground.PARTY: (N_("Clear role"), N_("The document shows which party is which.")),
    Ground.LABEL: (N_("Labelled"), N_("It is the only value by a label of its own.")),
    Ground.SCORE: (N_("Very likely"), N_("Its place and the words around it make it very likely.")),
}


@dataclass(frozen=True)
class Grounds:
    words: str
    explanation: str
    # Whether nothing confirms the value.
    missing: bool = False


def grounds_of(name: str, result: Result) -> Grounds | None:
    """None where there is nothing to say: no value, a person's value, or a result from before grounds were checked."""
    entry = result.entries[name]
    found = result.grounds.get(name, entry.grounds or ())
    # A table or a list that a person has edited may still hold the engine's values.
    is_a_persons = entry.typed and not isinstance(entry.value, list)
    if entry.value is None or is_a_persons:
        return None
    if entry.worked_out:
        return Grounds(gettext("Worked out"), gettext("It follows from the other values."))
    known = [WORDS[ground] for ground in WORDS if ground in found]
    if known:
        words, explanations = zip(*known, strict=True)
        return Grounds(gettext(words[0]), " ".join(map(gettext, explanations)))
    if entry.grounds is None or entry.typed:
        return None
    return Grounds(gettext("Unconfirmed"), gettext("Nothing confirms it. Compare it with the page."), missing=True)
