"""From an engine's reply to a checked result."""

from collections.abc import Iterator, Mapping, Sequence

from review.extraction.answers import Answers, Reply
from review.extraction.by_role import into_roles, out_of_roles
from review.extraction.checks.amounts.assessing import with_amounts_assessed, without_double_use
from review.extraction.checks.amounts.facts import with_amount_facts
from review.extraction.checks.annex_parties import foreign_annexes
from review.extraction.checks.codes import compared_with_codes
from review.extraction.checks.document_kind import kind_entries
from review.extraction.checks.evidence import unknown
from review.extraction.checks.fields import entry_for
from review.extraction.checks.grounds.assessing import with_grounds
from review.extraction.checks.retries import still_standing
from review.extraction.checks.tables import table_entry
from review.extraction.checks.verdict import judge
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.errors import Error
from review.extraction.page.analysis import remembered
from review.extraction.page.kinds.evidence import kind_said
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source
from review.extraction.results import Entry, Facts, Result
from review.extraction.text.printed.ibans import ibans_in

MAX_FACTS = 20


def check(answers: Answers, source: Source, doc_type: DocType, earlier: Sequence[Result] = ()) -> Result:
    """`earlier` holds the results of this run's earlier attempts."""
    if doc_type.roles_by_name:
        inward = into_roles(doc_type)
        result = check(inward.answers(answers), source, doc_type.in_roles, [inward.result(it) for it in earlier])
        return out_of_roles(doc_type).result(result)
    source = source.assuming(doc_type.date_order)
    labels = Labels.of(source, doc_type)
    facts = _facts(labels)

    entries = {field.name: _entry(field, answers, labels) for field in doc_type.answered_fields}
    entries = without_double_use(doc_type, entries, source)
    entries = with_grounds(entries, labels)
    entries |= kind_entries(source, doc_type, entries)
    entries = with_amounts_assessed(entries, labels, facts)
    entries |= compared_with_codes(source, doc_type, entries)

    standing = [
        *_unknown_fields(answers, doc_type),
        *still_standing(earlier, entries, doc_type),
        *foreign_annexes(source, doc_type, entries),
        *_unread_parts(source),
    ]
    if source.unread_pages:
        entries |= _perhaps_on_unread_pages(entries, doc_type)
    result = judge(doc_type, entries, facts, standing)
    if answers.conflict_detected and not result.conflict_detected:
        return judge(doc_type, entries, facts, [*standing, Error.of("reported")])
    return result


def _entry(field: Field, answers: Answers, labels: Labels) -> Entry:
    if field.worked_out:
        return Entry(status="absent")
    about = answers.about(field.name)
    if not about and _is_left_out(field, answers, labels.doc_type):
        return Entry(status="absent")
    if field.kind is Kind.TABLE:
        rows = [row for row in answers.rows if row.field == field.name]
        return table_entry(field, about, rows, labels)
    return entry_for(field, about, labels)


def _is_left_out(field: Field, answers: Answers, doc_type: DocType) -> bool:
    """A reply that was written for the first release's fields does not mention the later ones."""
    if field.required or field.name not in roles.added_fields(doc_type.name):
        return False
    return not any(row.field == field.name for row in answers.rows)


def _unread_parts(source: Source) -> Iterator[Error]:
    if any(reading.damaged_xml for reading in source.readings):
        yield Error.of("damaged_xml")
    if source.unread_pages:
        yield Error.of("unread_pages", pages=", ".join(map(str, source.unread_pages)))


def _perhaps_on_unread_pages(entries: Mapping[str, Entry], doc_type: DocType) -> dict[str, Entry]:
    """The absent fields as unknown ones, since a page that was not read may have them."""
    changed = {}
    for name, entry in entries.items():
        if entry.status == "absent":
            is_required = doc_type.by_name[name].required
            changed[name] = unknown(Error.of("on_unread_page", name)) if is_required else unknown()
    return changed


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
    facts = Facts(
        conventions=source.conventions,
        kind=kind_said(source).kind,
        accounts=tuple(dict.fromkeys(printed.account for printed in ibans_in(source.text)))[:MAX_FACTS],
        is_credit_note=source.has_xml and "Credit note" in _lines_of_xml(source),
    )
    return with_amount_facts(facts, labels)


def _lines_of_xml(source: Source) -> list[str]:
    return [line.line.text for line in source.lines if line.page.origin == "xml"]


def _unknown_fields(answers: Answers, doc_type: DocType) -> Iterator[Error]:
    tables = {field.name for field in doc_type.fields if field.columns}
    unknown_fields = {answer.field for answer in answers.answers} - doc_type.by_name.keys()
    unknown_tables = {row.field for row in answers.rows} - tables
    for name in sorted(unknown_fields | unknown_tables):
        yield Error.of("unknown_field", None, name)
