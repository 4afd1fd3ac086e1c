"""Pairs the line numbers of look-alike findings before and after an edit.

An edit shifts all lines below it alike, so the best pairing is the one with the fewest different shifts. Findings on
the lines 10 and 20 may come back on 3, 15 and 25. Then 10 is paired with 15 and 20 with 25, which one edit explains,
and the finding on line 3 is another one.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

Pair = tuple[int, int]

# The search takes a step for each possible pair. Beyond this many, lines are paired more crudely.
MAX_STEPS = 10_000
# What a pair earns, and what it loses if its shift is not that of the pair before it.
PAIR_GAIN = 2
EDIT_COST = 0.99
# For each line of a shift. Between equals, the shorter move wins.
DISTANCE_COST = 1e-9


class Chain(NamedTuple):
    """Pairs in ascending order, as a linked list from the last one back."""

    score: float
    pair: Pair = (-1, -1)
    previous: "Chain | None" = None


def align(old: Sequence[int], new: Sequence[int]) -> list[Pair]:
    """Pairs of indexes into two sorted lists, as many as the shorter one has."""
    is_large = len(old) * len(new) > MAX_STEPS
    if len(old) == len(new) and (is_large or _have_one_shift(old, new)):
        return [(index, index) for index in range(len(old))]
    pairs = _unmoved(old, new) if is_large else _fewest_edits(old, new)
    # What is left on both sides has moved past the others.
    old_left = sorted(set(range(len(old))) - {i for i, _ in pairs})
    new_left = sorted(set(range(len(new))) - {j for _, j in pairs})
    return [*pairs, *zip(old_left, new_left, strict=False)]


def _have_one_shift(old: Sequence[int], new: Sequence[int]) -> bool:
    shifts = {after - before for before, after in zip(old, new, strict=True)}
    return len(shifts) == 1


def _fewest_edits(old: Sequence[int], new: Sequence[int]) -> list[Pair]:
    """Finds the best chain by dynamic programming, as for a longest common subsequence.

    There is a row for each old line, and `row[j]` is the best chain among the first `j` new lines. `ending_in` has, by
    shift, the latest chain whose last pair has that shift, since a pair can continue it without the cost of an edit.
    """
    start = Chain(0)
    above = [start] * (len(new) + 1)
    ending_in = {0: start}
    for i, before in enumerate(old):
        row = [start]
        ended: dict[int, Chain] = {}
        for j, after in enumerate(new):
            shift = after - before
            gain = PAIR_GAIN - abs(shift) * DISTANCE_COST
            chain = Chain(above[j].score + gain - EDIT_COST, (i, j), above[j])
            steady = ending_in.get(shift)
            if steady and steady.pair[1] < j and steady.score + gain > chain.score:
                chain = Chain(steady.score + gain, (i, j), steady)
            ended.setdefault(shift, chain)
            row.append(max(row[j], above[j + 1], chain, key=lambda each: each.score))
        above = row
        ending_in.update(ended)
    return _pairs_of(above[-1])


def _pairs_of(last: Chain) -> list[Pair]:
    pairs = []
    while last.previous:
        pairs.append(last.pair)
        last = last.previous
    return pairs[::-1]


def _unmoved(old: Sequence[int], new: Sequence[int]) -> list[Pair]:
    waiting: dict[int, deque[int]] = defaultdict(deque)
    for i, line in enumerate(old):
        waiting[line].append(i)
    pairs = []
    for j, line in enumerate(new):
        if waiting[line]:
            pairs.append((waiting[line].popleft(), j))
    return pairs
