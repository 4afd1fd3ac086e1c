"""Answers a field that holds one value with its best candidates. Whether to trust one is for the checks to say."""

from review.extraction.candidates.parties.addresses import vendor_address
from review.extraction.candidates.parties.names import fullest_spelling
from review.extraction.candidates.readers import has_reader, ranking_of
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.engines.local import by_label
from review.extraction.engines.local.finds import Find
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, Span
from review.extraction.scoring.scorer import Candidate

# The least probability at which a value is given. A reviewer would rather check a required one than search for it.
FOR_REQUIRED, FOR_OPTIONAL = 0.05, 0.5
# From this probability on, a printed value can contradict an e-invoice's XML.
CONTRADICTS_XML = 0.5


def finds_for(field: Field, labels: Labels, *, against_xml: bool = False) -> list[Find]:
    """Likeliest first. The later ones serve a retry."""
    ranking = ranking_of(field, labels)
    least = 0.0
    if has_reader(field):
        least = FOR_REQUIRED if field.required else FOR_OPTIONAL
    if against_xml and field.required:
        least = CONTRADICTS_XML
    likely = [candidate for candidate, probability in ranking.ranked if probability >= least or _is_clear(candidate)]
    if field.kind is Kind.DATE and not field.required:
        likely = [candidate for candidate in likely if not _is_another_date(candidate)]
    if field.name in {roles.VENDOR_NAME, roles.CUSTOMER_NAME}:
        likely = [fullest_spelling(ranking, candidate) for candidate in likely]
    finds = [_find(candidate, labels.source) for candidate in likely]
    if (field.name, field.kind) == (roles.VENDOR_ADDRESS, Kind.TEXT) and (lines := vendor_address(labels)):
        text = " ".join(labels.source[line] for line in lines)
        finds.append(Find(" ".join(text.split()).strip(" ,"), text))
    return finds or list(by_label.unpunctuated(field, labels))


def _is_clear(candidate: Candidate) -> bool:
    """An admin, a lesson or the supplier's record may show a value where the scorer would not expect it."""
    has_own_label = "label:strong_tight" in candidate.features and "other_tight_label" not in candidate.features
    return has_own_label or "known_of_supplier" in candidate.features


def _is_another_date(candidate: Candidate) -> bool:
    """Only a clear label of something else stands by it, such as that of the day on which a debit is taken."""
    return "other_tight_label" in candidate.features and "has_label" not in candidate.features


def _find(candidate: Candidate, source: Source) -> Find:
    first, last = candidate.spans[0], candidate.spans[-1]
    if len(candidate.spans) == 1:
        return Find.at(source, first, candidate.value, candidate.label)
    if "with_series" in candidate.features:
        return Find.at(source, last, candidate.value)
    if source.line_at(first.start) is source.line_at(last.start):
        return Find.at(source, Span(first.start, last.end), candidate.value)
    # The checks follow a wrapped quote from the end of one cell to the start of the next.
    pieces = [source.cell_at(span.start) for span in candidate.spans]
    pieces[0], pieces[-1] = Span(first.start, pieces[0].end), Span(pieces[-1].start, last.end)
    is_in_cells = all(span.end <= source.cell_at(span.start).end for span in candidate.spans)
    return Find(candidate.value, " ".join(source[span] for span in (pieces if is_in_cells else candidate.spans)))
