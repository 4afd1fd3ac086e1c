from review.extraction.answers import Answer, Answers, Reply, Row
from review.extraction.doctypes import DocType, Field, Shape
from review.extraction.engines.local import prose
from review.extraction.engines.local.rows import rows_of
from review.extraction.feedback import Feedback
from review.extraction.kinds import Kind
from review.extraction.labels import Labels
from review.extraction.source import Source, Span
from review.extraction.support import printed_values
from review.extraction.values import as_text


class LocalEngine:
    name = "local"
    model = "local"

    def read(self, source: Source, doc_type: DocType, feedback: Feedback | None) -> Reply:
        labels = Labels.of(source, doc_type)
        answers: list[Answer] = []
        rows: list[Row] = []
        for field in doc_type.answered_fields:
            found = prose.answers_for(field, source, doc_type, feedback)
            if found is None and field.columns:
                rows += (table := rows_of(field, labels))
                found = [Answer(field=field.name, status="found")] if table else []
            elif found is None:
                found = _labelled(field, labels, feedback)
            answers += found or [Answer(field=field.name, status="absent")]
        return Reply(Answers(answers=tuple(answers), rows=tuple(rows)))


def _labelled(field: Field, labels: Labels, feedback: Feedback | None) -> list[Answer]:
    source = labels.source
    refused = (
        {e.received for e in feedback.errors if e.field == field.name and e.type == "ungrounded"} if feedback else ()
    )
    for found in sorted(labels.by_field[field.name], key=lambda found: -found.rank):
        value = as_text(found.value.readings[0]).lstrip("-" if field.deducted else "")
        if value not in refused:
            return [Answer(field=field.name, status="found", quote=source[found.value.span], value=value)]
    if field.kind is Kind.CURRENCY:
        for sign in printed_values(field, Span(0, len(source.text)), source):
            return [Answer(field=field.name, status="found", quote=source[sign.span], value=str(sign.readings[0]))]
    if field.name == "vendor_name" and field.shape is Shape.NAME and source.lines:
        name = source[source.lines[0].cells[0]]
        return [Answer(field=field.name, status="found", quote=name, value=name)]
    return []
