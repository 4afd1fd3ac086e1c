"""Is a chunk only a pointer? The words that send the reader elsewhere are weighed against its own.

A pointer directs the reader somewhere, states no figure or rule, and has few words of its own. "We want everyone to
rest. Read more in the [Leave policy](leave.md)." has five such words, and is one. With "Everyone has 25 days" in place
of its first sentence, it is content.
"""

import re
from dataclasses import dataclass

from reservo_site.core.messages import N_, Message
from retrieval.search.pointers.clauses import MARK, SHORTEST_STATEMENT, Role, clauses_of
from retrieval.search.pointers.references import SEE, Reference, find_references
from retrieval.search.text.languages import fold
from retrieval.search.text.markup import HIDDEN

CODE_BLOCK = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Allowance:
    """How much a pointer may say itself. `tests/benchmarks/pointers.py` fits these."""

    own_words: int = 15
    own_share: float = 0.5
    longest_direction: int = 70  # A longer clause explains something on its way to the reference.


ALLOWANCE = Allowance()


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


def check_text(text: str, min_refs: int = 2, allowance: Allowance = ALLOWANCE) -> Check:
    prose = HIDDEN.sub(" ", CODE_BLOCK.sub("\n", text)).replace(MARK, " ")
    references = tuple(find_references(prose))
    counted = _counted(references, prose, min_refs)
    if not counted:
        return Check(False, references)

    targets: list[Reference] = []
    own = sum(len(block[0].split()) for block in CODE_BLOCK.finditer(text))
    pointing = 0
    states_something = own > 0  # A code example counts as a statement.
    for clause in clauses_of(prose, counted):
        words = clause.words_with_references
        if clause.role is Role.DIRECTS:
            targets += clause.references
            surplus = max(0, clause.words - allowance.longest_direction)
            own += surplus
            pointing += words - surplus
        elif clause.role is Role.INTRODUCES:
            pointing += words
        else:
            own += words
            states_something |= clause.role is Role.STATES

    is_pointer = bool(targets) and not states_something and _says_little(own, pointing, allowance)
    return Check(is_pointer, references, tuple(targets), own, pointing)


def _counted(references: tuple[Reference, ...], prose: str, min_refs: int) -> list[Reference]:
    """Backticked ids count from `min_refs` on, and a "see" counts as one of them. Other references always count."""
    others = [reference for reference in references if reference.kind != "id"]
    ids = len(references) - len(others)
    if SEE.search(fold(prose)):
        ids += 1
    return list(references) if ids >= min_refs else others


def _says_little(own: int, pointing: int, allowance: Allowance) -> bool:
    allowed = min(allowance.own_words, allowance.own_share * (own + pointing))
    return own < SHORTEST_STATEMENT or own <= allowed
