"""Whether "absent" is true of a field that is answered by ticking a box."""

from review.extraction.checks.evidence import unknown
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Span
from review.extraction.page.ticks import group_of
from review.extraction.results import Entry


def unless_ticked(field: Field, entry: Entry, labels: Labels) -> Entry:
    """A ticked box contradicts "absent". Ticks that make no answer, such as two, are for a person to read."""
    source = labels.source
    for index, label in enumerate(labels.printed):
        if field.name not in label.meaning.names:
            continue
        group = group_of(Span(label.start, label.end), labels.finder.reach_of(index), field, source)
        if not group or not group.has_ticks:
            continue
        if group.answer:
            return unknown(Error.of("overlooked", field.name, as_text(group.answer.value)))
        return unknown(Error.of("no_answer", field.name))
    return entry
