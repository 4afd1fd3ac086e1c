"""The grounds `party` and `supplier`: whose name it is, and whether a value agrees with what is known of them."""

from review.extraction.candidates.parties import names
from review.extraction.candidates.parties.spellings import AT_THE_FOOT, WITH_DETAILS, is_legal_name
from review.extraction.candidates.parties.tax_id_spans import tax_ids_on
from review.extraction.candidates.parties.tax_ids import is_our_tax_id
from review.extraction.candidates.ranking import Ranking
from review.extraction.candidates.readers import ranking_of
from review.extraction.checks.grounds.signs import features_of
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import Field
from review.extraction.page.analysis import remembered
from review.extraction.page.knowledge import shape_of, tax_id_key
from review.extraction.page.labels.index import Labels
from review.extraction.scoring.scorer import Candidate
from review.extraction.text.business_names import is_named, is_same_business
from review.extraction.text.folding import bare
from review.extraction.text.languages import pattern

# With a sign that leaves little room for error, it is enough that the scorer finds no other name as likely.
LIKELIEST = 0.6
# For a name without a legal form.
LIKELY = 0.7
# For a name in large type that has nothing else to speak for it.
VERY_LIKELY = 0.85
JOINED_RIGHTLY = {"wrapped:open", "wrapped:tail", "wrapped:printed_whole", "wrapped:one_word_each"}
OF_A_VENDOR = {
    *("first_of_vendor", "sender_line", "introduced", "line:register"),
    *("block:register", "block:contact", "word_in_domain", "owns_the_logo"),
}
IDENTIFIED = {"with_tax_id", "line:tax_id"}
PAYEE = "heading_of_vendor:payment"


def is_told_apart(field: Field, name: str, labels: Labels) -> bool:
    """Whether the page shows that this name is this party's. The scorer and the page's structure must agree."""
    ranking = ranking_of(field, labels)
    probability = ranking.probability_of(name)
    if probability < LIKELIEST or not _is_whole(name, ranking):
        return False
    printings = ranking.spellings_of(name)
    if field.name == roles.CUSTOMER_NAME:
        return "first_of_other" in features_of(printings) or names.is_ours(name, labels)
    if _may_be_anothers(name, printings, ranking, labels):
        return False
    if _is_plainly_the_vendor(printings, probability, labels):
        return True
    is_likely = probability >= ranking.scorer.threshold and names.is_corroborated(printings)
    return is_likely and _is_probably_the_vendor(printings, labels)


def _may_be_anothers(name: str, printings: list[Candidate], ranking: Ranking, labels: Labels) -> bool:
    """Whether there is a reason to doubt that this name, and all of it, is the vendor's."""
    if _is_also_the_customer(printings) or _may_be_two_things(name, printings):
        return True
    if _may_be_the_addressee(printings, ranking) and not _is_customer_known(labels):
        return True
    if _may_be_a_third_party(printings, ranking, labels):
        return True
    # Whoever heads the page may have written it in the vendor's place.
    return not _is_headed(printings) and bool(pattern("for_another").search(labels.source.folded))


def _is_also_the_customer(printings: list[Candidate]) -> bool:
    """An unlabelled buyer may be named again, perhaps in other words, as the place of delivery."""
    features = features_of(printings)
    is_headed_so = "first_of_other" in features or "elsewhere:side:other" in features
    return is_headed_so and features.isdisjoint({"first_of_vendor", "line:register"})


def _may_be_two_things(name: str, printings: list[Candidate]) -> bool:
    """Two lines were joined, and nothing shows that the second is more of the name, and not a slogan or a branch."""
    own = [each for each in printings if bare(each.value) == bare(name)]
    return bool(own) and not any(map(_is_one_name, own))


def _is_one_name(printing: Candidate) -> bool:
    features = printing.features.keys()
    needs_its_first_line = "wrapped:legal" in features and "wrapped:lower_is_whole" not in features
    return len(printing.spans) == 1 or needs_its_first_line or bool(features & JOINED_RIGHTLY)


def _may_be_a_third_party(printings: list[Candidate], ranking: Ranking, labels: Labels) -> bool:
    """The page has more businesses than a vendor and a customer, and another has the better claim by its tax ID.

    A platform, a parent company or a factor may head the page without one. A franchisor gives its own at the foot.
    """
    others = [each for each in ranking.candidates if _is_another_business(each) and each not in printings]
    if not _are_more_than_the_customer(others, ranking, labels):
        return False
    identified = [each for each in others if not IDENTIFIED.isdisjoint(each.features)]
    if IDENTIFIED.isdisjoint(features_of(printings)):
        return bool(identified)
    return _has_a_weak_claim(printings) and _are_more_than_the_customer(_in_head(identified), ranking, labels)


def _are_more_than_the_customer(businesses: list[Candidate], ranking: Ranking, labels: Labels) -> bool:
    """A customer that is known is not among them. Otherwise one of them may be the customer."""
    count = len({ranking.key(each.value) for each in businesses})
    return count > 1 or (count == 1 and _is_customer_known(labels))


def _has_a_weak_claim(printings: list[Candidate]) -> bool:
    """Whether only its place speaks for it, or its legal name stands only at the foot."""
    if OF_A_VENDOR.isdisjoint(features_of(printings)):
        return True
    legal = list(filter(is_legal_name, printings))
    return bool(legal) and not _in_head(legal)


def _in_head(candidates: list[Candidate]) -> list[Candidate]:
    return [each for each in candidates if each.features.keys().isdisjoint(AT_THE_FOOT)]


def _is_another_business(candidate: Candidate) -> bool:
    return is_legal_name(candidate) and not candidate.features.keys() & {"side:other", "word:bank"}


def _is_headed(printings: list[Candidate]) -> bool:
    """Whether the vendor's heading stands over it. "Remit to" is none, since a factor may collect the money."""
    return any("first_of_vendor" in each.features and PAYEE not in each.features for each in printings)


def _may_be_the_addressee(printings: list[Candidate], ranking: Ranking) -> bool:
    """Only its place speaks for it, while the small print says that another company provides or is to be paid."""
    if not OF_A_VENDOR.isdisjoint(features_of(printings)):
        return False
    for other in ranking.candidates:
        is_in_small_print = "introduced" in other.features or "line:register" in other.features
        if is_in_small_print and is_legal_name(other) and other not in printings:
            return True
    return False


def _is_whole(name: str, ranking: Ranking) -> bool:
    """A brand is pooled with its legal name, and so is the first word of that name."""
    best = ranking.ranked[0].candidate
    return any(is_same_business(name, whole.value) for whole in (best, names.fullest_spelling(ranking, best)))


def _is_plainly_the_vendor(printings: list[Candidate], probability: float, labels: Labels) -> bool:
    """It has the vendor's heading, the sender's line or the legal notice, or is the only business but the customer."""
    if any(each.features.keys() >= {"first_of_vendor", "with_tax_id"} for each in printings):
        return True
    legal = list(filter(is_legal_name, printings))
    if not legal and not _is_surely_a_name(printings, probability, labels):
        return False
    if _stands_as_the_vendor(printings, legal, labels):
        return True
    if not legal and labels.source.has_scans:
        return False  # OCR cannot read every logo, so the first name that it reads may be the mall's or the branch's.
    return _is_the_only_business(printings, labels)


def _is_surely_a_name(printings: list[Candidate], probability: float, labels: Labels) -> bool:
    """For one without a legal form. Where the customer is known, the other party's name is all that is left to find."""
    if labels.source.has_scans or not _is_customer_known(labels):
        return probability >= LIKELY and names.is_corroborated(printings)
    if names.is_corroborated(printings) or _is_headed(printings):
        return True
    features = features_of(printings)
    return probability >= VERY_LIKELY and "is_logo" in features and "unread_picture" not in features


def _stands_as_the_vendor(printings: list[Candidate], legal: list[Candidate], labels: Labels) -> bool:
    """Under the vendor's heading, in the sender's line or in the legal notice. `legal` are its legal names."""
    features = features_of(printings)
    if _is_headed(printings) and (legal or "salesperson" not in features):
        return True
    if "sender_line" in features:
        return True
    if labels.source.has_scans:
        return "line:register" in features_of(legal)
    return "line:register" in features


def _is_the_only_business(printings: list[Candidate], labels: Labels) -> bool:
    if "sole_business" in features_of(printings):
        return True
    # With a picture on the page, the one business may be the customer, unless that is known to be another.
    has_rival = all("has_rival" in each.features for each in printings)
    return not has_rival and _is_customer_known(labels)


@remembered
def _is_customer_known(labels: Labels) -> bool:
    """By its heading, or as our own company."""
    is_headed = any("first_of_other" in each.features for each in names.vendors_by_page(labels).candidates)
    return is_headed or _names_us(labels)


def _is_probably_the_vendor(printings: list[Candidate], labels: Labels) -> bool:
    """The other party is known by its heading or as our company, or nothing shows that there is another."""
    features = features_of(printings)
    if "first_of_vendor" in features or features >= {"legal_form", "with_tax_id"}:
        return True
    if _is_customer_known(labels):
        return True
    is_bare = features.isdisjoint(WITH_DETAILS | OF_A_VENDOR)
    if is_bare and all("has_legal_rival" in each.features for each in printings):
        return False
    return "unread_picture" not in features


def _names_us(labels: Labels) -> bool:
    has_name = any(names.is_ours(each.value, labels) for each in names.vendors_by_page(labels).candidates)
    return has_name or any(is_our_tax_id(labels.source[found.span], labels) for found in tax_ids_on(labels))


def agrees_with_supplier(field: Field, value: str, labels: Labels) -> bool:
    supplier = names.known_supplier(labels) if labels.source.knowledge.suppliers else None
    if not supplier:
        return False
    if field.name == roles.VENDOR_NAME:
        return is_named(value, supplier.names)
    if field.name == roles.VENDOR_TAX_ID:
        return tax_id_key(value) in map(tax_id_key, supplier.tax_ids)
    if field.name == roles.IBAN:
        return bare(value) in map(bare, supplier.accounts)
    if field.name in {roles.INVOICE_NUMBER, roles.RECEIPT_NUMBER}:
        is_likeliest = ranking_of(field, labels).probability_of(value) >= LIKELIEST
        return is_likeliest and shape_of(value) in supplier.number_shapes
    return False
