"""The list of methods, and the choice of one from the user's options."""

from roughsql.errors import InputError, unknown
from roughsql.options import Preparing, Searching
from roughsql.search.exact.method import Exact
from roughsql.search.greedy import criteria
from roughsql.search.greedy.method import Greedy
from roughsql.search.method import Method
from roughsql.search.neighborhood.method import MaxNrs, Nmcbrs, Nrs, TestCost, VpNrs

GAIN = Greedy("gain", criteria.GAIN)
NRS, NMCBRS = Nrs("nrs"), Nmcbrs("nmcbrs")
NEIGHBORHOOD_MODELS = (NRS, VpNrs("vpnrs"), MaxNrs("maxnrs"), NMCBRS)
"""The methods that each define a positive region of their own, which `check` can show."""

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        GAIN,
        Greedy("rslrs", criteria.RELATIVE_IMPORTANCE),
        Greedy("quickreduct", criteria.DEPENDENCY),
        Greedy("entropy", criteria.ENTROPY),
        Exact("astar", "granules"),
        Exact("shortest", "size"),
        Exact("cheapest", "cost"),
        *NEIGHBORHOOD_MODELS,
        TestCost("test-cost"),
    )
}
"""Each with its default options."""


def method_for(
    searching: Searching, preparing: Preparing, *, tree: bool = False, proof: bool = False
) -> Method:
    """The method that the options ask for. Refuses all that can be refused before any reading.

    `tree` says that a tree will be grown, which needs bins under any method. `proof` says that
    `--proof` was given.
    """
    if searching.method not in METHODS:
        raise unknown("method", searching.method, METHODS)
    plain, subject = METHODS[searching.method], f"--method {searching.method}"
    searching.refuse_all_but(("method", *plain.options), subject)
    method = plain.given(searching)
    if method.on_neighborhoods and preparing.bins is not None and not tree:
        where = f"to {subject}" if plain.on_neighborhoods else "with --delta"
        raise InputError(f"--bins doesn't apply {where}, which compares raw numbers.")
    if proof:
        method.check_proof()
    return method


def model_for(searching: Searching, preparing: Preparing) -> Nrs:
    """As `method_for`, for the neighborhood model that `check` is asked to use."""
    names = [model.name for model in NEIGHBORHOOD_MODELS]
    if searching.method not in names:
        raise InputError(
            f"To check neighborhoods, set --method to one of {', '.join(names)}. To compare"
            " exact values, leave out --method and its options."
        )
    method = method_for(searching, preparing)
    assert isinstance(method, Nrs)
    return method
