"""Is a chunk only a pointer? Clauses that send the reader elsewhere are weighed against those that say something."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reservo_site.core.messages import N_, Message
from retrieval.search.documents.chunking import Chunk
from retrieval.search.pointers.references import DIRECTS, SEE, Reference, find_references
from retrieval.search.text.languages import any_of, fold
from retrieval.search.text.markup import HIDDEN, visible

# Fewer words than this make no statement.
SHORTEST_STATEMENT = 6
# One short remark does not turn a list of references into an answer.
LONGEST_REMARK, REMARK_SHARE = 15, 0.25
# A clause longer than this explains something on its way to the reference.
LONGEST_DIRECTION = 35

MARK = "\ue000"  # stands for a reference, whose own dots and brackets would end a clause
CODE_BLOCK = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.DOTALL | re.MULTILINE)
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


@dataclass(frozen=True, slots=True)
class Check:
    is_pointer: bool
    references: tuple[Reference, ...] = ()
    targets: tuple[Reference, ...] = ()  # the references that the reader is sent to
    own_words: int = 0
    pointing_words: int = 0

    @property
    def reason(self) -> Message:
        counts = {"own": self.own_words, "all": self.own_words + self.pointing_words}
        if not self.references:
            return Message(N_("It refers to nothing else."))
        if not self.targets:
            return Message(N_("It mentions other places only in passing."))
        if not self.is_pointer:
            return Message(
                N_("It refers elsewhere, but also says something itself (words: %(own)s of %(all)s)."), counts
            )
        if self.own_words:
            return Message(
                N_("It sends the reader elsewhere and says little itself (words: %(own)s of %(all)s)."), counts
            )
        return Message(N_("It only sends the reader elsewhere."))


def check_chunk(chunk: Chunk, min_refs: int) -> Check:
    return check_text(chunk.text, min_refs)


def check_text(text: str, min_refs: int = 2) -> Check:
    """Backticked ids count from `min_refs` on, and a "see" counts as one of them. Other references always count."""
    code_words = sum(len(block[0].split()) for block in CODE_BLOCK.finditer(text))
    prose = HIDDEN.sub(" ", CODE_BLOCK.sub("\n", text)).replace(MARK, " ")
    references = tuple(find_references(prose))
    ids = sum(reference.kind == "id" for reference in references)
    counted = [r for r in references if r.kind != "id" or ids + bool(SEE.search(fold(prose))) >= min_refs]
    if not counted:
        return Check(False, references)
    targets: list[Reference] = []
    own, pointing, states = code_words, 0, False
    for clause, cited in _clauses(prose, counted):
        words = _count(clause) + sum(_count(reference.label) for reference in cited)
        if _points(clause, cited):
            targets += cited
            surplus = max(0, _count(clause) - LONGEST_DIRECTION)
            own, pointing = own + surplus, pointing + words - surplus
        elif _only_introduces(clause):
            pointing += words
        else:
            own, states = own + words, states or bool(STATES.search(clause))
    says_little = own < SHORTEST_STATEMENT or own <= min(LONGEST_REMARK, REMARK_SHARE * (own + pointing))
    return Check(bool(targets) and says_little and not states, references, tuple(targets), own, pointing)


def _count(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())


def _clauses(prose: str, references: list[Reference]) -> Iterator[tuple[str, list[Reference]]]:
    """Each clause, folded and with a mark in place of each reference, and those references."""
    starts, ends = [0, *(r.end for r in references)], [*(r.start for r in references), len(prose)]
    prose = MARK.join(prose[start:end] for start, end in zip(starts, ends, strict=True))
    waiting = iter(references)
    for sentence in SENTENCE_END.split(fold(visible(prose))):
        for clause in _split(sentence):
            yield clause, [next(waiting) for _ in range(clause.count(MARK))]


def _split(sentence: str) -> list[str]:
    """In "Guests sign in (see X)" and "Guests sign in, see X", the first part is a statement. In "If…, see X" not."""
    if OPENS_WITH_SEE.match(sentence) and (cut := BUT.search(sentence)):
        return [sentence[: cut.start()], sentence[cut.end() :]]
    cut = ASIDE.search(sentence) or AFTERTHOUGHT.search(sentence)
    if not cut or CONDITION.match(sentence) or (cut.re is AFTERTHOUGHT and DIRECTS.search(sentence, 0, cut.start())):
        return [sentence]
    if cut.re is ASIDE:
        return [sentence[: cut.start()], cut[0], sentence[cut.end() :]]
    return [sentence[: cut.start()], sentence[cut.end() :]]


def _points(clause: str, cited: list[Reference]) -> bool:
    if not cited:
        return False
    # In "See X for the 30 days' notice" and "If you cannot come, see X", the figure or rule only names the topic.
    names_a_topic = OPENS_WITH_SEE.match(clause) or (CONDITION.match(clause) and SEE.search(clause))
    if STATES.search(clause) and not names_a_topic:
        return False
    if LEADS_THERE.search(clause) or any(ONLY_A_PLACE.fullmatch(fold(reference.label)) for reference in cited):
        return True
    if cited[0].kind != "part" and DESCRIBED.search(clause):
        return True
    if IS_THE_SUBJECT.match(clause) and A_DOCUMENT.search(fold(cited[0].label)) and cited[0].kind != "part":
        return True
    return _count(clause) < SHORTEST_STATEMENT + len(cited) - 1 and not DEFINED.search(clause)


def _only_introduces(clause: str) -> bool:
    """A question, the line above a list, or "This policy does not cover refunds"."""
    if (ABOUT_ITSELF.match(clause) or ABOUT_OTHERS.search(clause)) and MARK not in clause:
        return _count(clause) <= LONGEST_REMARK and not re.search(r"\d", clause)
    return clause.rstrip("*_ \n").endswith(("?", ":")) and not STATES.search(clause)
