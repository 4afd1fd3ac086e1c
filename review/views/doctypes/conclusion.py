"""What a replay comes to, in sentences."""

from dataclasses import dataclass

from django.utils.translation import gettext, ngettext

from reservo_site.core.messages import N_
from review.extraction.engines.registry import kind_of
from review.models import Replay, ReplayStatus
from review.queries.replay_report import Report
from review.views.doctypes.words import ENGINES

# For each conclusion, the notice's tone and its first sentence.
HEADLINES = {
    "helps": ("ok", N_("The draft helps.")),
    "promising": ("warn", N_("More documents pass, but no reviewer has confirmed their new values. Check them.")),
    "hurts": ("danger", N_("The draft does harm.")),
    "mixed": ("warn", N_("The draft helps, but it also breaks documents.")),
    "unconfirmed": ("warn", N_("The draft changes values that nobody has confirmed.")),
    "same": ("", N_("The draft makes no difference.")),
}
# The same, where two engines are compared.
OF_ENGINES = {
    "helps": N_("“%(second)s” does better than “%(first)s”."),
    "promising": N_("More documents pass with “%(second)s”, but no reviewer has confirmed its values. Check them."),
    "hurts": N_("“%(second)s” does worse than “%(first)s”."),
    "mixed": N_("“%(second)s” does better than “%(first)s” on most documents, but worse on some."),
    "unconfirmed": N_("The engines differ in values that nobody has confirmed."),
    "same": N_("The engines do equally well."),
}
MAY_BE_CHANCE = N_(
    "Claude's answers vary, and a difference this small can be chance. Replay more documents to be sure."
)


@dataclass(frozen=True)
class Conclusion:
    tone: str
    headline: str
    details: list[str]


def conclusion_of(report: Report) -> Conclusion:
    if not report.summary.comparisons:
        return Conclusion("warn", gettext("No document was replayed."), _gaps(report))
    tone, headline = HEADLINES[report.summary.conclusion]
    headline = gettext(headline)
    if report.replay.other_engine:
        first, second = sides_of(report.replay)
        headline = gettext(OF_ENGINES[report.summary.conclusion]) % {"first": first, "second": second}
    return Conclusion(tone, headline, _findings(report) + _gaps(report))


def sides_of(replay: Replay) -> tuple[str, str]:
    """What its two sides are called."""
    if replay.other_engine:
        return str(ENGINES[replay.engine]), str(ENGINES[replay.other_engine])
    return gettext("Live"), gettext("Draft")


def _findings(report: Report) -> list[str]:
    summary = report.summary
    counts = {name: summary.verdicts[name] for name in ("fixed", "broken", "changed")}
    compared = gettext(
        "Documents compared: %(total)s. Fixed: %(fixed)s. Broken: %(broken)s. Otherwise changed: %(changed)s."
    )
    sentences = [compared % {"total": len(summary.comparisons), **counts}]
    if summary.fixed_unconfirmed and summary.conclusion != "promising":
        unconfirmed = ngettext(
            "Of the fixes, %(count)s rests on unconfirmed values.",
            "Of the fixes, %(count)s rest on unconfirmed values.",
            summary.fixed_unconfirmed,
        )
        sentences.append(unconfirmed % {"count": summary.fixed_unconfirmed})
    if any(kind_of(engine).is_remote for _, engine in report.replay.sides) and summary.may_be_chance:
        sentences.append(gettext(MAY_BE_CHANCE))
    return sentences


def _gaps(report: Report) -> list[str]:
    """What the replay did not get to."""
    sentences = []
    if report.replay.status != ReplayStatus.DONE:
        stopped = gettext("The replay stopped after %(count)s of %(total)s.")
        sentences.append(stopped % {"count": report.progress.count, "total": report.progress.total})
    if failed := len(report.by_verdict["failed"]):
        template = ngettext(
            "%(count)s document could not be replayed.", "%(count)s documents could not be replayed.", failed
        )
        sentences.append(template % {"count": failed})
    return sentences
