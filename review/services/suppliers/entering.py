"""Checks the names, tax IDs, accounts and codes that people type or import."""

from reservo_site.core.messages import N_, Problem
from reservo_site.core.storable import storable
from review.extraction.text.check_digits import tax_id_fails
from review.extraction.text.folding import bare
from review.extraction.text.printed.ibans import compact, is_iban
from review.models.suppliers import NAME_LENGTH

CODE_LENGTH = 60
SHORTEST_TAX_ID = 5


def checked_name(text: str) -> str:
    name = _tidied(text, NAME_LENGTH)
    if not bare(name):
        raise Problem("no_name", N_("Give a name."))
    return name


def checked_tax_id(text: str, *, accepted: bool = False) -> str:
    """It may be empty. `accepted` lets one with wrong check digits stay, where a waiver has let it in."""
    tax_id = _tidied(text, NAME_LENGTH)
    if tax_id and (len(bare(tax_id)) < SHORTEST_TAX_ID or not any(char.isdigit() for char in tax_id)):
        raise Problem("tax_id", N_("“%(value)s” is no tax ID."), value=tax_id)
    if not accepted and tax_id_fails(tax_id, may_be_spanish=False):
        raise Problem("check_digits", N_("The tax ID %(value)s has wrong check digits."), value=tax_id)
    return tax_id


def checked_account(text: str) -> str:
    account = compact(_tidied(text, NAME_LENGTH)).removeprefix("IBAN")
    if not is_iban(account):
        raise Problem(
            "iban", N_("“%(value)s” is no IBAN, or has wrong check digits."), value=_tidied(text, NAME_LENGTH)
        )
    return account


def checked_code(text: str) -> str:
    return _tidied(text, CODE_LENGTH)


def _tidied(text: str, limit: int) -> str:
    tidy = " ".join(storable(text).split())
    if len(tidy) > limit:
        raise Problem("too_long", N_("“%(value)s…” is longer than %(limit)s characters."), value=tidy[:20], limit=limit)
    return tidy
