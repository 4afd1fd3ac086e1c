"""Features that any printed value has: its labels, the words around it, and its place on the page."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache

from review.extraction.doctypes.schema import Field
from review.extraction.page.cells import Cell, cell_at, printed_pages
from review.extraction.page.identifiers import heads_a_code
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, Span
from review.extraction.text.topics import Topics, topics_of

Features = dict[str, float]
CAPTION_WORDS = 5
# In characters, to each side of a value.
LINE_REACH = 120
ROWS_UNDER_A_HEADING = 6
# As a share of the page. A browser prints the day of printing up there.
TOP_MARGIN = 0.035
# A caption starts after the last figure, or after the end of a sentence.
BEFORE_CAPTION = re.compile(r".*(?:\d\S*|[^\W\d]{5}\.(?= +[^\W\d]{3})|[;|·•])")
# "ORIGINAL" and "Tax invoice (original for recipient)" head no block about an earlier invoice.
COPY_MARK = re.compile(r"^original$|\(original\b")


def flags(**conditions: object) -> Features:
    return {name: 1.0 for name, holds in conditions.items() if holds}


def each(prefix: str, names: Iterable[str]) -> Features:
    return {f"{prefix}:{name}": 1.0 for name in names}


def step(name: str, amount: float, limits: tuple[float, ...]) -> Features:
    """One feature for the range that the amount is in, so that the weights need not grow in a straight line."""
    return {_step_names(name, limits)[bisect_left(limits, amount)]: 1.0}


@cache
def _step_names(name: str, limits: tuple[float, ...]) -> list[str]:
    return [*(f"{name}<={limit:g}" for limit in limits), f"{name}>{limits[-1]:g}"]


def on_tills_too(features: Features, labels: Labels) -> Features:
    """A receipt gets each feature a second time, so that the fit can learn where receipts differ from invoices."""
    if "invoice_number" in labels.doc_type.by_name:
        return features
    return features | {f"till/{name}": amount for name, amount in features.items()}


def label_features(field: Field, span: Span, labels: Labels) -> Features:
    """What the type's own labels say about the value."""
    features: Features = {}
    found = labels.at(span)
    if own := [labelled for labelled in found if labelled.field == field.name]:
        clearest = max(own, key=lambda labelled: labelled.rank)
        features[f"label:{clearest.rank.name.lower()}"] = 1.0
        features |= flags(has_label=True, label_above=clearest.below)
    others = [labelled for labelled in found if labelled.field != field.name]
    features |= flags(other_label=others, other_tight_label=any(labelled.rank.tight for labelled in others))
    return features


def label_of(field: Field, span: Span, labels: Labels) -> Span | None:
    return next((labelled.label for labelled in labels.at(span) if labelled.field == field.name), None)


def caption_features(span: Span, source: Source) -> Features:
    """What the words around a value are about, whether or not the type knows them as a label.

    The caption is the words right before the value or, without any, the heading over it. In "Su pedido nº: 17" it
    gives `caption:order`, `caption:yours` and `caption:number`. The caption's neighbours count too, since a bare
    "Fecha" beside "Albarán" is the delivery note's date.
    """
    cell = cell_at(source, span.start)
    caption, caption_cell, where = _caption_of(span, cell)
    features = {f"caption_{where}": 1.0} | each("caption", caption.names)
    features |= step("unknown_words", caption.unknown_words, (0, 1, 2))
    features |= each("caption_is", _exact_caption(caption))
    if where == "above" and caption_cell.left:
        features |= each("heading_before", caption_cell.left.topics.names)
    if where == "above" and caption_cell.right:
        features |= each("heading_after", caption_cell.right.topics.names)
    if caption_cell.previous and not COPY_MARK.search(caption_cell.previous.folded):
        features |= each("line_above", caption_cell.previous.topics.names)
    line = cell.line
    before = topics_of(source.text[max(line.start, span.start - LINE_REACH) : span.start])
    after = topics_of(source.text[span.end : min(cell.span.end, span.end + LINE_REACH)])
    features |= each("earlier_in_line", before.names - caption.names) | each("after", after.names)
    features |= flags(fills_cell=span == cell.span, words_after=after.unknown_words)
    has_colon = source.text[max(line.start, span.start - 4) : span.start].rstrip().endswith(":")
    features |= flags(strange_caption=has_colon and caption.unknown_words and "invoice" not in caption.names)
    return features | flags(in_sentence=cell.text.count(" ") > 8)


def _caption_of(span: Span, cell: Cell) -> tuple[Topics, Cell, str]:
    """With the cell that holds it, and where that is."""
    own = _last_words(cell.source.text[max(cell.span.start, span.start - LINE_REACH) : span.start])
    if re.search(r"[^\W\d]", own):
        return topics_of(own), cell, "in_cell"
    beside = _last_words(cell.left.text) if cell.left and not heads_a_code(cell.left, cell) else ""
    beside_topics = topics_of(beside + own)
    heading = _heading_over(cell)
    is_beside_a_label = beside.rstrip().endswith(":") or (beside_topics.names and not beside_topics.unknown_words)
    if cell.left and re.search(r"[^\W\d]|#", beside) and (is_beside_a_label or not (heading and heading.topics.names)):
        return beside_topics, cell.left, "beside"
    if heading:
        return topics_of(heading.text + " " + own), heading, "above"
    return topics_of(own), cell, "none"


def _last_words(text: str) -> str:
    earlier = BEFORE_CAPTION.match(text)
    return " ".join(text[earlier.end() if earlier else 0 :].split()[-CAPTION_WORDS:])


def _heading_over(cell: Cell) -> Cell | None:
    """The first cell without digits up its column, past the other rows of a small table."""
    above = cell.above
    for _ in range(ROWS_UNDER_A_HEADING):
        if not above or not above.has_digits:
            break
        above = None if re.search(r"[^\W\d]{4}", above.text) else above.above
    is_heading = above and not above.has_digits and above.text.count(" ") < CAPTION_WORDS
    return above if is_heading and above and not re.search(r": *\S", above.text) else None


def _exact_caption(caption: Topics) -> list[str]:
    """A caption that says nothing else, such as "date+invoice", means more than its words do one by one."""
    telling = caption.names - {"no_names", "imprint"}
    return ["+".join(sorted(telling))] if telling and len(telling) <= 3 and not caption.unknown_words else []


def place_features(span: Span, labels: Labels) -> Features:
    source = labels.source
    cell = cell_at(source, span.start)
    first_page = printed_pages(source)[0]
    features = flags(in_rows=labels.in_rows(span.start), doubtful=source.is_doubtful(span))
    if cell.line.page is not first_page[0].page:
        return features | flags(later_page=True)
    features |= step("line", cell.line.index, (2, 6, 12, 20, 35))
    features |= flags(in_last_lines=len(first_page) > 12 and cell.line.index >= len(first_page) - 4)
    features |= flags(in_top_margin=cell.line.page.has_image and cell.box.bottom < TOP_MARGIN * cell.line.page.height)
    amounts = labels.sum_lines
    return features | flags(after_total=bool(amounts) and cell.line.index > amounts[0])
