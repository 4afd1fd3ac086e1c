"""Pairs the line numbers of look-alike findings before and after an edit."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

Pair = tuple[int, int]

# The search takes a step for each possible pair. Beyond this many, lines are paired more crudely.
MAX_STEPS = 10_000


class Chain(NamedTuple):
    score: float
    pair: Pair = (-1, -1)
    previous: "Chain | None" = None


def align(old: Sequence[int], new: Sequence[int]) -> list[Pair]:
    """Pairs of indexes into two sorted lists, as many as the shorter one has."""
    is_large = len(old) * len(new) > MAX_STEPS
    if len(old) == len(new) and (is_large or len({b - a for a, b in zip(old, new, strict=True)}) == 1):
        return [(index, index) for index in range(len(old))]
    pairs = _unmoved(old, new) if is_large else _fewest_edits(old, new)
    # What is left on both sides has moved past the others.
    old_left = sorted(set(range(len(old))) - {i for i, _ in pairs})
    new_left = sorted(set(range(len(new))) - {j for _, j in pairs})
    return [*pairs, *zip(old_left, new_left, strict=False)]


def _fewest_edits(old: Sequence[int], new: Sequence[int]) -> list[Pair]:
    """An edit shifts all lines below it alike. So a pair earns 2, less 1 if its shift is not the last pair's."""
    start = Chain(0)
    above = [start] * (len(new) + 1)
    ending_in = {0: start}
    for i, before in enumerate(old):
        row = [start]
        ended: dict[int, Chain] = {}
        for j, after in enumerate(new):
            shift = after - before
            gain = 2 - abs(shift) * 1e-9  # Between equals, the shorter move wins.
            chain = Chain(above[j].score + gain - 0.99, (i, j), above[j])
            steady = ending_in.get(shift)
            if steady and steady.pair[1] < j and steady.score + gain > chain.score:
                chain = Chain(steady.score + gain, (i, j), steady)
            ended.setdefault(shift, chain)
            row.append(max(row[j], above[j + 1], chain, key=lambda each: each.score))
        above = row
        ending_in.update(ended)
    pairs, last = [], above[-1]
    while last.previous:
        pairs.append(last.pair)
        last = last.previous
    return pairs[::-1]


def _unmoved(old: Sequence[int], new: Sequence[int]) -> list[Pair]:
    waiting: dict[int, deque[int]] = defaultdict(deque)
    for i, line in enumerate(old):
        waiting[line].append(i)
    return [(waiting[line].popleft(), j) for j, line in enumerate(new) if waiting[line]]
