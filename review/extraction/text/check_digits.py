"""Tells a tax ID or an IBAN with wrong check digits from one of a kind that has none."""

import re

from stdnum import get_cc_module
from stdnum.es import nif
from stdnum.exceptions import InvalidChecksum, ValidationError

from review.extraction.text.printed.ibans import compact, is_iban

WITH_COUNTRY = re.compile(r"(?P<country>[A-Z]{2})[A-Z0-9]{8,14}")
OTHER_COUNTRY_CODES = {"EL": "GR", "XI": "GB"}
# Austria's numbers also start with U, so that letter is left out.
SPANISH_COMPANY = re.compile(r"[A-HJNP-SVW]\d{7}[0-9A-J]")
# A DNI or NIE.
SPANISH_PERSON = re.compile(r"[XYZ\d]\d{7}[A-Z]")
LIKE_AN_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{8,32}")


def tax_id_fails(tax_id: str, *, may_be_spanish: bool = True) -> bool:
    """True only if its form shows whose scheme it is in, and that scheme's check fails.

    Nine bare digits could be of many countries, so they never fail. Singapore's numbers look like those of Spanish
    people, which is why the caller says whether Spain is plausible.
    """
    code = compact(tax_id)
    if SPANISH_COMPANY.fullmatch(code) or (may_be_spanish and SPANISH_PERSON.fullmatch(code)):
        return not nif.is_valid(code)
    prefixed = WITH_COUNTRY.fullmatch(code)
    scheme = prefixed and get_cc_module(OTHER_COUNTRY_CODES.get(prefixed["country"], prefixed["country"]), "vat")
    if not scheme:
        return False
    try:
        scheme.validate(code)
    except ValidationError as error:
        return isinstance(error, InvalidChecksum)
    return False


def account_fails(account: str) -> bool:
    """A national account number is no IBAN, and does not fail."""
    code = compact(account)
    return bool(LIKE_AN_IBAN.fullmatch(code)) and not is_iban(code)
