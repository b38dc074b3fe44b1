"""The forward and exact searches against brute force."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from neighborhoods.brute import MODELS, build_model, deltas, points, quick, tables
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.preprocessing import minmax_scale

from roughsql.deadline import Deadline
from roughsql.progress import Progress
from roughsql.rough.costs import Costs, Price
from roughsql.rough.greedy.criteria import weighted_cost
from roughsql.rough.greedy.search import find_reduct
from roughsql.rough.neighborhood_search.reduct import cheapest_reduct
from roughsql.rough.neighborhoods.models import Classic

FOREVER = Deadline(math.inf)


def scaled(loader):
    cells, labels = loader(return_X_y=True)
    return points(minmax_scale(cells), labels)


@st.composite
def prices(draw, columns):
    def price():
        low, high = sorted(Fraction(draw(st.integers(0, 12)), 10) for _ in range(2))
        return Price(high, low, draw(st.sampled_from([None, None, "A", "B"])))

    return [price() for _ in range(columns)]


def bill(prices, columns):
    """The price of the cheapest order of buying."""

    def in_order(order):
        groups = [prices[column].group for column in order]
        return sum(
            prices[column].discount_cost if group and group in groups[:i] else prices[column].cost
            for i, (column, group) in enumerate(zip(order, groups, strict=True))
        )

    return min(map(in_order, itertools.permutations(columns)))


def least_bill(subsets, suffices, prices, keep):
    enough = {frozenset(subset) for subset in subsets if keep <= set(subset) and suffices(subset)}
    reducts = [s for s in enough if not any(s - {column} in enough for column in s - keep)]
    return min(bill(prices, reduct) for reduct in reducts), reducts


@pytest.mark.parametrize(
    ("loader", "delta", "start"),
    [(load_wine, 0.3, [1, 13, 12, 11, 5, 2]), (load_breast_cancer, 0.1, [1, 28, 22, 12, 25, 10])],
)
def test_forward_orders_of_the_papers_table(loader, delta, start):
    found = find_reduct(Classic(scaled(loader), delta), keep=[0])
    assert [column + 1 for column in found.order][:6] == start


@pytest.mark.parametrize("method", MODELS)
@quick(40)
@given(tables(most_rows=12), deltas)
def test_each_step_takes_the_best_column_and_no_kept_one_is_redundant(method, table, delta):
    def count(columns):
        return table.count(method, columns, delta)

    def margin(columns):
        rivals = [[y for y in table.rows if table.labels[y] != label] for label in table.labels]
        cap = Fraction(str(delta)) ** 2
        return sum(
            min(cap, *(table.distance(x, y, columns) for y in rivals[x])) for x in table.rows
        )

    target, everything = count(table.columns), set(table.columns)
    assume(target)
    order = [c for c in table.columns if method == "nmcbrs" and count(everything - {c}) < target]
    while left := everything - set(order):
        best = max(left, key=lambda c: (count([*order, c]), margin([*order, c]), -c))
        rises = method in ("vpnrs", "maxnrs") and count([*order, best]) > count(order)
        if count(order) >= target and not rises:
            break
        order.append(best)

    found = find_reduct(model := build_model(method, table.space(), delta))
    assert found.order == order
    assert all(model.count(order[:end]) == count(order[:end]) for end in range(len(order) + 1))
    reached = count(found.kept)
    assert reached >= target
    assert all(count(set(found.kept) - {column}) < reached for column in found.kept)


def test_rho_buys_the_cheaper_of_two_equal_columns_and_equal_costs_work():
    model = Classic(points([(0, 0), (0, 0), (1, 1), (1, 1)], list("AABB")), 0.1)
    for full, rho, expected in [((9, 1), "0.01", 1), ((9, 1), "0", 0), ((5, 5), "0.01", 0)]:
        costs = Costs(full, full, (None, None))
        merit = weighted_cost(costs, Fraction(rho))
        assert find_reduct(model, merit, costs=costs).kept == [expected]


@quick(100)
@given(tables(most_rows=8, most_columns=5), deltas, st.data())
def test_the_cheapest_reduct_matches_brute_force(table, delta, data):
    target = table.count("nrs", table.columns, delta)
    assume(target)
    priced = data.draw(prices(len(table.columns)))
    keep = data.draw(st.sets(st.sampled_from(table.columns), max_size=1))
    costs = Costs.of(priced)
    least, reducts = least_bill(
        table.subsets(), lambda s: table.count("nrs", s, delta) == target, priced, keep
    )
    found, lower = cheapest_reduct(
        Classic(table.space(), delta), costs, list(keep), FOREVER, Progress()
    )
    assert set(found) in reducts
    assert costs.total(found) * costs.unit == lower * costs.unit == least


@pytest.mark.parametrize("seed", range(12))
def test_the_cheapest_of_nine_columns(seed):
    random = np.random.default_rng(seed)
    cells, labels = random.random((24, 9)), random.integers(0, 2, 24)
    full = tuple(random.integers(seed % 2, 2 + 9 * (seed % 3), 9).tolist())
    gaps = np.square(cells[labels == 0][:, None] - cells[labels == 1]).reshape(-1, 9)
    subsets = np.array(list(itertools.product([0, 1], repeat=9)))
    assert (gaps.sum(axis=1) > 0.3**2).all()
    least = (subsets @ full)[(gaps @ subsets.T > 0.3**2).all(axis=0)].min()
    model, costs = Classic(points(cells, labels), 0.3), Costs(full, full, (None,) * 9)
    found, lower = cheapest_reduct(model, costs, [], FOREVER, Progress())
    assert costs.total(found) == lower == least


class Interrupted(Deadline):
    """Presses Ctrl-C at one of the search's looks at the clock."""

    def __init__(self, looks):
        super().__init__()
        self.looks = looks

    def sooner(self, seconds):
        return self

    def check(self):
        self.looks -= 1
        if self.looks == 0:
            raise KeyboardInterrupt


def test_an_interrupted_search_gives_a_reduct_and_a_true_bound():
    model, full = Classic(scaled(load_wine), 0.2), tuple(range(20, 33))
    costs, bounds = Costs(full, full, (None,) * 13), set()
    _, least = cheapest_reduct(model, costs, [], FOREVER, Progress())
    for looks in range(1, 330, 15):
        columns, lower = cheapest_reduct(model, costs, [], Interrupted(looks), Progress())
        assert lower <= least <= costs.total(columns)
        assert model.count(columns) == 178
        assert all(model.count(set(columns) - {column}) < 178 for column in columns)
        bounds.add(lower)
    assert len(bounds) > 2


def test_out_of_time_the_answer_is_a_reduct_that_is_not_called_optimal():
    model, deadline = Classic(scaled(load_wine), 0.2), Deadline(1e-9)
    found, lower = cheapest_reduct(model, Costs.uniform(13), [], deadline, Progress())
    assert lower < len(found)
    assert deadline.stopped_by == "the time limit"
    assert model.count(found) == 178
    assert all(model.count(set(found) - {column}) < 178 for column in found)
