"""Fayyad and Irani's cut points (Multi-interval discretization, IJCAI 1993)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import log2

LabelCounts = Mapping[int, int]


def mdlp(counts: Sequence[LabelCounts]) -> list[int]:
    """The places i at which to cut, between `counts[i - 1]` and `counts[i]`.

    `counts` holds the rows of each label at each value, in the order of the values. Cut where the
    labels' entropy falls most, if that shortens their description, and repeat on both sides.
    """
    starts, blocks = _blocks(counts)
    cuts, pending = [], [(0, len(blocks))]
    while pending:
        start, end = pending.pop()
        if end - start < 2:
            continue
        whole = _sum(blocks[start:end])
        cut = start + _best_cut(blocks[start:end], whole)
        left = _sum(blocks[start:cut])
        if _shortens_description(whole, left, whole - left):
            cuts.append(starts[cut])
            pending += [(start, cut), (cut, end)]
    return sorted(cuts)


def _blocks(counts: Sequence[LabelCounts]) -> tuple[list[int], list[LabelCounts]]:
    """Merge each run of values that have one and the same label: no best cut lies inside it."""
    starts: list[int] = []
    blocks: list[LabelCounts] = []
    for place, here in enumerate(counts):
        if len(here) == 1 and blocks and blocks[-1].keys() == here.keys():
            blocks[-1] = {label: rows + here[label] for label, rows in blocks[-1].items()}
        else:
            starts.append(place)
            blocks.append(here)
    return starts, blocks


def _best_cut(blocks: Sequence[LabelCounts], whole: Counter[int]) -> int:
    left, rows = dict.fromkeys(whole, 0), whole.total()
    below, by_label = 0, sum(map(_xlogx, whole.values()))
    best, least = 0, float("inf")
    for place, block in enumerate(blocks[:-1], 1):
        for label, moved in block.items():
            before, others = left[label], whole[label] - left[label]
            by_label += _xlogx(before + moved) - _xlogx(before)
            by_label += _xlogx(others - moved) - _xlogx(others)
            left[label] += moved
            below += moved
        bits = _xlogx(below) + _xlogx(rows - below) - by_label
        if bits < least - 1e-9 * rows:
            best, least = place, bits
    return best


def _shortens_description(whole: Counter[int], left: Counter[int], right: Counter[int]) -> bool:
    saved = _bits(whole) - _bits(left) - _bits(right)
    parts = ((whole, -1), (left, 1), (right, 1))
    codes = sum(sign * len(part) * _bits(part) / part.total() for part, sign in parts)
    return saved > log2(whole.total() - 1) + log2(3 ** len(whole) - 2) + codes


def _sum(blocks: Sequence[LabelCounts]) -> Counter[int]:
    whole: Counter[int] = Counter()
    for block in blocks:
        for label, rows in block.items():
            whole[label] += rows
    return whole


def _bits(counts: Counter[int]) -> float:
    """The rows times their entropy."""
    return _xlogx(counts.total()) - sum(map(_xlogx, counts.values()))


@lru_cache(maxsize=1 << 16)
def _xlogx(rows: int) -> float:
    return rows * log2(rows) if rows else 0.0
