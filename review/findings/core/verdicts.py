"""What developers' decisions say about a pattern, and when they say too little."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from reservo_site.core.messages import N_, Message
from reservo_site.core.rates import Rate

Verdict = Literal["noise", "valued", "divided", "too_few"]

MIN_DECISIONS = 5
# With this many decisions and still no clear majority, the lack of one is the result.
DIVIDED_FROM = 30

SENTENCES: dict[Verdict, str] = {
    "noise": N_("Noise in %(context)s: %(dismissed)s of %(decided)s decided findings were dismissed."),
    "valued": N_("Accepted in %(context)s: %(accepted)s of %(decided)s decided findings."),
    "divided": N_("Developers disagree in %(context)s: %(dismissed)s dismissed, %(accepted)s accepted."),
    "too_few": N_("Too few decisions to tell in %(context)s: %(dismissed)s dismissed, %(accepted)s accepted."),
}
LABELS: dict[Verdict, str] = {
    "noise": N_("Noise"),
    "valued": N_("Mostly accepted"),
    "divided": N_("Developers disagree"),
    "too_few": N_("Too few decisions to tell"),
}
TONES: dict[Verdict, str] = {"noise": "warn", "valued": "ok", "divided": "info", "too_few": ""}


@dataclass(frozen=True, slots=True)
class Tally:
    dismissed: int = 0
    accepted: int = 0
    open: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.dismissed + other.dismissed, self.accepted + other.accepted, self.open + other.open)

    @property
    def decided(self) -> int:
        return self.dismissed + self.accepted

    @property
    def findings(self) -> int:
        return self.decided + self.open

    @property
    def dismissal_rate(self) -> Rate:
        """An open finding is undecided, so it counts on neither side."""
        return Rate(self.dismissed, self.decided)

    @property
    def verdict(self) -> Verdict:
        interval = self.dismissal_rate.interval
        if interval is None or self.decided < MIN_DECISIONS:
            return "too_few"
        low, high = interval
        if low > 0.5:
            return "noise"
        if high < 0.5:
            return "valued"
        return "divided" if self.decided >= DIVIDED_FROM else "too_few"

    @property
    def label(self) -> Message:
        return Message(LABELS[self.verdict])

    @property
    def tone(self) -> str:
        """The colour of the label's badge."""
        return TONES[self.verdict]


def contexts_judged(contexts: Mapping[str, Tally], verdict: Verdict) -> list[str]:
    names = [name for name, tally in contexts.items() if tally.verdict == verdict]
    return sorted(names, key=lambda name: -contexts[name].dismissed)


def in_words(contexts: Mapping[str, Tally]) -> Iterator[Message]:
    for verdict, sentence in SENTENCES.items():
        for name in contexts_judged(contexts, verdict):
            if (tally := contexts[name]).findings:
                counts = {"dismissed": tally.dismissed, "accepted": tally.accepted, "decided": tally.decided}
                yield Message(sentence, {"context": name, **counts})
    if waiting := sum(tally.open for tally in contexts.values()):
        yield Message(N_("Still open, so counted on neither side: %(count)s."), {"count": waiting})


def change(before: Tally, after: Tally) -> Literal["fell", "rose", "unclear"]:
    """Whether the dismissal rate has moved so far that the two 95% intervals no longer overlap."""
    first, second = before.dismissal_rate.interval, after.dismissal_rate.interval
    if not first or not second or min(before.decided, after.decided) < MIN_DECISIONS:
        return "unclear"
    (low_before, high_before), (low_after, high_after) = first, second
    if high_after < low_before:
        return "fell"
    if low_after > high_before:
        return "rose"
    return "unclear"
