"""An invoice's number and date, which often stand in its title and under no label."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from review.extraction.doctypes.schema import Field
from review.extraction.engines.local import by_label
from review.extraction.engines.local.finds import Find, has_empty_label, printed_lines, printed_under, says
from review.extraction.engines.local.invoice.parties import Parties
from review.extraction.page.analysis import remembered
from review.extraction.page.labels import IDENTIFIER, Labelled, Labels
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.rank import Rank
from review.extraction.page.source import Source, SourceLine, Span, within
from review.extraction.text.folding import bare, fold
from review.extraction.text.languages import any_of, pattern, words

HEAD_LINES = 30
LINES_NEAR_TITLE = 2
LONG_NUMBER = 20
GOES_ON = re.compile(r"[ /-]*[^\s(]*\d| [/-] \w|-$| [A-Z]{1,2}$| [a-z]{2,3} \d\d?$")
GROUPS = re.compile(r"(?: (?:\d[\w./-]*|[A-Z]{1,2})){1,3}")
TIME_OF_DAY = re.compile(r"(?<![\d:])[012]?\d ?: ?[0-5]\d")
PLACE_OR_NOTHING = re.compile(r"[^:]*, (?:\w{1,3} )?|(?:(?![^\W\d]{4}).)*")
LEADS_TO_DATE = re.compile(r" {1,2}(?:[^\W\d]+ {1,2}){1,2}")


def numbers(field: Field, labels: Labels) -> list[Find]:
    source = labels.source
    found = list(printed_under(labels, field.name))
    finds = [_checked(find, found, source) for find in by_label.candidates(field, labels)]
    titled = list({source[number]: number for number in _titled(labels)}.values())
    in_titles = [Find.at(source, number).sure_if(len(titled) == 1 and _is_whole(number, source)) for number in titled]
    if any(each.rank.tight for each in found):
        return _unless_corrected(finds + in_titles, found, source, *(source[number] for number in titled))
    if in_titles + finds:
        return in_titles + finds
    near = _near_the_title(labels)
    return [Find.at(source, number).sure_if(len(near) == 1) for number in near] or list(_over_the_date(labels))


def _unless_corrected(finds: list[Find], found: Sequence[Labelled], source: Source, *more: str) -> list[Find]:
    """A credit note prints the number and date of the invoice that it corrects, under the clearest labels."""
    values = {*more, *(each.value.readings[0] for each in found if each.rank.tight)}
    best = max(found, key=lambda each: each.rank)
    cells = (cell for line in source.lines[:HEAD_LINES] for cell in line.cells)
    titles = (pattern("corrections").match(source.folded, *cell) for cell in cells)
    is_open = len(values) > 1 and not says("corrections", best.label, source) and any(titles)
    return [find.sure_if(not is_open) for find in finds]


def one_for_each_title(labels: Labels) -> list[Find]:
    """Pages whose titles have different numbers are different documents."""
    source = labels.source
    by_page = {id(source.line_at(number.start).page): number for number in reversed(_titled(labels))}
    return [Find.at(source, number) for number in sorted({source[n]: n for n in by_page.values()}.values())]


@remembered
def _titled(labels: Labels) -> list[Span]:
    return list(_in_titles(labels))


def _checked(find: Find, found: Sequence[Labelled], source: Source) -> Find:
    """The whole number, and in doubt if it may go on, or may be the year of "Invoice 2026"."""
    place = next((each for each in found if source[each.value.span] == find.value), None)
    if not place:
        return find
    number = place.value.span
    cell = source.cell_at(number.start)
    is_own_cell = cell.start == number.start and place.rank is Rank.STRONG_TIGHT and not within(source.dates, cell)
    if is_own_cell and GROUPS.fullmatch(source.text, number.end, cell.end):
        number = cell
    if place.below:
        number = _with_series(place.label, number, source)
    is_year = place.rank < Rank.STRONG and any(
        str(day.year) == find.value for date in source.dates for day in date.by_order.values()
    )
    whole = find if number == place.value.span else Find.at(source, number)
    return whole.sure_if(find.sure and not is_year and _is_whole(number, source))


def _with_series(label: Span, number: Span, source: Source) -> Span:
    """A series in the column before it is part of the number: A 12."""
    heading, series = _cell_before(label, source), _cell_before(number, source)
    has_series = heading and series and pattern("series").fullmatch(source.folded, *heading)
    return Span(series.start, number.end) if series and has_series else number


def _is_whole(number: Span, source: Source) -> bool:
    """Another group of digits after it, or under it, may be part of it."""
    cell = source.cell_at(number.end - 1)
    dates = within(source.dates, Span(number.end, cell.end))
    if GOES_ON.match(source.text, number.end, dates[0].start if dates else cell.end):
        return False
    under = source.cell_below(number, by_label.PARAGRAPH_REACH) if number.end == cell.end else None
    is_long = number.end - number.start >= LONG_NUMBER
    return not (under and is_long and re.fullmatch(r"\S*\d\S*", source[under]) and not within(source.dates, under))


def _cell_before(span: Span, source: Source) -> Span | None:
    return next((cell for cell in reversed(source.line_at(span.start).cells) if cell.end < span.start), None)


def _in_titles(labels: Labels) -> Iterator[Span]:
    """As in "Schlussrechnung (380) Nr. 17", or "# 17" under the title."""
    source = labels.source
    number_field = labels.doc_type.by_name.get("invoice_number")
    if not number_field or not (titles := frozenset(map(fold, number_field.weak_labels))):
        return
    sign = rf"(?<!\w)(?:{any_of(words('number_words'))})(?![^\W\d])[.: ]*"
    title = re.compile(
        rf"(?:^|  )(?:[^\W\d]+ ){{0,2}}[^\W\d]*(?:{any_of(titles)})(?: (?!{sign})[^\W\d]+)?(?: ?\([^()]*\))*"
    )
    for line in _heads(source):
        if not (match := title.search(source.folded[line.start : line.end])):
            continue
        end = line.start + match.end()
        after = re.compile(rf" +{sign}").match(source.folded, end, line.end)
        if not after and end == source.cell_at(end - 1).end and (under := source.cell_below(source.cell_at(end - 1))):
            after = re.compile(rf"(?:{sign})?").match(source.folded, *under)
        number = _code_at(after.end(), source, whole=not after[0]) if after else None
        if number and all(found.field == number_field.name for found in labels.at(number)):
            yield number


def _heads(source: Source) -> Iterator[SourceLine]:
    """The upper lines of each page."""
    seen: Counter[int] = Counter()
    for line in printed_lines(source):
        seen[id(line.page)] += 1
        if seen[id(line.page)] <= HEAD_LINES:
            yield line


def _code_at(start: int, source: Source, whole: bool) -> Span | None:
    cell = source.cell_at(start)
    code = IDENTIFIER.match(source.text, start, cell.end)
    if not code or not re.search(r"\d", code[0]) or (whole and code.end() < cell.end):
        return None
    span = Span(*code.span())
    is_date = any(date.start <= span.start and span.end <= date.end for date in within(source.dates, span))
    return None if is_date else span


def _near_the_title(labels: Labels) -> list[Span]:
    """Beside or below a bare "Number", near the title or the date. In a party's block it is another number."""
    source, field = labels.source, labels.doc_type.by_name.get("invoice_number")
    titles = {bare(title) for title in field.weak_labels} if field else set()
    head = printed_lines(source)[:HEAD_LINES]
    at = [line.index for line in head if any(bare(source[cell]) in titles for cell in line.cells)]
    dated = (found for found in printed_under(labels, "issue_date") if found.rank.tight)
    at += [source.line_at(found.label.start).index for found in dated] if at else []
    near = (line for line in head if any(abs(line.index - index) <= LINES_NEAR_TITLE for index in at))
    cells = (cell for line in near if not labels.is_header(line.index) for cell in line.cells)
    found = (_by_number_word(cell, source) for cell in cells if not Parties.of(labels).side(cell.start))
    return [number for number in found if number and all(f.field == "invoice_number" for f in labels.at(number))]


def _by_number_word(cell: Span, source: Source) -> Span | None:
    """The "No. 8" of an address has neither a colon nor a cell of its own."""
    sign = re.compile(rf"(?:{any_of(words('number_words'))})(?![^\W\d])\.?(?P<pair>/[^\W\d]+)?(?: ?: ?|$)")
    if not (label := sign.match(source.folded, *cell)):
        return None
    if label.end() < cell.end:
        return _code_at(label.end(), source, whole=not label["pair"])
    beside = next((other for other in source.line_at(cell.start).cells if other > cell), None)
    if beside and (number := _code_at(beside.start, source, whole=not label["pair"])):
        return number
    under = source.cell_below(cell)
    number = under and _code_at(under.start, source, whole=not label["pair"])
    return _with_series(cell, number, source) if number else None


def _over_the_date(labels: Labels) -> Iterator[Find]:
    """Under a title that the type does not know, a code that stands alone over the date's label."""
    source = labels.source
    for found in printed_under(labels, "issue_date"):
        index = source.line_at(found.label.start).index
        for line in reversed(source.lines[max(0, index - 4) : index] if found.below else ()):
            for cell in line.cells:
                is_flush = abs(source.boxes(cell)[0].x0 - source.boxes(found.label)[0].x0) < 4
                if is_flush and not labels.at(cell) and (code := _code_at(cell.start, source, whole=True)):
                    yield Find.at(source, code).sure_if(False)


def issue_dates(field: Field, labels: Labels) -> list[Find]:
    finds = by_label.candidates(field, labels)
    beside_number = [_find(printed, labels) for printed in _beside_number(field, labels)][:1]
    found = list(printed_under(labels, field.name))
    ranks = {each.rank for each in found}
    if Rank.STRONG_TIGHT in ranks:
        return _unless_corrected(finds + beside_number, found, labels.source)
    loose = _unlabelled(field, labels)
    if Rank.WEAK_TIGHT in ranks:
        # A bare "Date" does not outweigh another day in the title, or beside the time of day.
        others = {
            find.value
            for find in beside_number + loose
            if find.sure and (find in beside_number or TIME_OF_DAY.search(find.quote))
        }
        return [find.sure_if(others <= {find.value}) for find in finds] + beside_number
    if len({find.value for find in finds + loose}) == 1 and loose:
        return beside_number + [find for find in finds if find.sure] + loose
    return beside_number + finds + loose


def _find(printed: Printed, labels: Labels) -> Find:
    return Find.at(labels.source, printed.span, str(printed.readings[0]))


def _beside_number(field: Field, labels: Labels) -> Iterator[Printed]:
    """As in "Facture n° 17 du 2 juillet 2026"."""
    source = labels.source
    spans = [found.value.span for found in printed_under(labels, "invoice_number") if found.rank.tight]
    for number in [*spans, *_titled(labels)] or _near_the_title(labels):
        for date in printed_values(field, Span(number.end, source.line_at(number.start).end), source)[:1]:
            between = source.folded[number.end : date.span.start]
            is_led = LEADS_TO_DATE.fullmatch(between) and between.split()[-1] in words("connectors")
            if (is_led or between.strip() == "/") and _is_free(date, field, labels):
                yield date


def _is_free(date: Printed, field: Field, labels: Labels) -> bool:
    return all(found.field == field.name for found in labels.at(date.span))


def _unlabelled(field: Field, labels: Labels) -> list[Find]:
    """A till prints the time of day beside the date. A date after some other label may be any date."""
    source = labels.source
    lines = printed_lines(source)
    dates = printed_values(field, Span(0, lines[-1].end), source) if lines else []
    points: Counter[object] = Counter()
    first: dict[object, Printed] = {}
    for date in (date for date in dates if _is_free(date, field, labels)):
        line = source.line_at(date.span.start)
        before = source.text[source.cell_at(date.span.start).start : date.span.start]
        is_plain = PLACE_OR_NOTHING.fullmatch(before) and not labels.in_rows(date.span.start)
        is_plain = is_plain and not source.text.endswith(":  ", line.start, date.span.start)
        first.setdefault(date.readings[0], date)
        points[date.readings[0]] += 2 if TIME_OF_DAY.search(line.line.text) else bool(is_plain)
    ranked = points.most_common(by_label.MAX_CANDIDATES)
    runner_up = ranked[1][1] if len(ranked) > 1 else 0
    is_open = has_empty_label(labels, field.name)
    return [_find(first[day], labels).sure_if(count > 2 * runner_up and not is_open) for day, count in ranked]
