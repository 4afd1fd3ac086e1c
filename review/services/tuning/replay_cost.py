"""What running documents through Claude would cost, worked out without calling it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import mean

from reservo_site.claude import choices, connection
from reservo_site.core.claude import Usage
from review.extraction.doctypes.schema import DocType
from review.extraction.engines.claude.engine import MAX_IMAGES
from review.extraction.engines.claude.prompt import document_text, system_prompt
from review.extraction.page.source import Source
from review.models import Attempt, Document, Run, TypeExample
from review.services.pipeline import files
from review.services.tuning.examples import opened

MEASURED_DOCUMENTS = 25
PAST_RUNS = 200
CHARACTERS_A_TOKEN = 3
TOKENS_AN_IMAGE = 2500
# These stand in until Claude has read documents of the type. Thinking is billed as output.
ASSUMED_TOKENS_A_FIELD = 120
ASSUMED_ATTEMPTS = 1.3


@dataclass(frozen=True)
class Estimate:
    """In US dollars, without savings from the cache. The costs are None where the model has no price."""

    documents: int
    model: str
    tokens: int
    likely: Decimal | None
    at_the_cap: Decimal | None
    from_history: bool


def estimate(
    document_ids: Sequence[int], doc_types: Sequence[DocType], examples: Sequence[TypeExample] = ()
) -> Estimate:
    """For sending each document and example to Claude once with each of the types. A cascade sends only some."""
    model, count = choices.current().model, len(document_ids) + len(examples)
    outputs, attempts = _past_replies(doc_types[0].name, model)
    size = _mean_tokens(document_ids, examples)

    def usage(tries: float) -> Usage:
        sent = received = 0.0
        for doc_type in doc_types:
            reply = mean(outputs) if outputs else ASSUMED_TOKENS_A_FIELD * len(doc_type.fields)
            times = min(tries, doc_type.max_attempts)
            # A retry also sends the last answer.
            sent += times * (size + len(system_prompt(doc_type)) / CHARACTERS_A_TOKEN) + (times - 1) * reply
            received += times * reply
        return Usage(round(sent * count), round(received * count))

    likely, most = usage(attempts), usage(max(doc_type.max_attempts for doc_type in doc_types))
    tokens = likely.input_tokens + likely.output_tokens
    return Estimate(count, model, tokens, connection.cost(model, likely), connection.cost(model, most), bool(outputs))


def _past_replies(type_name: str, model: str) -> tuple[list[int], float]:
    """The output tokens of the model's latest attempts at the type, and how many attempts a run took on average."""
    past = Run.objects.filter(type_version__document_type__name=type_name, model=model, failure_code="")
    runs = list(past.order_by("-pk").values_list("pk", flat=True)[:PAST_RUNS])
    # A cascade's runs also have attempts of the offline engine, which cost nothing.
    paid = list(Attempt.objects.filter(run__in=runs, output_tokens__gt=0).values_list("run", "output_tokens"))
    if not paid:
        return [], ASSUMED_ATTEMPTS
    paid_runs = {run for run, _ in paid}
    return [tokens for _, tokens in paid], len(paid) / len(paid_runs)


def _mean_tokens(document_ids: Sequence[int], examples: Sequence[TypeExample]) -> float:
    """Every example is measured, and an evenly spread sample of the documents."""
    count = len(document_ids) + len(examples)
    if not count:
        return 0
    sample = Document.objects.filter(pk__in=document_ids[:: max(1, count // MEASURED_DOCUMENTS)])
    sizes = [_tokens(files.stored_source(document)) for document in sample]
    of_documents = mean(sizes) * len(document_ids) if sizes else 0
    of_examples = sum(_tokens(opened(example).source) for example in examples)
    return (of_documents + of_examples) / count


def _tokens(source: Source) -> float:
    scans = sum(page.origin in {"ocr", "unread"} for _, page in source.pages())
    return len(document_text(source)) / CHARACTERS_A_TOKEN + min(scans, MAX_IMAGES) * TOKENS_AN_IMAGE
