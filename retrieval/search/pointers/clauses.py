"""Cuts a chunk into clauses, and tells what each one does.

"This policy does not cover refunds. Guests wear a badge, see [Visitors](v.md)." has three: one that is only about the
document, one with words of its own, and one that directs the reader elsewhere.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from retrieval.search.pointers.references import DIRECTS, SEE, Reference
from retrieval.search.text.languages import any_of, fold
from retrieval.search.text.markup import visible

# Fewer words than this make no statement, unless they are credited to a source.
SHORTEST_STATEMENT = 6
SHORTEST_CREDITED = 3
LONGEST_INTRODUCTION = 25

MARK = "\ue000"  # stands for a reference, whose own dots and brackets would end a clause
SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!\b\w\.)(?<!\bcf\.)[*_\"”]*\s+|\n\s*\n|\n(?=[ \t]*(?:[-*+|>]|\d+[.)]) )")
ASIDE = re.compile(rf"\([^()]*{MARK}[^()]*\)")
AFTERTHOUGHT = re.compile(rf"(?:,|\s[—–-])\s*(?=(?:\w+ )?{DIRECTS.pattern})")
BUT = re.compile(rf"(?:,|\s[—–-])\s*(?={any_of('but')}\b)|\s[—–]\s")
_LABEL = r"\W*(?:(?:\w+ ){0,2}\w+[*_]*:\W*)?"  # such as "Related policies:"
OPENS_WITH_SEE = re.compile(rf"{_LABEL}(?:{any_of('please')} )?{SEE.pattern}")
CONDITION = re.compile(rf"{_LABEL}{any_of('conditions')}\b")
TIME = re.compile(rf"\b(?:\d\d?:\d\d|{any_of('time')})\b")
MONEY = re.compile(rf"[$€£] ?\d|\d ?[€£%]|\b{any_of('money')}\b")
STATES = re.compile(rf"{TIME.pattern}|{MONEY.pattern}|\b{any_of('rules')}\b")
ABOUT_ITSELF = re.compile(rf"\W*{any_of('this')} (?:\w+ )?(?:{any_of('documents')}|{any_of('parts')})\b")
ABOUT_OTHERS = re.compile(
    rf"\b{any_of('other')} (?:\w+ )?{any_of('documents')}\b|{any_of('documents')} {any_of('other')}\b"
)
IS_THE_SUBJECT = re.compile(rf"^\W*?(?:{any_of('articles')} )?[*_]*{MARK}")
DESCRIBED = re.compile(rf"^\W*?{MARK}[*_]*\s*[:—–(-]|{MARK}[*_]* (?:\w+ )?{any_of('tells')}\b")
DEFINED = re.compile(rf"{MARK}[*_]* (?:\w+ )?{any_of('is')}\b")
A_DOCUMENT = re.compile(rf"\b{any_of('documents')}\b")
ONLY_A_PLACE = re.compile(any_of("here"))
# A cue that opens the clause or stands near the reference, or a short clause that ends by saying where.
LEADS_THERE = re.compile(
    rf"^\W*(?:\w+ ){{0,2}}{DIRECTS.pattern}|{DIRECTS.pattern}\S*(?:\s+\S+){{0,10}}\s*{MARK}"
    rf"|^\s*(?:\S+\s+){{0,8}}\S*(?::|\b{any_of('places')})\s+(?:{any_of('articles')} )?{MARK}\W*$"
)
_CREDIT = rf"{any_of('credits')} (?:\S+ ){{0,4}}?[*_]*{MARK}"
CREDITED_AFTER = re.compile(rf"(?:,|\s[—–-]|\s\()\s*(?={_CREDIT})")
CREDITED_BEFORE = re.compile(rf"\W*{_CREDIT}[*_]*,")
EXCEPTION = re.compile(rf",\s*(?={any_of('exceptions')}\b)")
DUTY = re.compile(rf"\b{any_of('duties')}\b")
DUTY_AFTER = re.compile(rf"{MARK},[^{MARK}]*\b{any_of('duties')}\b[^{MARK}]*$")


class Role(Enum):
    DIRECTS = auto()  # sends the reader to its references
    INTRODUCES = auto()  # a question, the line above a list, or a remark about the documents themselves
    SAYS = auto()  # has words of its own
    STATES = auto()  # gives a figure or a rule, which may be all that the reader needs


@dataclass(frozen=True, slots=True)
class Clause:
    role: Role
    words: int  # without those of its references
    references: list[Reference]


def clauses_of(prose: str, references: list[Reference]) -> Iterator[Clause]:
    starts = [0, *(reference.end for reference in references)]
    ends = [*(reference.start for reference in references), len(prose)]
    marked = MARK.join(prose[start:end] for start, end in zip(starts, ends, strict=True))
    waiting = iter(references)
    for sentence in SENTENCE_END.split(fold(visible(marked))):
        is_statement = _is_credited_statement(sentence)
        for text in [sentence] if is_statement else _split(sentence):
            cited = [next(waiting) for _ in range(text.count(MARK))]
            yield Clause(Role.STATES if is_statement else _role(text, cited), count_words(text), cited)


def count_words(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())


def _is_credited_statement(sentence: str) -> bool:
    """As in "Guests wear a badge, as described in X" and "Under X, guests must wear a badge"."""
    if DUTY_AFTER.search(sentence):
        return True
    if credit := CREDITED_BEFORE.match(sentence):
        statement = sentence[credit.end() :]
    elif credit := CREDITED_AFTER.search(sentence):
        statement = sentence[: credit.start()]
    else:
        return False
    sends_elsewhere = MARK in statement or DIRECTS.search(statement) or _only_introduces(statement)
    return count_words(statement) >= SHORTEST_CREDITED and not sends_elsewhere


def _split(sentence: str) -> list[str]:
    """In "Guests sign in (see X)" and "Guests sign in, see X", the first part is a statement. In "If…, see X" not."""
    if OPENS_WITH_SEE.match(sentence) and (cut := BUT.search(sentence)):
        return [sentence[: cut.start()], sentence[cut.end() :]]
    if CONDITION.match(sentence):
        return [sentence]
    if aside := ASIDE.search(sentence):
        return [sentence[: aside.start()], aside[0], sentence[aside.end() :]]
    cut = AFTERTHOUGHT.search(sentence)
    if cut and not DIRECTS.search(sentence, 0, cut.start()):
        return [sentence[: cut.start()], sentence[cut.end() :]]
    if cut := EXCEPTION.search(sentence):
        return [sentence[: cut.start()], sentence[cut.end() :]]
    return [sentence]


def _role(clause: str, cited: list[Reference]) -> Role:
    if cited and _directs(clause, cited):
        return Role.DIRECTS
    if _only_introduces(clause):
        return Role.INTRODUCES
    if STATES.search(clause) or (DUTY.search(clause) and not cited):
        return Role.STATES
    return Role.SAYS


def _directs(clause: str, cited: list[Reference]) -> bool:
    # In "See X for the 30 days' notice" and "If you cannot come, see X", the figure or rule only names the topic.
    names_a_topic = OPENS_WITH_SEE.match(clause) or (CONDITION.match(clause) and SEE.search(clause))
    if STATES.search(clause) and not names_a_topic:
        return False
    if LEADS_THERE.search(clause):
        return True
    if any(ONLY_A_PLACE.fullmatch(fold(reference.label)) for reference in cited):
        return True
    if cited[0].kind != "part":
        is_about_a_document = IS_THE_SUBJECT.match(clause) and A_DOCUMENT.search(fold(cited[0].label))
        if is_about_a_document or DESCRIBED.search(clause):
            return True
    is_bare = count_words(clause) < SHORTEST_STATEMENT + len(cited) - 1
    return is_bare and not DEFINED.search(clause)


def _only_introduces(clause: str) -> bool:
    """A question, the line above a list, or "This policy does not cover refunds"."""
    if (ABOUT_ITSELF.match(clause) or ABOUT_OTHERS.search(clause)) and MARK not in clause:
        return count_words(clause) <= LONGEST_INTRODUCTION and not re.search(r"\d", clause)
    return clause.rstrip("*_ \n").endswith(("?", ":")) and not STATES.search(clause)
