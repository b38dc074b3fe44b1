"""From a decision table to its rules.

SQL works out the approximations on all rows. The covering loop, which would take a statement for
each condition, runs on the bits of the distinct rows. If those are too many it runs on a sample,
and SQL then finds the rows that the rules get wrong, which join the sample, until there are none.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from roughsql.bitsets import as_bits
from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.models.rules.rule import DecisionRule
from roughsql.models.rules.voting import Ballot
from roughsql.options import Comparing, Modelling
from roughsql.rough.granules.clauses import fingerprint
from roughsql.rough.granules.rows import weight
from roughsql.rough.relations.base import RowRelation, Target
from roughsql.rough.relations.dominance import AT_LEAST, Dominance
from roughsql.rough.relations.matching import ANY
from roughsql.rough.relations.method import MOST_LABELS, relate
from roughsql.rough.rules.blocks import Blocks, Test
from roughsql.rough.rules.lem2 import Concept, Conditions, DomLem, Mlem2, Tests, cover, needed
from roughsql.rough.rules.wording import conditions_of, refuse_unwritable
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Row
from roughsql.sql.syntax import Expr
from roughsql.table.binning import Binning
from roughsql.table.coded import code, code_name, code_table
from roughsql.table.concepts.counts import Counts
from roughsql.table.decision_table import DecisionTable
from roughsql.table.labels import label_texts
from roughsql.table.scans import batches

MOST_RULES = 5000
"""More than anyone reads, and about as many as an engine can score in one statement."""
MOST_WORK = 2 * 10**10
"""Conditions scored times distinct rows: about half a minute, and as much for each fold."""
RULES_A_FORECAST = 25
"""After each so many rules, their pace shows whether a limit will be passed."""
MOST_ROWS, FIRST_ROWS = 100_000, 10_000
"""Distinct rows. Up to the first number all are covered at once. Beyond it a sample starts with the
second, and grows by as many at most in a round."""
SUMS_A_STATEMENT = 1000
"""PostgreSQL allows 1,664 columns in a result."""


class Found(NamedTuple):
    target: int
    tests: Tests


def induce(
    table: DecisionTable, binning: Binning, comparing: Comparing, options: Modelling
) -> Ballot:
    """The rules, strongest first. Those that the caps of `options` rule out are left out."""
    if len(table.labels) > MOST_LABELS:
        raise InputError(
            f"{table.decision!r} has {len(table.labels):,} labels, and rules can be learnt for at"
            f" most {MOST_LABELS}. Use --model tree."
        )
    relation = relate(code_table(table, binning), comparing)
    refuse_unwritable(relation)
    induction = _Induction(relation, options)
    found, counted = induction.run()
    texts = label_texts(table)
    labels = [texts[y] for y in induction.order]
    rules = []
    for (place, tests), rows in zip(found, counted, strict=True):
        target = induction.targets[place]
        counts = Counts.of_labels({x: n * table.scale for x, n in zip(labels, rows, strict=True)})
        conditions = conditions_of(tests, relation)
        rules.append(DecisionRule(0, conditions, counts, labels[target.label], target.direction))
    rules = [
        rule
        for rule in sorted(rules, key=lambda rule: (-rule.right(labels), len(rule.conditions)))
        if rule.counts.rows >= (options.min_rows or 0)
        and len(rule.conditions) <= (options.max_conditions or math.inf)
    ]
    rules = [replace(rule, id=id_) for id_, rule in enumerate(rules[: options.max_rules], 1)]
    everyone = Counts.of_labels(
        {x: y.rows * table.scale for x, y in zip(texts, table.labels, strict=True)}
    )
    order = labels if isinstance(relation, Dominance) else ()
    return Ballot(rules, everyone, texts, order, table.scale / table.weighting_efficiency)


class _Induction:
    def __init__(self, relation: RowRelation, options: Modelling) -> None:
        self.relation, self.options, self.engine = relation, options, relation.engine
        self.table, self.columns = relation.table, relation.columns
        self.order = relation.order
        self.is_variable = isinstance(relation, Dominance) and relation.consistency > 0
        """Whether a rule may go beyond its approximation, within its union and a slack."""
        self.targets, flags = relation.approximations(options.possible)
        codes = [code_name(column) for column in self.columns]
        self.names = [*codes, "y", "w", *(f"t{place}" for place in range(len(self.targets)))]
        distinct = q.grouped(q.cols([*codes, "y"]), [weight()], relation.codes(relation.coded))
        held = self.table.engine.hold(distinct)
        rows = relation.packed(self.engine.take_over(held.engine, held.relation), codes)
        chance = q.named(fingerprint(relation.layout, table="t"), "chance")
        items = q.cols([*codes, "y", "w"], "t")
        items += [q.named(q.call("COALESCE", q.col(x), 0), x) for x in self.names[len(items) :]]
        flagged = q.join(flags, "m", q.same([*relation.words, "y"]), left=True)
        self.rows = self.engine.materialize(q.select([*items, chance], rows, flagged))
        """(c0…, y, w, t0…, chance): the distinct rows, and the approximations that have each."""
        self.size = held.size

    def run(self) -> tuple[list[Found], list[list[int]]]:
        """The rules, and each one's rows of each label."""
        if self.size <= MOST_ROWS:
            found, blocks, labels = self._learn(self._fetch(None, MOST_ROWS))
            covered = (blocks.meeting(rule.tests) for rule in found)
            return found, [[blocks.weight(rows & own) for own in labels] for rows in covered]
        rows = self._fetch(None, FIRST_ROWS)
        while True:
            found = self._learn(rows)[0]
            self.engine.progress.stage(f"Checking {len(found):,} rules on all rows")
            if not (wrong := self._fetch(self._is_wrong(found), FIRST_ROWS)):
                return found, self._count(found)
            if len(rows := rows + wrong) > MOST_ROWS:
                raise _too_many(f"{MOST_ROWS:,} rows to learn from")

    def _fetch(self, where: Expr | None, most: int) -> list[Row]:
        order = q.cols(["chance", *self.names[: len(self.columns) + 1]])
        return self.engine.fetch(
            q.select(q.cols(self.names), self.rows, where=where, order=order, limit=most)
        )

    def _learn(self, rows: Sequence[Row]) -> tuple[list[Found], Blocks, list[int]]:
        by_column, width = list(zip(*rows, strict=True)), len(self.columns)
        (ys, weights), flags = by_column[width : width + 2], by_column[width + 2 :]
        blocks = Blocks(by_column[:width], list(map(self._ordered_values, self.columns)), weights)
        labels = [as_bits(y == label for y in ys) for label in range(len(self.order))]
        found: list[Found] = []
        for place, target in enumerate(self.targets):
            own = as_bits(flags[place])
            allowed = sum(labels[y] for y in target.labels) if self.is_variable else own
            concept = Concept(own, allowed, target.slack)
            rules = self._covered(concept, self._conditions(blocks, target), len(found))
            new = [Found(place, tests) for tests in needed(rules, concept, blocks)]
            found += [rule for rule in new if not self._is_implied(rule, found)]
        return found, blocks, labels

    def _covered(self, concept: Concept, conditions: Conditions, earlier: int) -> list[Tests]:
        """Later rules cover fewer new rows, so a forecast from the latest pace errs low."""
        rules, most, before = [], self.options.max_rules, concept.rows.bit_count()
        for count, (rule, uncovered) in enumerate(islice(cover(concept, conditions), most), 1):
            rules.append(rule)
            if count % RULES_A_FORECAST == 0:
                self.engine.progress.stage(f"Finding rules: {earlier + count:,} so far")
                left = uncovered.bit_count()
                in_all = min(count + left * RULES_A_FORECAST / (before - left), most or math.inf)
                if earlier + in_all > MOST_RULES:
                    raise _too_many(f"{MOST_RULES:,} rules")
                if conditions.tried * conditions.blocks.rows * in_all / count > MOST_WORK:
                    raise _too_many(f"{in_all:,.0f} rules over {self.size:,} distinct rows")
                before = left
        return rules

    def _ordered_values(self, column: int) -> int:
        relation = self.relation
        is_ordered = self.table.attributes[column].kind is not Kind.NOMINAL
        if isinstance(relation, Dominance):
            is_ordered = column in relation.directions
        return relation.coded.codings[column].count * is_ordered

    def _conditions(self, blocks: Blocks, target: Target) -> Conditions:
        """Under equality, a missing value is one more code that a condition may ask for."""
        relation = self.relation
        equalities = [
            Test(column, code)
            for column in self.columns
            for code in range(blocks.values[column], relation.size_of(column))
        ]
        if not isinstance(relation, Dominance):
            return Mlem2(blocks, equalities)
        way = 1 if target.direction == AT_LEAST else -1
        return DomLem(blocks, equalities, {c: way * x for c, x in relation.directions.items()})

    def _is_implied(self, rule: Found, earlier: Iterable[Found]) -> bool:
        """Whether the rule of a narrower union asks no more of a row."""
        direction = self.targets[rule.target].direction

        def follows(test: Test) -> bool:
            own = (x.code for x in rule.tests if (x.column, x.sign) == (test.column, test.sign))
            return any(x == test.code or (x - test.code) * test.sign > 0 for x in own)

        return direction is not None and any(
            self.targets[other.target].direction == direction and all(map(follows, other.tests))
            for other in earlier
        )

    def _is_wrong(self, found: Sequence[Found]) -> Expr:
        """Whether a rule covers a row that it mayn't, or none covers a row that one must."""
        wrong = []
        for place in range(len(self.targets)):
            covered = q.any_of(self._meets(x.tests) for x in found if x.target == place)
            flag = q.col(f"t{place}").eq(1)
            missed = q.lit(False) if self.options.max_rules else flag
            wrong.append(q.case((covered, ~flag), default=missed))
        return q.any_of(wrong)

    def _count(self, found: Sequence[Found]) -> list[list[int]]:
        counted: list[list[int]] = []
        for some in batches(found, SUMS_A_STATEMENT):
            sums = [q.total(q.case((self._meets(x.tests), q.col("w")), default=0)) for x in some]
            by_label = {
                y: n for y, *n in self.engine.fetch(q.grouped([q.col("y")], sums, self.rows))
            }
            zeros, ranks = [0] * len(some), range(len(self.order))
            counted += map(list, zip(*(by_label.get(y, zeros) for y in ranks), strict=True))
        return counted

    def _meets(self, tests: Tests) -> Expr:
        def meets(test: Test) -> Expr:
            top, own = self._ordered_values(test.column) - 1, code(test.column)
            low, high = {0: (test.code, test.code), 1: (test.code, top), -1: (0, test.code)}[
                test.sign
            ]
            return own.between(low, high) | own.eq(ANY)

        return q.all_of(map(meets, tests))


def _too_many(what: str) -> InputError:
    return InputError(
        f"Covering this table would take more than {what}, which is past the limit. Its labels"
        " are probably noisy, and exact rules would only memorize them. Use --model tree, or keep"
        " the strongest with --max-rules 50, or make them coarser with --bins mdlp or --columns."
    )
