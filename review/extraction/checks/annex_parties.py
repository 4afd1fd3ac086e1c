"""Many contracts have an "Annex II", so one that is attached may belong to another."""

import re
from collections.abc import Iterator, Mapping

from review.extraction.doctypes.schema import DocType, Shape
from review.extraction.errors import Error
from review.extraction.page.source import Source
from review.extraction.results import Entry
from review.extraction.text.business_names import legal_forms_in, name_key
from review.extraction.text.folding import bare

CHARACTERS_SEARCHED = 20_000
LONGEST_NAME = 80
MAX_NAMED = 3
# Capitalised words, perhaps joined by "de" or "&", up to the legal form.
NAME_BEFORE_FORM = re.compile(r"[A-ZÀ-Þ][\w'’-]*(?: (?:(?:de|del|la|of|van|von|&) )*[A-ZÀ-Þ][\w'’-]*){0,4},? ?$")


def foreign_annexes(source: Source, doc_type: DocType, entries: Mapping[str, Entry]) -> Iterator[Error]:
    """An annex is doubtful if it names a business that the document does not, and leaves out one of its parties."""
    document, *annexes = source.readings
    if not annexes:
        return
    parties = _parties(doc_type, entries)
    for annex in annexes:
        text = annex.text[:CHARACTERS_SEARCHED]
        printed = bare(text)
        if all(name_key(party) in printed for party in parties):
            continue
        own_text = bare(document.text)
        strangers = [name for name, key in _businesses(text).items() if key not in own_text]
        if strangers:
            yield Error.of("annex_parties", annex=annex.name, names="; ".join(strangers[:MAX_NAMED]))


def _parties(doc_type: DocType, entries: Mapping[str, Entry]) -> list[str]:
    """The parties' names as the document itself prints them."""
    names = []
    for field in doc_type.answered_fields:
        if field.shape is Shape.NAME:
            names += [str(place.value) for place in entries[field.name].places if place.file == 0]
    return names


def _businesses(text: str) -> dict[str, str]:
    """Each name with a legal form, and the key of its last two words, since the first may only start the sentence."""
    found = {}
    for start, end in legal_forms_in(text):
        if name := NAME_BEFORE_FORM.search(text, max(0, start - LONGEST_NAME), start):
            found[text[name.start() : end]] = bare("".join(name[0].split()[-2:]))
    return found
