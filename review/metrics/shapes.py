"""The report in its public forms: JSON and CSV."""

import csv
import io
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from typing import Any

from reservo_site.core.rates import Rate
from review.extraction.errors import OF_READING
from review.metrics.counting import Spending
from review.metrics.people import Effort, Queue
from review.metrics.questions import holds
from review.metrics.questions.approvals import GroundRecord
from review.metrics.questions.suppliers import SupplierRates
from review.metrics.questions.trend import Trend
from review.metrics.report import Report
from review.metrics.selection import day_of
from review.metrics.tallies import ENDS, STAGES, WHENS, Tally

Json = dict[str, Any]
CSV_COLUMNS = (
    *("period", "scope", "name"),
    *("first_attempt_passed", "first_attempt_runs", "first_attempt_pass_rate"),
    *("post_retry_passed", "post_retry_runs", "post_retry_pass_rate"),
    *("absent", "absent_of", "corrected", "corrected_of"),
)


def to_json(report: Report) -> Json:
    periods = zip(report.periods, report.series, strict=True)
    return _whole_rates(report) | {
        "first_attempt_interval": _interval(report.whole.passed("first")),
        "post_retry_interval": _interval(report.whole.passed("last")),
        "by": report.by,
        "includes_samples": report.has_samples,
        "series": [{"period": period.isoformat()} | _rates(tally) for period, tally in periods],
        "hotspots": [
            {"doc_type": spot.doc_type, "field": spot.field, "cause": spot.cause, "share": spot.share.rounded}
            | {"count": spot.share.count, "total": spot.share.total}
            for spot in report.hotspots
        ],
        "published": [
            {"doc_type": each.doc_type.name, "version": each.number, "date": day_of(each.published_at).isoformat()}
            for each in report.published
        ],
        "funnel": {stage: report.whole.stage(stage).count for stage in STAGES},
        "invented_values_caught": report.whole.invented,
        "wrong_approvals": _rate(report.wrong_approvals),
        "queue": _queue(report.queue),
        "api_failures": _rate(report.usage.failed) | {"by_cause": dict(report.usage.failures.most_common())},
        "usage": [_spending(*names, spent) for names, spent in sorted(report.usage.spending.items())],
        **_answers(report),
    }


def _whole_rates(report: Report) -> Json:
    """Like a period's, with the figures that are given only for the whole."""
    whole = _rates(report.whole)
    for name, rates in report.fields.items():
        failed = {kind.value: report.whole.field_failed_with(name, kind).count for kind in OF_READING}
        whole["by_field"][name] |= {
            "absent": _rate(rates.absent),
            "corrected": _rate(rates.corrected),
            "first_attempt_errors": {kind: count for kind, count in failed.items() if count},
        }
    for kind in OF_READING:
        whole["by_error_type"][kind]["fixed_by_retry"] = _rate(report.whole.fixed_by_retry(kind))
    return whole


def _answers(report: Report) -> Json:
    whole, cost = report.whole, report.cost
    return {
        "trend": {"first_attempt": _trend(report.trends["first"]), "post_retry": _trend(report.trends["last"])},
        "approved_automatically": _rate(whole.approved),
        "ends": {name: whole.end(name).count for name in ENDS},
        "passed_when_run_again": _rate(report.passed_again),
        "retries": _retries(report),
        "by_supplier": [_supplier(rates) for rates in report.suppliers.listed],
        "reopened_approvals": _rate(report.reopened),
        "by_ground": {record.ground: _ground(record) for record in report.grounds},
        "holds": _held(report.holds.whole)
        | {"by_cause": {cause: _held(held) for cause, held in report.holds.by_cause.items()}},
        "review_time": _effort(report.effort),
        "claude": {
            "cost": _dollars(cost.total),
            "documents_read": cost.read,
            "cost_per_document": _dollars(cost.per_document),
            "cost_per_document_read": _dollars(cost.per_read),
            "cost_per_automatic_approval": _dollars(cost.per_approved),
            "unanswered_runs": report.usage.unanswered,
        },
    }


def to_csv(report: Report) -> str:
    """Every name in it is an identifier, so a spreadsheet finds no formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(CSV_COLUMNS)
    periods = [("all", report.whole), *zip(map(str, report.periods), report.series, strict=True)]
    for period, tally in periods:
        for scope, name, first, last in _breakdowns(tally):
            row: list[object] = [period, scope, name]
            row += [first.count, first.total, first.rounded, last.count, last.total, last.rounded]
            if period == "all" and scope == "field":
                absent, corrected = report.fields[name].absent, report.fields[name].corrected
                row += [absent.count, absent.total, corrected.count, corrected.total]
            else:
                row += ["", "", "", ""]
            writer.writerow(row)
    return text.getvalue()


def _breakdowns(tally: Tally) -> Iterator[tuple[str, str, Rate, Rate]]:
    first, last = WHENS
    yield "overall", "", tally.passed(first), tally.passed(last)
    for name in tally.fields:
        yield "field", name, tally.field_passed(first, name), tally.field_passed(last, name)
    for kind in OF_READING:
        yield "error_type", kind.value, tally.passed(first, kind), tally.passed(last, kind)


def _rates(tally: Tally) -> Json:
    found: Json = {"overall": {}, "field": {}, "error_type": {}}
    for scope, name, first, last in _breakdowns(tally):
        found[scope][name] = {
            "first_attempt_pass_rate": first.rounded,
            "post_retry_pass_rate": last.rounded,
            "first_attempt_counts": [first.count, first.total],
            "post_retry_counts": [last.count, last.total],
        }
    return {
        "runs": tally.runs,
        **found["overall"][""],
        "by_field": found["field"],
        "by_error_type": found["error_type"],
    }


def _rate(rate: Rate) -> Json:
    return {"rate": rate.rounded, "count": rate.count, "total": rate.total}


def _interval(rate: Rate) -> list[float] | None:
    return [round(end, 4) for end in rate.interval] if rate.interval else None


def _seconds(span: timedelta | None) -> int | None:
    return None if span is None else round(span.total_seconds())


def _dollars(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:.6f}"


def _trend(trend: Trend | None) -> Json | None:
    if trend is None:
        return None
    return {
        "direction": trend.direction,
        "days": trend.days,
        "before": _rate(trend.before),
        "after": _rate(trend.after),
    }


def _retries(report: Report) -> Json:
    retries = report.retries
    return {
        "count": report.whole.retries,
        "runs": report.whole.retried.count,
        "cost": _dollars(retries.cost),
        "by_step": [retry._asdict() | {"rescued": _rate(rate)} for retry, rate in retries.by_step.items()],
        "by_field": [
            {"field": each.name, "retries": each.behind.count, "fixed": _rate(each.fixed)} for each in retries.by_field
        ],
    }


def _supplier(rates: SupplierRates) -> Json:
    return {
        "supplier": {"id": rates.id, "name": rates.name} if rates.id else None,
        "first_attempt": _rate(rates.first),
        "post_retry": _rate(rates.last),
        "approved_automatically": _rate(rates.approved),
        "worst_field": rates.worst_field or None,
    }


def _ground(record: GroundRecord) -> Json:
    return {
        "values": record.values,
        "wrong_in_spot_checks": _rate(record.wrong),
        "corrected_after_reopening": record.by_reopening.values,
    }


def _held(held: holds.Held) -> Json:
    money = {
        end: {currency: _amount(amount) for currency, amount in stopped.amounts.items()}
        for end, stopped in held.money.items()
    }
    return {"documents": held.documents, **{end: held.ends[end] for end in holds.ENDS}, "money": money}


def _amount(amount: Decimal) -> str:
    """With two decimals, or with the three that some currencies have."""
    return f"{amount:.3f}".removesuffix("0")


def _effort(effort: Effort) -> Json:
    return {
        "documents": effort.documents,
        "median_seconds": _seconds(effort.median),
        "mean_seconds": _seconds(effort.mean),
    }


def _queue(queue: Queue) -> Json:
    return {
        "needs_review": queue.needs_review,
        "needs_input": queue.needs_input,
        "failed": queue.failed,
        "oldest_seconds": _seconds(queue.oldest),
        "median_age_seconds": _seconds(queue.median_age),
        "median_seconds_to_resolve": _seconds(queue.time_to_resolve),
        "resolved": queue.resolved,
    }


def _spending(engine: str, model: str, spent: Spending) -> Json:
    return {
        "engine": engine,
        "model": model,
        "documents": spent.documents,
        "input_tokens": spent.input_tokens,
        "output_tokens": spent.output_tokens,
        "cost": _dollars(spent.known_cost),
        "cost_per_document": _dollars(spent.cost_each),
    }
