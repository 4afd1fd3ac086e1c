"""From an engine's reply to a checked result."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from review.extraction.answers import Answers, Reply
from review.extraction.checks.annex_parties import foreign_annexes
from review.extraction.checks.codes import compared_with_codes
from review.extraction.checks.document_kind import kind_entries
from review.extraction.checks.evidence import entry_for, unknown
from review.extraction.checks.grounds.assessing import with_grounds
from review.extraction.checks.retries import still_standing
from review.extraction.checks.tables import table_entry
from review.extraction.checks.verdict import judge
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.page.analysis import remembered
from review.extraction.page.kinds.evidence import kind_said
from review.extraction.page.labels import Labelled, Labels
from review.extraction.page.source import Source
from review.extraction.results import Entry, Facts, Place, Result
from review.extraction.text.languages import pattern
from review.extraction.text.printed.ibans import ibans_in

MAX_FACTS = 20
AMOUNT = re.compile(r"[0-9]+\.[0-9]{2}")


def check(answers: Answers, source: Source, doc_type: DocType, earlier: Sequence[Result] = ()) -> Result:
    """`earlier` holds the results of this run's earlier attempts."""
    source = source.assuming(doc_type.date_order)
    labels = Labels.of(source, doc_type)
    entries = {}
    for field in doc_type.answered_fields:
        if field.worked_out or _is_left_out(field, answers, doc_type):
            entries[field.name] = Entry(status="absent")
        elif field.kind is Kind.TABLE:
            rows = [row for row in answers.rows if row.field == field.name]
            entries[field.name] = table_entry(field, answers.about(field.name), rows, labels)
        else:
            entries[field.name] = entry_for(field, answers.about(field.name), labels)
    entries |= dict(_used_twice(doc_type, entries, source))
    entries = with_grounds(entries, labels)
    entries |= kind_entries(source, doc_type, entries)
    entries |= compared_with_codes(source, doc_type, entries)
    standing = [*_unknown_fields(answers, doc_type), *still_standing(earlier, entries, doc_type)]
    standing += foreign_annexes(source, doc_type, entries)
    if any(reading.damaged_xml for reading in source.readings):
        standing.append(Error.of("damaged_xml"))
    if source.unread_pages:
        standing.append(Error.of("unread_pages", pages=", ".join(map(str, source.unread_pages))))
        for name in [name for name, entry in entries.items() if entry.status == "absent"]:
            entries[name] = unknown(*[Error.of("on_unread_page", name)] * doc_type.by_name[name].required)
    result = judge(doc_type, entries, facts_of(source, doc_type), standing)
    if answers.conflict_detected and not any(error.type is ErrorType.CONFLICT for error in result.errors):
        return judge(doc_type, entries, result.facts, [*standing, Error.of("reported")])
    return result


def _is_left_out(field: Field, answers: Answers, doc_type: DocType) -> bool:
    """A reply that was written for the first release's fields does not mention the later ones."""
    is_answered = answers.about(field.name) or any(row.field == field.name for row in answers.rows)
    return not is_answered and not field.required and field.name in roles.added_fields(doc_type.name)


def unusable(reply: Reply) -> Error:
    return Error.of("cut_off") if reply.fault == "cut_off" else Error.of("malformed", detail=reply.detail)


def blank(source: Source, doc_type: DocType) -> Result:
    """Nothing is known yet, so a person starts from an empty form."""
    source = source.assuming(doc_type.date_order)
    return judge(doc_type, {field.name: unknown() for field in doc_type.answered_fields}, facts_of(source, doc_type))


def facts_of(source: Source, doc_type: DocType) -> Facts:
    return _facts(Labels.of(source, doc_type))


@remembered
def _facts(labels: Labels) -> Facts:
    source = labels.source
    percents = (value for number in source.numbers if number.percent for value in number.readings(None))
    rates = dict.fromkeys(str(value / Decimal(100)) for value in percents if 0 < value < 100)
    others = [found for name in (None, roles.PREPAID, roles.RETENTION) for found in labels.by_field[name]]
    earlier = [found for found in others if pattern("earlier_balances").search(source.folded, *found.label)]
    return Facts(
        conventions=source.conventions,
        says_tax_included=bool(pattern("tax_included").search(source.folded)),
        printed_rates=tuple(rates)[:MAX_FACTS],
        other_amounts=_amounts(others),
        earlier_balances=_amounts(earlier),
        kind=kind_said(source).kind,
        accounts=tuple(dict.fromkeys(printed.account for printed in ibans_in(source.text)))[:MAX_FACTS],
        is_credit_note=any(line.line.text == "Credit note" for line in source.lines if line.page.origin == "xml"),
    )


def _amounts(labelled: Sequence[Labelled]) -> tuple[str, ...]:
    printed = (str(found.value.readings[0]).lstrip("-") for found in labelled)
    return tuple(dict.fromkeys(filter(AMOUNT.fullmatch, printed)))[:MAX_FACTS]


def _unknown_fields(answers: Answers, doc_type: DocType) -> Iterator[Error]:
    tables = {field.name for field in doc_type.fields if field.columns}
    names = {answer.field for answer in answers.answers} - doc_type.by_name.keys()
    for name in sorted(names | {row.field for row in answers.rows} - tables):
        yield Error.of("unknown_field", None, name)


def _used_twice(doc_type: DocType, entries: dict[str, Entry], source: Source) -> Iterator[tuple[str, Entry]]:
    """An amount that adjusts a sum cannot also be another of its terms, or some figure from one of its rows."""
    cells = [place for field in doc_type.fields if field.columns for place in entries[field.name].places]
    in_rows = {source.line_at(place.span[0]).index for place in cells}
    claimed: set[tuple[int, int]] = {place.span for place in cells}
    money = [field for field in doc_type.answered_fields if field.kind is Kind.MONEY]
    for field in sorted(money, key=lambda field: field.additive):
        entry = entries[field.name]

        def borrowed(place: Place, is_tax: bool = field.name == "tax_amount") -> bool:
            return place.span in claimed or (
                not (place.label or is_tax) and source.line_at(place.span[0]).index in in_rows
            )

        adjusts = field.additive or field.name == "rounding_amount"
        if adjusts and (twice := next(filter(borrowed, entry.places), None)) and Decimal(twice.value):
            yield field.name, unknown(Error.of("used_twice", field.name, as_text(twice.value)))
        claimed.update(place.span for place in entry.places)
