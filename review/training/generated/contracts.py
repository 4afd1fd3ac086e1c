"""Contracts in running text, whose parties, dates, term and law stand among others that are not theirs."""

import textwrap
from datetime import date, timedelta
from typing import Any

from babel.dates import format_date

from review.training.generated import parties
from review.training.generated.drafts import DAYS, FIRST_DAY
from review.training.generated.wording import Wording

# Each is the name of a list of openings, and says which of its own dates those print.
OPENINGS = {
    "opening_undated": 14,
    "opening_made": 28,
    "opening_effective": 22,
    "opening_made_and_effective": 7,
    "letter_made": 10,
    "amendment_made": 4,
    "amendment_effective": 5,
    "form_effective": 8,
}
# Each is the name of a list of ways to name the parties. The last two leave a party out, or hide one.
PARTY_LISTS = {"two_parties": 76, "three_parties": 10, "list_without_second": 7, "list_hiding_third": 7}
# Each is the name of a list of clauses, with the fields that those state.
LIFETIMES = {
    "lifetime_unsaid": ((), 18),
    "lifetime_term": (("term",), 24),
    "lifetime_end": (("expiration_date",), 14),
    "lifetime_term_end": (("term", "expiration_date"), 7),
    "lifetime_start": (("effective_date",), 7),
    "lifetime_start_term": (("effective_date", "term"), 11),
    "lifetime_start_end": (("effective_date", "expiration_date"), 14),
    "lifetime_start_term_end": (("effective_date", "term", "expiration_date"), 5),
}


class Contract:
    """`fields` has the right values once `text` has run. `fee` and `deposit` stand in for fields that admins add."""

    def __init__(self, words: Wording) -> None:
        self.words, self.chance = words, words.chance
        self.made = FIRST_DAY + timedelta(self.chance.randrange(DAYS))
        self.start = self.made + timedelta(self.chance.choice([0, 0, -20, 6, 15, 40]))
        self.months = self.chance.choice([6, 12, 12, 18, 24, 24, 36, 60])
        self.end = self.start + timedelta(int(self.months * 30.44) - 1)
        self.last_signed = self.made + timedelta(self.chance.choice([0, 0, 0, 2, 9]))
        self.law, _, law_adjective = words.say("law_place").partition(" = ")
        second = parties.freelancer(words) if self.chance.happens(0.3) else parties.business(words)
        self.parties = [parties.business(words), second, parties.business(words)]
        self.fields: dict[str, Any] = dict.fromkeys(("effective_date", "expiration_date", "term", "governing_law"))
        words.known |= {
            "made": self._day(self.made),
            "start": self._day(self.start),
            "end": self._day(self.end),
            "last_signed": self._day(self.last_signed),
            "law": self.law,
            "law_adjective": law_adjective or self.law,
            "other_place": lambda: words.say("law_place").partition(" = ")[0],
            "earlier": lambda: self._day(self.made - timedelta(self.chance.randint(30, 1500))),
            "later": lambda: self._day(self.start + timedelta(self.chance.randint(45, 170))),
            "other_company": lambda: parties.business(words).name,
        }
        for letter, party in zip("abc", self.parties, strict=True):
            description = "described_person" if party.is_person else "described_company"
            address = party.address.replace("\n", ", ")
            words.known[f"{letter}_name"] = party.name
            words.known[letter] = words.say(description, name=party.name, address=address, tax_id=party.tax_id)

    def _day(self, day: date) -> str:
        return format_date(day, self.words.keep("contract_date_format"), self.words.language)

    def text(self) -> str:
        words, chance = self.words, self.chance
        opening = chance.weighted(OPENINGS)
        paragraphs = [self._opening(opening), *words.some("recital", 0, 2), words.say("agreeing")]
        clauses = [self._lifetime(), self._law(), *self._amounts(), *words.some("other_clause", 3, 9)]
        for number, clause in enumerate(chance.shuffled(list(filter(None, clauses))), start=1):
            paragraphs.append(f"{number}. {clause}")
        paragraphs.append(self._closing())
        width = chance.choice([78, 95, 120, 5000])
        lines = "\n\n".join(paragraphs).split("\n")
        return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in lines)

    def _opening(self, kind: str) -> str:
        party_list = "two_parties" if kind.startswith(("letter", "form")) else self.chance.weighted(PARTY_LISTS)
        count = 3 if party_list in {"three_parties", "list_hiding_third"} else 2
        self.fields["parties"] = [party.name for party in self.parties[:count]]
        if "effective" in kind:
            self.fields["effective_date"] = self.start.isoformat()
        elif "made" in kind:
            self.fields["effective_date"] = self.made.isoformat()
        self._state_term()
        if kind.startswith("form"):
            self.fields |= {"expiration_date": self.end.isoformat(), "term": self.term, "governing_law": self.law}
        return self.words.say(kind, parties=self.words.say(party_list))

    def _state_term(self) -> None:
        in_years = self.months % 12 == 0 and self.chance.happens(0.75)
        count, unit = (self.months // 12, "year") if in_years else (self.months, "month")
        if count > 1:
            unit += "s"
        self.term = f"{count} {unit}"
        spelled = dict(option.split(" = ") for option in self.words.options("spelled"))[str(count)]
        self.words.known["term"] = self.words.say(
            "term_format", count=str(count), word=spelled, unit=self.words.say(unit)
        )

    def _lifetime(self) -> str:
        kind = self.chance.weighted({name: weight for name, (_, weight) in LIFETIMES.items()})
        values = {"effective_date": self.start.isoformat(), "expiration_date": self.end.isoformat(), "term": self.term}
        self.fields |= {name: values[name] for name in LIFETIMES[kind][0]}
        sentences = [self.words.say("lifetime_heading"), self.words.say(kind), *self.words.some("after_lifetime", 0, 2)]
        return " ".join(sentences).strip()

    def _law(self) -> str:
        if self.chance.happens(0.18):
            return ""
        self.fields["governing_law"] = self.law
        return f"{self.words.say('law_heading')} {self.words.say('law_clause')}".strip()

    def _amounts(self) -> list[str]:
        clauses = []
        for name in ("fee", "deposit"):
            self.fields[name] = None
            if self.chance.happens(0.6):
                amount = self.chance.randint(2, 19) * 50
                self.fields[name] = f"{amount}.00"
                clauses.append(self.words.say(f"{name}_clause", amount=self.words.say("sum", figure=str(amount))))
        return clauses

    def _closing(self) -> str:
        """A contract that names no other day binds once the last party has signed."""
        is_dated = self.chance.happens(0.3 if self.fields["effective_date"] else 0.7)
        if is_dated and not self.fields["effective_date"]:
            self.fields["effective_date"] = self.last_signed.isoformat()
        blocks = [self.words.say("closing")]
        for index, party in enumerate(self.parties[: len(self.fields["parties"])]):
            blocks.append(self.words.say("own_signature" if party.is_person else "signature", name=party.name))
            if is_dated:
                blocks.append(self.words.say("signing_date", date=self._day(self.last_signed if index else self.made)))
        return "\n".join(blocks)
