"""The vendor's and the customer's name, by the page alone and with what the site knows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

from review.extraction.candidates.parties.name_features import described_names
from review.extraction.candidates.parties.name_relations import is_a_business, own_words_of
from review.extraction.candidates.parties.shapes import looks_like
from review.extraction.candidates.parties.tax_id_spans import tax_ids_on
from review.extraction.candidates.ranking import Key, Ranking
from review.extraction.candidates.surroundings import flags, on_tills_too
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Shape
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import cell_at
from review.extraction.page.identifiers import accounts
from review.extraction.page.knowledge import KnownSupplier, tax_id_key
from review.extraction.page.labels.index import Labels
from review.extraction.scoring.scorer import Candidate
from review.extraction.text.business_names import has_legal_form, is_same_business, name_key
from review.extraction.text.folding import bare, fold
from review.extraction.text.languages import pattern
from review.extraction.text.topics import topics_of

# With this probability by the page alone, our own company is taken to have issued the document.
SURELY_OURS = 0.9
# A known supplier's name that the scorer finds less likely than this is only mentioned, as a carrier or a bank is.
MERE_MENTION = 0.05
# Its tax ID or account settles a doubt between two businesses, if its name is at least this likely beside the other.
NOT_RULED_OUT = 0.005
SHORTEST_BRAND = 3
LINES_OF_A_SIGN = 3
WITH_DETAILS = {"under_1:address", "under_1:registration", "under_1:professions", "address_follows", "with_tax_id"}
ECHOED = {"is_a_domain", "word_in_mailbox", "mentions<=2", "mentions>2"}
IDENTIFIED = {"with_tax_id", "line:tax_id", "line:register", "under_1:address"}
OF_A_LETTERHEAD = {"block:contact", "block:imprint", "block:register"}
AT_THE_FOOT = {"after_total", "in_last_lines", "later_page"}
NO_SIGN = {"is_heading", "is_label", "title", "word:no_names", "is_a_place"}
NO_WHOLE_NAME = {"nothing_of_its_own", "starts_open", "ends_open", "is_the_town", "is_heading"}


@remembered
def vendors_by_page(labels: Labels) -> Ranking:
    named = described_names(labels)
    candidates = [Candidate(name.text, name.spans, on_tills_too(features, labels)) for name, features in named]
    candidates = [each for each in candidates if "is_heading" not in each.features]
    candidates = [each for each in candidates if not _is_another_fields(each, labels)]
    is_customer_known = any("first_of_other" in each.features for each in candidates)
    return Ranking("vendor_name", candidates, _key_among(candidates, labels, is_customer_known=is_customer_known))


@remembered
def customers_by_page(labels: Labels) -> Ranking:
    vendors = vendors_by_page(labels)
    vendor = vendors.key(vendors.best.candidate.value) if vendors.best else None
    candidates = [
        Candidate(name.text, name.spans, features | flags(is_vendor=vendors.key(name.text) == vendor))
        for name, features in described_names(labels)
    ]
    return Ranking("customer_name", candidates, vendors.key)


def _is_another_fields(candidate: Candidate, labels: Labels) -> bool:
    """An admin's type may have a field for a third party, such as the carrier."""
    owners = (
        labels.doc_type.by_name.get(found.field or "") for found in labels.at(candidate.spans[-1]) if found.rank.tight
    )
    names = {owner.name for owner in owners if owner and owner.kind is Kind.TEXT and owner.shape in {None, Shape.NAME}}
    return bool(names - {roles.VENDOR_NAME, roles.CUSTOMER_NAME})


def _key_among(candidates: Sequence[Candidate], labels: Labels, *, is_customer_known: bool) -> Key:
    """Pools the spellings of a business. "cyberline" and "Cyberline Store Leeds" both count as "Cyberline Ltd"."""
    whole = [candidate for candidate in candidates if not candidate.features.keys() & NO_WHOLE_NAME]
    legal_names = list(dict.fromkeys(each.value for each in whole if is_legal_name(each)))
    other_names = list(dict.fromkeys(each.value for each in whole if len(each.spans) == 1))

    owners = _owners_of_logos(candidates, labels) | _owners_of_signs(candidates, labels)
    owners |= _owners_of_trading_names(candidates, labels)
    if not labels.source.has_scans:
        issuers = candidates if is_customer_known else _without_the_addressee(candidates)
        owners = _owners_by_elimination(issuers) | owners
    for longer, logo in _longer_spellings(whole).items():
        owners.setdefault(longer, owners.get(logo, logo))

    @cache
    def key(name: str) -> str:
        name = owners.get(name, name)
        legal = (other for other in legal_names if is_same_business(name, other) or _starts_alike(name, other))
        alike = (other for other in other_names if is_same_business(name, other))
        return name_key(next(chain(legal, alike), name))

    return key


def _owners_of_logos(candidates: Sequence[Candidate], labels: Labels) -> dict[str, str]:
    """The logo "ARLANZA" gives "Suministros Arlanza, S.A.", if no other business has that word.

    On a scan only a legal name counts, since a slogan or a branch over the address looks like a business too.
    """
    source = labels.source
    owning = [each for each in candidates if "owns_the_logo" in each.features]
    legal = list(filter(is_legal_name, owning))
    if not (legal or source.has_scans):
        legal = [each for each in owning if "is_business" in each.features]
    owners = {}
    for logo in (each for each in candidates if "is_logo" in each.features and "legal_form" not in each.features):
        words = own_words_of(source, logo.value)
        fitting = [each for each in legal if words and words <= own_words_of(source, each.value)]
        is_one_business = len({name_key(each.value) for each in fitting}) == 1
        if is_one_business and not any("side:other" in each.features for each in fitting):
            owners[logo.value] = fitting[0].value
    return owners


def _longer_spellings(candidates: Sequence[Candidate]) -> dict[str, str]:
    """The logo "cyberline" is printed again in "Cyberline Store Leeds". Each such name gives the logo."""
    logos = [each for each in candidates if "is_logo" in each.features and "known_words_only" not in each.features]
    logos = [logo for logo in logos if len(name_key(logo.value)) > SHORTEST_BRAND]
    owners = {}
    for longer in candidates:
        is_one_name = len(longer.spans) == 1 or "wrapped:lower_is_trade" in longer.features
        if not is_one_name or longer.features.keys() & {"legal_form", "side:other", "sentence"}:
            continue
        for logo in logos:
            if logo is not longer and fold(longer.value).startswith(fold(logo.value) + " "):
                owners[longer.value] = logo.value
    return owners


def _owners_of_trading_names(candidates: Sequence[Candidate], labels: Labels) -> dict[str, str]:
    """In "Burrandool Pty Ltd trading as Redgum Fire", the second name gives the first, wherever it is printed."""
    source, owners = labels.source, {}
    for legal in filter(is_legal_name, candidates):
        end = legal.spans[-1].end
        rest = source.folded[end : source.cell_at(end - 1).end].lstrip(" ,(")
        if link := pattern("trading_as").match(rest):
            brand = bare(rest[link.end() :])
            brands = (each.value for each in candidates if len(bare(each.value)) > SHORTEST_BRAND)
            owners |= {name: legal.value for name in brands if brand.startswith(bare(name))}
    return owners


def _without_the_addressee(candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    """Of two businesses at the head, the first is the letterhead's if it alone says how to reach it.

    Where that does not tell them apart, none is left.
    """
    in_the_head = [each for each in candidates if not each.features.keys() & AT_THE_FOOT]
    businesses = [each for each in in_the_head if "is_business" in each.features and len(each.spans) == 1]
    if len(businesses) != 2:
        return ()
    first, second = (each.features.keys() for each in businesses)
    if "line<=2" in first and first & OF_A_LETTERHEAD and not second & OF_A_LETTERHEAD:
        return [each for each in candidates if each is not businesses[1]]
    return ()


def _owners_by_elimination(candidates: Sequence[Candidate]) -> dict[str, str]:
    """Where just one company besides the customer gives its details, a bare logo is its brand, whatever it says."""
    others = [each for each in candidates if not each.features.keys() & {"side:other", "word:bank"}]
    identified = [each for each in others if "is_business" in each.features and each.features.keys() & IDENTIFIED]
    legal = list(filter(is_legal_name, identified))
    if not legal or not all(is_same_business(legal[0].value, each.value) for each in identified):
        return {}
    logos = (each for each in others if "is_logo" in each.features and "is_business" not in each.features)
    return {logo.value: legal[0].value for logo in logos}


def _owners_of_signs(candidates: Sequence[Candidate], labels: Labels) -> dict[str, str]:
    """A shop's sign stands right over its legal name, with no address between them. Each sign gives that name."""
    source, is_till = labels.source, roles.INVOICE_NUMBER not in labels.doc_type.by_name
    owners = {}
    for legal in filter(is_legal_name, candidates):
        cell = cell_at(source, legal.spans[0].start)
        if legal.features.keys() & {"doubtful", "side:other", "line>35", "later_page"}:
            continue
        heading = [cell.span]
        while len(heading) <= LINES_OF_A_SIGN and (above := cell.above if is_till else cell.previous):
            if looks_like(above).address or has_legal_form(above.text):
                break
            heading.append(above.span)
            cell = above
        for sign in candidates:
            is_inside = all(any(span.overlaps(line) for line in heading) for span in sign.spans)
            if is_inside and not sign.features.keys() & NO_SIGN:
                owners[sign.value] = legal.value
    return owners


def _starts_alike(name: str, legal_name: str) -> bool:
    """Whether one is the other's beginning. Two legal names are two companies, if only of one group."""
    shorter, longer = sorted((name_key(name), name_key(legal_name)), key=len)
    is_distinctive = len(shorter) >= SHORTEST_BRAND and topics_of(min(name, legal_name, key=len)).unknown_words > 0
    return longer.startswith(shorter) and is_distinctive and not has_legal_form(name)


def is_legal_name(candidate: Candidate) -> bool:
    """Whether it is one with its legal form, and neither the end of one nor two lines that may not belong together."""
    features = candidate.features.keys()
    may_be_initials = re.search(r" [A-Z]{2}$", candidate.value) and not features & WITH_DETAILS
    return "legal_form" in features and len(candidate.spans) == 1 and not (features & NO_WHOLE_NAME or may_be_initials)


def fullest_spelling(ranking: Ranking, best: Candidate) -> Candidate:
    """The legal name, where the likeliest printing is only the brand in the letterhead."""
    if "legal_form" in best.features and not best.features.keys() & NO_WHOLE_NAME:
        return best
    legal = [
        each for each in ranking.spellings_of(best.value) if is_legal_name(each) or "wrapped:legal" in each.features
    ]
    return max(legal, key=lambda candidate: ranking.scorer.score(candidate.features), default=best)


def is_corroborated(printings: Sequence[Candidate]) -> bool:
    """Whether more than its place speaks for its being a business's whole name."""
    printings = [each for each in printings if not each.features.keys() & {"starts_open", "ends_open"}]
    features = {feature for printing in printings for feature in printing.features}
    has_details = features & WITH_DETAILS or ("under_2:address" in features and "under_1:name" not in features)
    is_repeated = features & ECHOED and "is_the_town" not in features
    heads_its_details = has_details and features & {"starts_block", "first_of_vendor", "names_before<=0"}
    if all("doubtful" in printing.features for printing in printings) and "is_a_domain" not in features:
        return False
    is_legal = any(is_legal_name(printing) or "wrapped:legal" in printing.features for printing in printings)
    return bool(is_legal or is_repeated or heads_its_details)


def is_ours(name: str, labels: Labels) -> bool:
    companies = labels.source.knowledge.companies
    return any(_is_named(name, company.names) for company in companies)


def _is_named(name: str, names: Sequence[str]) -> bool:
    return any(is_same_business(name, known) for known in names)


@remembered
def is_our_own_invoice(labels: Labels) -> bool:
    """Whether the page makes it plain that one of our companies issued it, to somebody else."""
    vendor, customer = vendors_by_page(labels).best, customers_by_page(labels).best
    if not vendor or not customer or not is_ours(vendor.candidate.value, labels):
        return False
    is_headed = "side:other" in customer.candidate.features or "side:vendor" in vendor.candidate.features
    return is_headed and vendor.probability >= SURELY_OURS


@remembered
def vendors_but_us(labels: Labels) -> Ranking:
    ranking = _as_headed(vendors_by_page(labels))
    if not labels.source.knowledge.companies or is_our_own_invoice(labels):
        return ranking
    others = ranking.only(lambda candidate: not _holds_our_name(candidate, labels)).candidates
    businesses = {ranking.key(each.value) for each in others if is_a_business(each.spans, each.features)}
    rivalled = [_without_rival(each) if businesses <= {ranking.key(each.value)} else each for each in others]
    if len(others) == len(ranking.candidates):
        return replace(ranking, candidates=rivalled)
    return Ranking(ranking.weights, rivalled, _key_among(rivalled, labels, is_customer_known=True))


def _as_headed(ranking: Ranking) -> Ranking:
    """Where a business stands under a heading for the vendor, only the names in that block can be the vendor's.

    "Pay to" is no such heading, since a factor may collect the money.
    """
    in_blocks = [each for each in ranking.candidates if "side:vendor" in each.features]
    in_blocks = [each for each in in_blocks if not each.features.keys() & {"salesperson", "heading_of_vendor:payment"}]
    firsts = (each.features.keys() for each in in_blocks if "first_of_vendor" in each.features)
    if not any(features & {"legal_form", *WITH_DETAILS} for features in firsts):
        return ranking
    headed = {ranking.key(each.value) for each in in_blocks}
    return ranking.only(lambda candidate: ranking.key(candidate.value) in headed)


def _without_rival(candidate: Candidate) -> Candidate:
    """The candidate as it would be described if our own name stood under a heading for the customer."""
    features = {name: amount for name, amount in candidate.features.items() if not name.endswith("_rival")}
    if is_a_business(candidate.spans, features) and not features.keys() & {"unread_picture", "side:other"}:
        features["sole_business"] = 1.0
    return replace(candidate, features=features)


def _holds_our_name(candidate: Candidate, labels: Labels) -> bool:
    return any(is_ours(text, labels) for text in (candidate.value, *(labels.source[span] for span in candidate.spans)))


@remembered
def known_supplier(labels: Labels) -> KnownSupplier | None:
    """The one known supplier whose document this is.

    Its name must be printed. Its tax ID or account beside that settles it, unless it stands under the customer's
    heading. By its name alone it must be a likely vendor, and the page must not give the vendor another tax ID.
    """
    source, ranking = labels.source, vendors_but_us(labels)
    ours = {tax_id_key(tax_id) for company in source.knowledge.companies for tax_id in company.tax_ids}
    printed_ids = {tax_id_key(source[found.span]) for found in tax_ids_on(labels)} - ours
    printed_accounts = {account.iban for account in accounts(source)}
    found = []
    for supplier in source.knowledge.suppliers:
        named = [each for each in ranking.ranked if _is_named(each.candidate.value, supplier.names)]
        if not named or all("side:other" in each.candidate.features for each in named):
            continue
        is_identified = printed_ids & set(map(tax_id_key, supplier.tax_ids)) or printed_accounts & {*supplier.accounts}
        is_contradicted = bool(supplier.tax_ids and printed_ids) and not is_identified
        likeliest = ranking.ranked[0]
        is_outranked = likeliest not in named and is_a_business(likeliest.candidate.spans, likeliest.candidate.features)
        probability = sum(each.probability for each in named)
        if is_identified:
            fits = not is_outranked or probability >= likeliest.probability * NOT_RULED_OUT
        else:
            fits = not is_outranked and not is_contradicted and probability >= MERE_MENTION
        if fits:
            found.append(supplier)
    return found[0] if len(found) == 1 else None


@remembered
def vendors(labels: Labels, name: str = "vendor_name") -> Ranking:
    ranking, supplier = vendors_but_us(labels), known_supplier(labels)
    return ranking.only(lambda candidate: _is_named(candidate.value, supplier.names)) if supplier else ranking


@remembered
def customers(labels: Labels, name: str = "customer_name") -> Ranking:
    """On an invoice that we receive, a printed name of ours is the customer's, unless another is headed as that."""
    ranking, vendor = customers_by_page(labels), vendors(labels).ranked[:1]
    if not labels.source.knowledge.companies or is_our_own_invoice(labels):
        return ranking
    unmarked = [
        Candidate(each.value, each.spans, {name: on for name, on in each.features.items() if name != "is_vendor"})
        for each in ranking.candidates
        if not (vendor and is_same_business(each.value, vendor[0].candidate.value))
    ]
    ranking = Ranking(ranking.weights, unmarked, ranking.key)
    ours = ranking.only(lambda candidate: is_ours(candidate.value, labels))
    is_headed = ranking.best is not None and "first_of_other" in ranking.best.candidate.features
    return ours if ours.candidates and not is_headed else ranking
