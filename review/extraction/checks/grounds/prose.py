"""Grounds and doubts for the fields that a document states in running text, such as a contract's parties and dates.

A contract prints many names and dates, and no sum confirms any of them. So even an optional value needs a ground here,
and "absent" is doubted where the text may state a value.
"""

from review.extraction.candidates.by_label import leading_cue
from review.extraction.candidates.contracts import law, parties, readers
from review.extraction.candidates.contracts.sentences import Text
from review.extraction.candidates.ranking import Ranking
from review.extraction.checks.evidence import unknown
from review.extraction.checks.grounds.signs import features_of
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.grounds import Ground
from review.extraction.page.labels.index import Labels
from review.extraction.results import Entry

# The probability that is enough where the text's structure also speaks for a value: a flawless preamble, or a label.
WITH_STRUCTURE = 0.8


def ranking_in_prose(field: Field, labels: Labels) -> Ranking | None:
    """None for a field that is judged by its labels alone."""
    reader = readers.reader_for(field)
    if not reader or leading_cue(field, labels):
        return None
    ranking = readers.stated_values(labels, field.name, reader)
    labelled = labels.by_field[field.name]
    if not labelled or readers.may_be_stated(ranking):
        return ranking
    is_set_apart = any(readers.is_set_apart(found, labels.source) for found in labelled)
    is_a_form = is_set_apart or not Text.of(labels.source).is_running
    return None if is_a_form else ranking


def assessed(field: Field, entry: Entry, ranking: Ranking, labels: Labels, earned: tuple[Ground, ...]) -> Entry:
    """`earned` are the grounds that do not come from the text."""
    if entry.status == "absent":
        return _unless_stated(field, entry, ranking, labels)
    if entry.status != "found":
        return entry
    value = "\n".join(entry.value) if field.takes_many else as_text(entry.value)
    grounds = (*earned, *_grounds(value, ranking))
    errors = entry.errors
    is_doubted = any(error.type is ErrorType.UNCERTAIN for error in errors)
    if not grounds and not field.required and not is_doubted:
        errors += (Error.of("no_ground", field.name, as_text(entry.value)),)
    return entry.model_copy(update={"grounds": grounds, "errors": errors})


def _grounds(value: str, ranking: Ranking) -> list[Ground]:
    probability = ranking.probability_of(value)
    features = features_of(ranking.spellings_of(value))
    grounds = []
    if probability >= WITH_STRUCTURE and parties.FLAWLESS in features:
        grounds.append(Ground.PARTY)
    if probability >= WITH_STRUCTURE and "as_in_a_form" in features:
        grounds.append(Ground.LABEL)
    if probability >= ranking.scorer.threshold:
        grounds.append(Ground.SCORE)
    return grounds


def _unless_stated(field: Field, entry: Entry, ranking: Ranking, labels: Labels) -> Entry:
    if field.required:  # Its absence sends the document to a person anyway.
        return entry
    if readers.may_be_stated(ranking, readers.MAY_BE_OVERLOOKED):
        printed = ranking.ranked[0].candidate.value.replace("\n", ", ")
        return unknown(Error.of("overlooked", field.name, printed))
    if ranking.weights == readers.LAW.weights and law.has_clause(Text.of(labels.source)):
        return unknown(Error.of("no_answer", field.name))
    return entry
