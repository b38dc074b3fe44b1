"""Shares rows among stratified folds, as cards are shuffled and dealt.

A *unit* is a set of rows that must stay together: a group, or a row and its copies. Each unit is
one card. Any other row is a card of its own, so a row of weight w may reach several folds. The deck
is sorted by label and shuffled within each, so dealing it in turn gives stratified folds.

Equal rows must fall by chance too. If each fold got an even share of them, the held-out rows would
mirror the training rows, and bear out every accident in them.
"""

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.copies import Copies
from roughsql.table.decision_table import GROUP, DecisionTable
from roughsql.table.hashing import PRIME, scramble
from roughsql.table.patterns import ROW_WEIGHT, Patterns

FOLD = "fold"
MOST_PARTS = 32
"""A pile of up to so many cards is shuffled card by card. Counts may be 10¹², so a larger one is
shuffled in 8 to 32 packets, enough for its shares to be spread much as chance would spread them."""
STRIDE = 1_000_003
"""Keeps the numbers of a unit's parts away from those of its other strata."""
MOST_STRATA = 32
"""A numeric decision is stratified by this many ranges of equal rows, if the rows are enough."""

PILE = ("unit", "pile_label", "pile_weight")
"""What is dealt as one run of cards: a unit, or the equal rows of a pattern that is none."""


def share(patterns: Patterns, n: Expr, fold: Expr) -> list[Expr]:
    """Says that `n` copies of a row of `patterns.keys` go to `fold`."""
    key = (q.named(q.col(name), f"share_{name}") for name in patterns.key)
    return [*key, q.named(n, "share"), q.named(q.bigint(fold), "share_fold")]


def in_piles(table: DecisionTable, rows: Relation, copies: Copies, decks: int, folds: int) -> Query:
    """The rows with their `stratum`, their PILE, and `whole`: 1 if that is a unit, else 0.

    Units of groups are odd and the others even, so that their numbers never meet.
    """
    n, y, pattern = q.cols(["n", "y", "pattern"])
    stratum: Expr = y
    if table.numeric:
        deck = [pattern % decks]
        below = q.total_over(n, deck, [y]) - q.total_over(n, [*deck, y])
        everything = q.total_over(n, deck)
        # Ranges of fewer than two rounds of cards would leave nothing to chance.
        strata = q.smaller(2 + q.whole_division(everything, 4 * folds), MOST_STRATA)
        stratum = q.whole_division(below * strata, everything)
    copied = q.total_over(n, [pattern]) <= copies.most
    in_group = [(q.not_null(q.col(GROUP)), q.col("member_of") * 2 + 1)] if table.group else []
    unit = q.case(*in_group, (copied, pattern * 2))
    marked = q.select([q.star(), q.named(stratum, "stratum"), q.named(unit, "own_unit")], rows)

    whole = q.not_null(q.col("own_unit"))
    pile = [
        q.case((whole, q.col("own_unit")), default=pattern * 2),
        q.case((whole, 0), default=y),
        q.case((whole, 0), default=q.col(ROW_WEIGHT) if table.fractional else 1),
    ]
    named = [q.named(item, name) for item, name in zip(pile, PILE, strict=True)]
    return q.select([q.star(), *named, q.named(q.case((whole, 1), default=0), "whole")], marked)


def shuffled_shares(
    patterns: Patterns, rows: Query, copies: Copies, decks: int, folds: int, seed: int
) -> Query:
    """A `share` for each row of `in_piles` and each fold that gets some of it."""
    engine, n = patterns.table.engine, q.col("n")
    parts = _in_parts(_piles(rows, copies), engine.constants(part=range(MOST_PARTS + 1)))
    keys = [q.named(q.col(name), f"dealt_{name}") for name in (*PILE, "cards")]
    got = _cards_of_fold(folds)
    hands = q.grouped(
        [*keys, q.col(FOLD)],
        [q.named(q.total(got), "hand")],
        _placed(parts, decks, seed),
        q.join(engine.constants(**{FOLD: range(folds)}), "f"),
        where=got > 0,
    )
    same_pile = q.all_of(q.col(name).eq(q.col(f"dealt_{name}")) for name in PILE)
    taken = q.col("hand") * q.whole_division(n, q.col("dealt_cards"))
    return q.select(share(patterns, taken, q.col(FOLD)), rows, q.join(hands, "p", same_pile))


def _piles(rows: Query, copies: Copies) -> Query:
    """Each PILE once, with its `cards`, and as `sibling` its place among those of its pattern."""
    n, stratum, whole = q.col("n"), q.col("stratum"), q.col("whole").eq(1)
    summary = {
        "low": q.minimum(stratum),
        "high": q.maximum(stratum),
        "unit_rows": q.case((whole, q.total(n)), default=0),
        "cards": q.case((whole, 1), default=q.whole_division(q.total(n), copies.times)),
    }
    summed = [q.named(item, name) for name, item in summary.items()]
    piles = q.grouped(q.cols([*PILE, "whole"]), summed, rows)
    sibling = q.total_over(q.lit(1), q.cols(["unit", "low"]), q.cols(PILE[1:])) - 1
    return q.select([q.star(), q.named(sibling, "sibling")], piles)


def _in_parts(piles: Query, numbers: Relation) -> Query:
    """Each `part` of each pile, with its `size` in cards and whether it is a `packet`.

    A fold's share of c single cards varies as much as that of c / s² packets of s cards. So a large
    pile has so many packets, and one last part with the rest, of which each fold gets as much.
    """
    cards, part, each, count = q.cols(["cards", "part", "cards_a_part", "parts"])
    root = exp.Ceil(this=exp.Sqrt(this=q.double(cards) * q.lit(1 / MOST_PARTS)))
    sized = q.select([q.star(), q.named(q.bigint(root), each.name)], piles)
    counted = q.select([q.star(), q.named(q.whole_division(cards, each * each), count.name)], sized)
    size = q.case((part < count, each), default=cards - count * each)
    packet = q.case((q.all_of([part < count, each > 1]), 1), default=0)
    has_part = part < count + q.case((each > 1, 1), default=0)
    items = [q.star(), q.named(size, "size"), q.named(packet, "packet")]
    return q.select(items, counted, q.small(q.join(numbers, "k", has_part)))


def _placed(parts: Query, decks: int, seed: int) -> Query:
    """A part's cards have the places after `last_card - size` up to `last_card` in its stack, which
    has `stack_cards`. Each stratum's packets make one stack, and all else of a deck another."""
    unit, low, size, packet = q.cols(["unit", "low", "size", "packet"])
    deck = q.whole_division(unit, 2) % decks
    stack = [deck, packet * (low + 1)]
    # Units that share a hash differ in the quotient, and each stratum is shuffled in its own way.
    own = (q.col("sibling") * (MOST_PARTS + 1) + q.col("part")) * STRIDE
    shuffled = scramble(unit + q.whole_division(unit, PRIME) + low + own, seed)
    # Units of like size lie side by side, so that the folds get about equal rows.
    order = [low, *q.cols(["high", "unit_rows"]), shuffled, *q.cols([*PILE, "part"])]
    places = {
        "last_card": q.total_over(size, stack, order) + deck * (1 - packet),
        "stack_cards": q.total_over(size, stack),
    }
    named = [q.named(item, name) for name, item in places.items()]
    return q.select([*q.cols([*PILE, "cards"]), size, packet, *named], parts)


def _cards_of_fold(folds: int) -> Expr:
    """How many of a placed part's cards FOLD gets. A stack of packets is cut into equal heaps, so
    that most packets stay whole. The other stack is dealt in turn."""
    last, size, fold = q.cols(["last_card", "size", FOLD])
    in_turn = q.whole_division(last + fold, folds) - q.whole_division(last + fold - size, folds)

    def before(heap: Expr) -> Expr:
        start = q.whole_division(q.col("stack_cards") * heap, folds)
        # Older sqlglot would write a - (b - c) without its brackets.
        return exp.Paren(this=q.smaller(last, start) - q.smaller(last - size, start))

    return q.case((q.col("packet").eq(1), before(fold + 1) - before(fold)), default=in_turn)
