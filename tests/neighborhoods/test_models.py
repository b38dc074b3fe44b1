"""The positive regions and approximations against their definitions."""

import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from neighborhoods.brute import MODELS, build_model, deltas, points, quick, tables
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from roughsql.bitsets import mask_of, members
from roughsql.deadline import Deadline, OutOfTime
from roughsql.rough.neighborhoods.classifier import classify
from roughsql.rough.neighborhoods.cliques import Graph
from roughsql.rough.neighborhoods.models import ConsistentBlocks

FOREVER = Deadline(math.inf)


@pytest.mark.parametrize("method", MODELS)
@quick(80)
@given(tables(), deltas, st.sampled_from([0.6, 0.75, 0.9, 1.0]), st.data())
def test_regions_match_the_definition(method, table, delta, beta, data):
    columns = data.draw(st.sampled_from(table.subsets()))
    model = build_model(method, table.space(), delta, beta)
    positive, upper = zip(*table.upper(method, columns, delta, Fraction(str(beta))), strict=True)
    assert model.positive_points(columns).tolist() == list(positive)
    assert model.count(columns) == sum(positive)
    assert [set(np.flatnonzero(flags)) for flags in model.upper(columns)] == list(upper)


@pytest.mark.parametrize("delta", [0.15, 1.05])
def test_regions_of_a_table_with_many_blocks_of_points(delta):
    random = np.random.default_rng(1)
    numbers, codes = random.integers(0, 31, (900, 3)) / 30, random.integers(0, 4, (900, 2))
    labels = (numbers[:, 0] * 4 + codes[:, 0] + random.normal(0, 0.3, 900)).round()
    space = points(np.hstack([numbers, codes]), labels)
    squared = cdist(numbers, numbers, "sqeuclidean") + 2 * cdist(codes, codes, "hamming")
    votes = (squared <= delta**2 + 1e-12) @ np.eye(space.label_count)[space.labels]
    own = votes[np.arange(900), space.labels]
    expected = {
        "nrs": own == votes.sum(axis=1),
        "vpnrs": own * 10 >= votes.sum(axis=1) * 6,
        "maxnrs": own == votes.max(axis=1),
    }
    for method, positive in expected.items():
        model = build_model(method, space, delta, 0.6)
        assert (model.positive_points(space.columns) == positive).all()


@pytest.mark.parametrize("seed", range(12))
def test_largest_blocks_match_networkx_on_dense_tables(seed):
    random = np.random.default_rng(seed)
    cells = random.integers(0, 9 if seed % 2 else 100, (130, 2 + seed % 3))
    cells = cells / cells.max()
    space = points(cells, (cells[:, 0] * 2 + random.normal(0, 0.12, 130)).round())
    delta = 0.15 * cells.shape[1]
    linked = cdist(cells, cells) <= delta + 1e-12
    best = dict.fromkeys(range(130), (0, False))
    for clique in nx.find_cliques(nx.from_numpy_array(linked & ~np.eye(130, dtype=bool))):
        merit = len(clique), len(set(space.labels[clique])) == 1
        best |= {row: max(best[row], merit) for row in clique}
    positive = ConsistentBlocks(space, delta, FOREVER).positive_points(space.columns)
    assert positive.tolist() == [pure for _, pure in best.values()]


@quick(150)
@given(st.integers(1, 18), st.floats(0.1, 0.95), st.integers(0, 999), st.sampled_from([1, 3, 40]))
def test_cliques_match_networkx(size, density, seed, heaviest):
    known = nx.gnp_random_graph(size, density, seed)
    weights = np.random.default_rng(seed).integers(1, heaviest + 1, size).tolist()
    graph = Graph([mask_of([v, *known[v]]) for v in range(size)], weights, FOREVER)
    cliques = sorted(mask_of(clique) for clique in nx.find_cliques(known))
    assert sorted(graph.maximal_cliques()) == cliques
    best = max(sum(weights[v] for v in members(clique)) for clique in cliques)
    found = graph.clique_of(best, 2**size - 1)
    assert found in cliques
    assert graph.weigh(found) == best
    assert not graph.clique_of(best + 1, 2**size - 1)


def test_the_blocks_of_the_papers_example():
    matrix = ["11101", "11000", "10101", "00010", "10101"]
    graph = Graph([int(row[::-1], 2) for row in matrix], [1] * 5, FOREVER)
    assert sorted(map(members, graph.maximal_cliques())) == [(0, 1), (0, 2, 4), (3,)]


def test_a_column_can_shrink_the_positive_region_of_blocks():
    space = points([(0, 0), (0, 0), (0.2, 0.2), (0.3, 0)], list("AAAB"))
    model = ConsistentBlocks(space, 0.25, FOREVER)
    assert (model.count([0]), model.count([0, 1])) == (3, 2)


def test_the_clique_search_stops_at_its_deadline():
    space = points(np.random.default_rng(0).random((200, 2)), [0, 1] * 100)
    with pytest.raises(OutOfTime):
        ConsistentBlocks(space, 0.5, Deadline(1e-9)).count([0, 1])


def test_three_nearest_neighbours_match_scikit_learn():
    random = np.random.default_rng(2)
    cells, labels = random.random((900, 4)), random.integers(0, 2, 600)
    expected = KNeighborsClassifier(3).fit(cells[:600, :3], labels).predict(cells[600:, :3])
    assert (classify(points(cells[:600], labels), [0, 1, 2], cells[600:]) == expected).all()


@quick(80)
@given(tables())
def test_tied_neighbours_share_their_votes(table):
    space, training = table.space(), table.rows[2:]
    for row in (0, 1):
        away = {other: table.distance(row, other, table.columns) for other in training}
        last = sorted(away.values())[2]
        spare = 3 - sum(distance < last for distance in away.values())
        share = Fraction(spare, list(away.values()).count(last))

        def merit(label, away=away, last=last, share=share):
            own = [distance for other, distance in away.items() if table.labels[other] == label]
            votes = sum(1 if d < last else share if d == last else 0 for d in own)
            return votes, min(away.values()) in own, -label

        found = classify(space.only(np.array(training)), space.columns, space.coordinates[[row]])
        assert found[0] == max(range(3), key=merit)
