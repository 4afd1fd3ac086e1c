"""The checked state of a document's values. It is stored as JSON, so a new attribute needs a default."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from review.extraction.errors import Error, ErrorType
from review.extraction.grounds import Ground
from review.extraction.page.labels.rank import Rank
from review.extraction.text.conventions import Conventions


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Place(_Stored):
    """Where a value is printed. `file` counts the document's files from 0; `boxes` are in the page's units."""

    file: int
    file_name: str
    page: int
    quote: str
    boxes: tuple[tuple[float, float, float, float], ...]
    span: tuple[int, int]
    value: str | bool
    row: int | None = None
    column: str | None = None
    # The field's own label that it stands by, if any, and how much that says.
    label: str = ""
    rank: Rank = Rank.NONE
    # Another field's label that it stands by, where only a sum can show that this is right.
    foreign_label: str = ""
    doubtful: bool = False
    in_xml: bool = False


class Entry(_Stored):
    """One field. `unknown` is neither found nor absent: its errors, or an unread page, say why."""

    status: Literal["found", "absent", "unknown"]
    value: Any = None
    places: tuple[Place, ...] = ()
    # Other values that the page prints under this field's label.
    rivals: tuple[Place, ...] = ()
    errors: tuple[Error, ...] = ()
    typed: bool = False
    # Code filled it from the other values, and fills it anew when they change.
    worked_out: bool = False
    # The grounds that the pages give it. None if they were not assessed, as in results stored by an older release.
    grounds: tuple[Ground, ...] | None = None
    # The likeliest other values, for a reviewer to choose from.
    runners_up: tuple[Place, ...] = ()
    # Other readings of it that are shown as warnings, and do not stop an approval.
    remarks: tuple[Error, ...] = ()


class Facts(_Stored):
    """What the rules need to know about the pages, so that they can run again without them."""

    conventions: Conventions = Conventions()
    says_tax_included: bool = False
    # The customer accounts for the tax, so a rate may be printed beside a tax of zero.
    says_reverse_charge: bool = False
    printed_rates: tuple[str, ...] = ()
    # The bases that a printed tax fits, and the amounts that are called exempt.
    taxed_amounts: tuple[str, ...] = ()
    exempt_amounts: tuple[str, ...] = ()
    # The page prints no cents, or is an e-invoice, whose standard lets a tax be rounded to whole units.
    may_round_to_units: bool = False
    # Amounts under labels that are no field's, such as a prepayment.
    other_amounts: tuple[str, ...] = ()
    # Those of them that are left over from earlier invoices.
    earlier_balances: tuple[str, ...] = ()
    is_credit_note: bool = False
    # For the holds: the kind of document that its title or stamp gives, if any, and every IBAN that it prints.
    kind: str = ""
    accounts: tuple[str, ...] = ()


class RuleOutcome(_Stored):
    name: str
    field: str
    outcome: Literal["passed", "failed", "skipped"]
    # The fields that it used or, if it was skipped, lacked.
    operands: tuple[str, ...] = ()
    warning: bool = False

    @property
    def is_blocking(self) -> bool:
        """Whether the rule failed, and is more than a warning."""
        return self.outcome == "failed" and not self.warning


class Result(_Stored):
    entries: dict[str, Entry]
    facts: Facts = Facts()
    # Errors that are no single entry's own: about the whole reply or document, or kept from an earlier attempt.
    standing: tuple[Error, ...] = ()
    rules: tuple[RuleOutcome, ...] = ()
    errors: tuple[Error, ...] = ()
    warnings: tuple[Error, ...] = ()
    # For each field with a value: its entry's grounds, and those that sums and people add.
    grounds: dict[str, tuple[Ground, ...]] = {}

    @property
    def values(self) -> dict[str, Any]:
        return {name: entry.value for name, entry in self.entries.items()}

    @property
    def absent(self) -> list[str]:
        return [name for name, entry in self.entries.items() if entry.status == "absent"]

    @property
    def conflict_detected(self) -> bool:
        return any(error.type is ErrorType.CONFLICT for error in self.errors)

    def evidence(self) -> dict[str, list[dict[str, Any]]]:
        """Where each field is printed, in the public form: an item for each value, or for each row of a table."""
        evidence = {}
        for name, entry in self.entries.items():
            items = {}
            for place in entry.places:
                key = place.span if place.row is None else place.row
                items[key] = {"file": place.file_name, "page": place.page, "row": place.row, "quote": place.quote}
            if items:
                evidence[name] = list(items.values())
        return evidence

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)
