"""Search, read the top hit, and search again if it is only a pointer or nothing matched."""

from collections.abc import Sequence
from dataclasses import dataclass

from reservo_site.core.messages import N_, Message
from retrieval.search.index import DEFAULT_TUNING, Index, Tuning, search_docs
from retrieval.search.loop.attempts import Attempt, Conclusion, Proposal, Reformulator, Search, Verdict, was_tried
from retrieval.search.loop.local import LocalReformulator

PASSED = Message(N_("Stopped: the top hit says something itself."))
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
    """`min_attempts=2` retries even after a pass, for a person who finds the passing hit unhelpful."""
    if max_attempts < 1:
        raise ValueError("max_attempts must be at least 1")
    writer = GivenQuery(retry_query) if retry_query else reformulator or LocalReformulator(index, tuning)
    attempts = [Attempt(query, search_docs(index, query, k, tuning=tuning))]

    def stop(reason: Message) -> Search:
        return Search(attempts, reason, writer.conclude(attempts))

    while attempts[-1].verdict != Verdict.CONTENT or len(attempts) < min_attempts:
        if len(attempts) >= max_attempts:
            return stop(AT_THE_CAP)
        if (proposal := writer.propose(attempts)) is None:
            return stop(NOTHING_TO_TRY)
        if was_tried(index, proposal.query, attempts):
            return stop(REPEATED)
        attempts.append(Attempt(proposal.query, search_docs(index, proposal.query, k, tuning=tuning), proposal.reason))
    return stop(PASSED)
