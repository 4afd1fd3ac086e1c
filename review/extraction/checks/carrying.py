"""What an earlier attempt still counts for, once a second look has changed the words.

A retry must not pass by dropping an amount of a failed sum, which `retries` finds out by comparing spans. A new reading
moves the spans: if "l7,5O" becomes "17,50" and a letterhead adds two lines, every later offset changes. So an earlier
result is moved onto the new words, and loses the doubts that only the old words had caused.
"""

from collections.abc import Sequence

from review.extraction.checks.verdict import judge
from review.extraction.doctypes.schema import DocType
from review.extraction.errors import Error, ErrorType
from review.extraction.page.source import Source, SourceLine, Span, within
from review.extraction.results import Entry, Place, Result


def carried_over(results: Sequence[Result], old: Source, new: Source) -> tuple[Result, ...]:
    """For a new source that has the old one's lines, perhaps with other words, and otherwise only lines of pictures."""
    move = _Move(old, new)
    return tuple(map(move.result, results))


class _Move:
    """Moves places from the old source's lines to their twins in the new one."""

    def __init__(self, old: Source, new: Source) -> None:
        self.old, self.new = old, new
        old_indexes = [line.index for line in old.lines if not line.line.is_pictured]
        kept = [line for line in new.lines if not line.line.is_pictured]
        self.twins = dict(zip(old_indexes, kept, strict=True))
        self.pictured = {(line.file, line.page.number, line.line): line for line in new.lines if line.line.is_pictured}

    def result(self, result: Result) -> Result:
        entries, changed = {}, set()
        for name, entry in result.entries.items():
            places, rivals = tuple(map(self._place, entry.places)), tuple(map(self._place, entry.rivals))
            entries[name] = entry.model_copy(update={"places": places, "rivals": rivals})
            if _printed(entry, self.old) != _printed(entries[name], self.new):
                changed.add(name)
        errors = tuple(error for error in result.errors if _outlasts(error, changed))
        return result.model_copy(update={"entries": entries, "errors": errors})

    def _place(self, place: Place) -> Place:
        line = self.old.line_at(place.span[0])
        twin = self.twins.get(line.index) or self.pictured[line.file, line.page.number, line.line]
        if twin.line.text == line.line.text:
            shift = twin.start - line.start
            span = Span(place.span[0] + shift, place.span[1] + shift)
        else:
            span = _same_words(Span(*place.span), line, twin, self.new)
        return place.model_copy(update={"span": tuple(span)})


def _same_words(span: Span, line: SourceLine, twin: SourceLine, new: Source) -> Span:
    """The span in a line that was read again: its own text where that is unchanged, or else the number in its place."""
    box = line.line.box_of(span.start - line.start, span.end - line.start)
    words = [
        Span(twin.start + offset, twin.start + offset + len(word.text))
        for word, offset in zip(twin.line.words, twin.line.offsets, strict=True)
        if word.box.x0 < box.x1 and box.x0 < word.box.x1
    ]
    if not words:
        return Span(twin.start, twin.start)
    there = Span(words[0].start, words[-1].end)
    text = line.line.text[span.start - line.start : span.end - line.start]
    if (start := new.text.find(text, *there)) >= 0:
        return Span(start, start + len(text))
    numbers = within(new.numbers, there)
    return Span(numbers[0].start, numbers[0].end) if len(numbers) == 1 else there


def _printed(entry: Entry, source: Source) -> list[str]:
    return [source[Span(*place.span)] for place in (*entry.places, *entry.rivals)]


def _outlasts(error: Error, changed_fields: set[str]) -> bool:
    """An engine judges its doubts anew. A conflict stays as long as the page still prints the same values."""
    if error.type is ErrorType.CONFLICT:
        return error.field not in changed_fields
    return error.type is not ErrorType.UNCERTAIN


def with_unsettled_sums(result: Result, replaced: Result, doc_type: DocType) -> Result:
    """For a result whose words are all new, so that nothing can be compared with those of the `replaced` one.

    A rule that failed there must now be tested, or another rule must test its field. Otherwise a wrong invoice would
    pass merely because the second reading has lost one of its amounts.
    """
    failed = {rule.name for rule in replaced.rules if rule.is_blocking}
    tested: set[str] = set()
    for rule in result.rules:
        if rule.outcome != "skipped" and len(rule.operands) > 1:
            tested.update(rule.operands)
    for rule in result.rules:
        if rule.name in failed and rule.outcome == "skipped" and rule.field not in tested:
            return judge(doc_type, result.entries, result.facts, [*result.standing, Error.of("sum_not_settled")])
    return result
