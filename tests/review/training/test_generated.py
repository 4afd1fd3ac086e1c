from decimal import Decimal

import pytest
from stdnum import iban

from review.extraction.doctypes.schema import built_in
from review.extraction.text.folding import bare
from review.training import generated
from review.training.generated.chance import Chance
from review.training.generated.invoices.pages import invoice
from review.training.generated.tills import receipt
from review.training.generated.wording import Wording
from review.training.specimens import listed_in

SEED = 5


@pytest.fixture(scope="module")
def specimens(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    generated.write_folder(folder, 30, SEED)
    return list(listed_in(folder / "gold.jsonl", None))


def test_a_seed_always_gives_the_same_document():
    assert generated.document(SEED, 3) == generated.document(SEED, 3)
    assert generated.document(SEED, 3).data != generated.document(SEED + 1, 3).data


@pytest.mark.parametrize(("language", "country"), generated.LOCALES)
def test_every_locale_writes_invoices_and_receipts_with_known_fields(language, country):
    def words(seed):
        return Wording(Chance(seed), language, country)

    for made in (invoice(words(1), words(2)), invoice(words(3), words(4)), receipt(words(5))):
        assert set(made.fields) <= {field.name for field in built_in(made.doc_type).fields}


@pytest.mark.parametrize("trade", [trade for trade in generated.SPANISH_TRADES if trade])
def test_every_trade_writes_invoices(trade):
    for seed in range(3):
        words = Wording(Chance(seed), "es", "ES", also=(f"trades/es-{trade}",))
        assert invoice(words, Wording(Chance(seed), "es", "ES")).fields["line_items"]


def test_the_labelled_values_are_printed(specimens):
    for specimen in specimens:
        printed = bare(specimen.source.text)
        for name in ("receipt_number", "customer_tax_id", "purchase_order", "iban", "stated_total"):
            assert bare(specimen.fields.get(name) or "") in printed, (specimen.name, name)
        assert not set("{}[]<>") & set(specimen.source.text), specimen.name


def test_accounts_are_valid(specimens):
    accounts = [specimen.fields["iban"] for specimen in specimens if specimen.fields.get("iban")]
    assert accounts
    assert all(map(iban.is_valid, accounts))


def test_the_labelled_amounts_add_up(specimens):
    for fields in (specimen.fields for specimen in specimens if "subtotal" in specimen.fields):
        amounts = (fields.get(name) or 0 for name in ("subtotal", "tax_amount", "untaxed_amount"))
        total = sum(map(Decimal, amounts))
        assert Decimal(fields["stated_total"]) in {total, total - Decimal(fields.get("withholding_amount") or 0)}


def test_some_specimens_are_scans_and_some_know_their_buyer():
    sources = [specimen.source for specimen in generated.specimens(20, SEED)]
    assert {source.has_scans for source in sources} == {True, False}
    assert {bool(source.knowledge.companies) for source in sources} == {True, False}
