"""Search, read the top hit, and search again if it is no answer and another query could do better."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

from reservo_site.core.messages import N_, Message
from retrieval.search.index import Index
from retrieval.search.loop.attempts import Attempt, Conclusion, Proposal, Reformulator, Search, Verdict, was_tried
from retrieval.search.loop.local import LocalReformulator
from retrieval.search.loop.memory import Saved, recall, recall_exactly
from retrieval.search.loop.parts import parts_of
from retrieval.search.options import DEFAULT_TUNING, Options, Tuning
from retrieval.search.ranking import Query, search_docs

PASSED = Message(N_("Stopped: the top hit says something itself."))
SAVED = Message(N_("Stopped: this is the right chunk of a saved question."))
IN_PARTS = Message(N_("The question was searched part by part."))
AT_THE_CAP = Message(N_("Stopped: the cap on attempts is reached."))
NOTHING_TO_TRY = Message(N_("Stopped: there is no other query to try."))
REPEATED = Message(N_("Stopped: the next query has the same terms as an earlier one."))


@dataclass(frozen=True)
class GivenQuery:
    """The user's own retry, which is the only one."""

    query: str

    def propose(self, attempts: Sequence[Attempt]) -> Proposal | None:
        return Proposal(self.query, Message(N_("The user typed this retry."))) if len(attempts) == 1 else None

    def conclude(self, attempts: Sequence[Attempt]) -> Conclusion:
        return Conclusion()


@dataclass(frozen=True)
class Loop:
    index: Index
    options: Options
    saved: Sequence[Saved] = ()

    def run_in_parts(self, question: str, reformulator_for: Callable[[str], Reformulator] | None = None) -> Search:
        """Each part has its own reformulator and the whole cap. A question that was saved whole is not split."""
        parts = parts_of(question, self.index.analyzer)
        if len(parts) > 1 and recall_exactly(self.index, question, self.saved):
            parts = [question]
        searches = []
        for part in parts:
            reformulator = reformulator_for(part) if reformulator_for else None
            searches.append(self.run(part, reformulator))
        if len(searches) == 1:
            return searches[0]
        conclusion = _joined([search.conclusion for search in searches])
        return Search([self._attempt(question)], IN_PARTS, conclusion, searches)

    def run(self, query: str, reformulator: Reformulator | None = None, min_attempts: int = 1) -> Search:
        """`min_attempts=2` retries even after a pass, for a person who finds the passing hit unhelpful."""
        writer = reformulator or LocalReformulator(self.index, self.options.tuning)
        attempts = [self._first_attempt(query)]

        def stop(reason: Message) -> Search:
            return Search(attempts, reason, writer.conclude(attempts))

        while attempts[-1].verdict != Verdict.CONTENT or len(attempts) < min_attempts:
            if len(attempts) >= max(self.options.max_attempts, min_attempts):
                return stop(AT_THE_CAP)
            if (proposal := writer.propose(attempts)) is None:
                return stop(NOTHING_TO_TRY)
            if was_tried(self.index, proposal.query, attempts):
                return stop(REPEATED)
            attempts.append(self._attempt(proposal.query, proposal.reason))
        return stop(SAVED if attempts[-1].saved_as else PASSED)

    def _attempt(self, query: str, reason: Message | None = None) -> Attempt:
        return Attempt(query, search_docs(self.index, query, self.options.k, tuning=self.options.tuning), reason)

    def _first_attempt(self, text: str) -> Attempt:
        """If the query repeats a saved question, that question's right chunk is the top hit."""
        attempt = self._attempt(text)
        query = Query(self.index, text, self.options.tuning)
        recalled = recall(query, self.saved)
        if recalled is None:
            return attempt
        right = query.hit(recalled.position, float(query.scores()[recalled.position]))
        others = [hit for hit in attempt.results if hit.position != right.position]
        return Attempt(text, [right, *others][: self.options.k], saved_as=recalled.question)


def _joined(conclusions: Sequence[Conclusion]) -> Conclusion:
    """All the parts' answers and citations, and the first notice."""
    answers = []
    citations: list[str] = []
    notice = None
    for conclusion in conclusions:
        if conclusion.answer:
            answers.append(conclusion.answer)
        citations += conclusion.citations
        notice = notice or conclusion.notice
    return Conclusion("\n\n".join(answers), tuple(dict.fromkeys(citations)), notice)


def search_with_retry(
    index: Index,
    query: str,
    retry_query: str | None = None,
    k: int = 3,
    max_attempts: int = 3,
    *,
    tuning: Tuning = DEFAULT_TUNING,
    reformulator: Reformulator | None = None,
    min_attempts: int = 1,
) -> Search:
    """A retry query, a reformulator or `min_attempts` is for the whole query. Otherwise it is searched in parts."""
    if max_attempts < 1:
        raise ValueError("max_attempts must be at least 1")
    loop = Loop(index, Options(k, max_attempts, **asdict(tuning)))
    writer = GivenQuery(retry_query) if retry_query else reformulator
    if writer or min_attempts > 1:
        return loop.run(query, writer, min(min_attempts, max_attempts))
    return loop.run_in_parts(query)
