"""Invented invoices, receipts and contracts with their right values, drawn from a seed.

Real labelled invoices are few, and hardly any are in Spanish. These become files, and are read like any upload.
Each has a layout of its own, made of many independent choices. Their wording is in `words/`, and is written without
regard to the labels that the built-in types know, so that some of it is unknown to the readers.

Every choice is a draw from one seeded generator, so changing the order of two draws changes every later one, and with
it the documents that the scorer's weights were fitted on.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from review.extraction.doctypes.schema import built_in
from review.extraction.page.knowledge import NOTHING_KNOWN, Knowledge
from review.extraction.page.source import Source
from review.training.generated.chance import Chance
from review.training.generated.contracts import Contract
from review.training.generated.drafts import Generated
from review.training.generated.invoices.pages import invoice
from review.training.generated.noise import as_scanned
from review.training.generated.tills import receipt
from review.training.generated.wording import Wording
from review.training.specimens import Specimen, reading_of

# How often each language and country is drawn.
LOCALES = {
    ("es", "ES"): 33,
    ("es", "MX"): 5,
    ("es", "PE"): 4,
    ("es", "CL"): 3,
    ("es", "CO"): 3,
    ("es", "AR"): 3,
    ("es", "EC"): 2,
    ("en", "US"): 8,
    ("en", "GB"): 6,
    ("en", "AU"): 2,
    ("de", "DE"): 9,
    ("de", "AT"): 1,
    ("de", "CH"): 1,
    ("fr", "FR"): 6,
    ("it", "IT"): 4,
    ("pt", "PT"): 3,
    ("pt", "BR"): 1,
    ("nl", "NL"): 3,
    ("ca", "ES"): 3,
}
# Trades whose invoices have wording of their own, in `words/trades/`.
SPANISH_TRADES = {"": 72, "utility": 10, "marketplace": 6, "office": 6, "workshop": 6}
CONTRACT_LOCALES = {("en", "US"): 5, ("en", "GB"): 2, ("es", "ES"): 3}
SHARE_OF_RECEIPTS = 0.2
SHARE_OF_FOREIGN_BUYERS = 0.08
SHARE_WITH_BUYER_KNOWN = 0.4
SHARE_SCANNED = {"invoice": 0.12, "receipt": 0.6}


def document(seed: int, index: int) -> Generated:
    """Depends on nothing but its arguments, so a longer run of a seed starts with the shorter one."""
    chance = Chance(f"{seed}-{index}")
    words = Wording(chance, *chance.weighted(LOCALES))
    if chance.happens(SHARE_OF_RECEIPTS):
        return receipt(words)
    is_foreign = chance.happens(SHARE_OF_FOREIGN_BUYERS)
    buyers_words = Wording(chance, *chance.weighted(LOCALES)) if is_foreign else words
    trade = Chance(f"trade-{seed}-{index}").weighted(SPANISH_TRADES)
    if trade and (words.language, words.country) == ("es", "ES"):
        words = Wording(chance, "es", "ES", also=(f"trades/es-{trade}",))
    return invoice(words, buyers_words)


def specimens(count: int, seed: int, cache: Path | None = None) -> Iterator[Specimen]:
    """Some are read as if scanned, and some by a site that knows the buyer as its own company."""
    for index in range(count):
        made, name = document(seed, index), _name(seed, index)
        chance = Chance(name)
        reading = reading_of(made.data, name + made.suffix, cache)
        if made.suffix == ".pdf" and chance.happens(SHARE_SCANNED[made.doc_type]):
            reading = as_scanned(reading, chance)
        knowledge = NOTHING_KNOWN
        if made.buyer and chance.happens(SHARE_WITH_BUYER_KNOWN):
            knowledge = Knowledge(companies=(made.buyer,))
        yield Specimen(
            name=reading.name,
            source=Source([reading], knowledge),
            doc_type=built_in(made.doc_type),
            fields=made.fields,
            layout=name,
            vendor_aliases=made.vendor_aliases,
            is_generated=True,
        )


def contract_specimens(count: int, seed: int, cache: Path | None = None) -> Iterator[Specimen]:
    for index in range(count):
        name = f"contract-{_name(seed, index)}"
        chance = Chance(name)
        language, country = chance.weighted(CONTRACT_LOCALES)
        contract = Contract(Wording(chance, language, country, also=(f"contracts/{language}",)))
        reading = reading_of(contract.text().encode(), f"{name}.txt", cache)
        yield Specimen(reading.name, Source([reading]), built_in("contract"), contract.fields, name, is_generated=True)


def write_folder(folder: Path, count: int, seed: int) -> None:
    """The documents and their `gold.jsonl`, for `reservo evaluate`."""
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for index in range(count):
        made, name = document(seed, index), _name(seed, index)
        (folder / (name + made.suffix)).write_bytes(made.data)
        gold = {"file": name + made.suffix, "doc_type": made.doc_type, "layout": name, "fields": made.fields}
        lines.append(json.dumps(gold | {"vendor_aliases": made.vendor_aliases}, ensure_ascii=False) + "\n")
    (folder / "gold.jsonl").write_text("".join(lines), "utf-8")


def _name(seed: int, index: int) -> str:
    return f"generated-{seed}-{index:04}"
