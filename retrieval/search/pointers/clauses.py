"""Cuts a chunk into clauses, and tells what each one does.

"This policy does not cover refunds. Guests wear a badge, see [Visitors](v.md)." has three: one that is only about the
document, one with words of its own, and one that directs the reader elsewhere.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from retrieval.search.pointers.references import DIRECTS, SEE, Reference
from retrieval.search.text.languages import any_of, fold
from retrieval.search.text.markup import visible

# Fewer words than this make no statement, unless they are credited to a source.
SHORTEST_STATEMENT = 6
SHORTEST_CREDITED = 3
LONGEST_INTRODUCTION = 25

MARK = "\ue000"  # stands for a reference, whose own dots and brackets would end a clause
DIGIT = re.compile(r"\d")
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

    @property
    def words_with_references(self) -> int:
        return self.words + sum(count_words(reference.label) for reference in self.references)


def clauses_of(prose: str, references: list[Reference]) -> Iterator[Clause]:
    waiting = iter(references)
    for sentence in SENTENCE_END.split(fold(visible(_marked(prose, references)))):
        is_statement = _is_credited_statement(sentence)
        clauses = [sentence] if is_statement else _split(sentence)
        for text in clauses:
            cited = list(islice(waiting, text.count(MARK)))
            role = Role.STATES if is_statement else _role(text, cited)
            yield Clause(role, count_words(text), cited)


def _marked(prose: str, references: list[Reference]) -> str:
    """The prose with a MARK in place of each reference."""
    pieces = []
    start = 0
    for reference in references:
        pieces.append(prose[start : reference.start])
        start = reference.end
    pieces.append(prose[start:])
    return MARK.join(pieces)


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
    """A sentence's clauses. "Guests sign in (see X)" and "Guests sign in, see X" are cut, and "If…, see X" is not."""
    if OPENS_WITH_SEE.match(sentence) and (cut := BUT.search(sentence)):
        return _around(cut)
    if CONDITION.match(sentence):
        return [sentence]
    if aside := ASIDE.search(sentence):
        before, after = _around(aside)
        return [before, aside[0], after]
    cut = AFTERTHOUGHT.search(sentence)
    if cut and not DIRECTS.search(sentence, 0, cut.start()):
        return _around(cut)
    if cut := EXCEPTION.search(sentence):
        return _around(cut)
    return [sentence]


def _around(cut: re.Match[str]) -> list[str]:
    return [cut.string[: cut.start()], cut.string[cut.end() :]]


def _role(clause: str, cited: list[Reference]) -> Role:
    if cited and _directs(clause, cited):
        return Role.DIRECTS
    if _only_introduces(clause):
        return Role.INTRODUCES
    if STATES.search(clause) or (DUTY.search(clause) and not cited):
        return Role.STATES
    return Role.SAYS


def _directs(clause: str, cited: list[Reference]) -> bool:
    if STATES.search(clause) and not _only_names_a_topic(clause):
        return False
    if LEADS_THERE.search(clause):
        return True
    if any(ONLY_A_PLACE.fullmatch(fold(reference.label)) for reference in cited):
        return True
    if _describes(clause, cited[0]):
        return True
    words_between_references = len(cited) - 1
    is_bare = count_words(clause) < SHORTEST_STATEMENT + words_between_references
    return is_bare and not DEFINED.search(clause)


def _only_names_a_topic(clause: str) -> bool:
    """In "See X for the 30 days' notice" and "If you cannot come, see X", the figure or rule only names the topic."""
    if OPENS_WITH_SEE.match(clause):
        return True
    return bool(CONDITION.match(clause) and SEE.search(clause))


def _describes(clause: str, reference: Reference) -> bool:
    """Whether the clause tells what another document holds, as in "The [Leave policy](leave.md) explains the rest"."""
    if reference.kind == "part":
        return False
    is_about_a_document = IS_THE_SUBJECT.match(clause) and A_DOCUMENT.search(fold(reference.label))
    return bool(is_about_a_document or DESCRIBED.search(clause))


def _only_introduces(clause: str) -> bool:
    """A question, the line above a list, or "This policy does not cover refunds"."""
    is_about_documents = ABOUT_ITSELF.match(clause) or ABOUT_OTHERS.search(clause)
    if is_about_documents and MARK not in clause:
        return count_words(clause) <= LONGEST_INTRODUCTION and not DIGIT.search(clause)
    return clause.rstrip("*_ \n").endswith(("?", ":")) and not STATES.search(clause)
