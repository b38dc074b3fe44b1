"""The list of methods, and the choice of one from the user's options."""

from dataclasses import replace

from roughsql.errors import InputError, unknown
from roughsql.learn.auto.method import Auto
from roughsql.options import EQUAL, Comparing, Preparing, Searching
from roughsql.rough.exact.method import Exact
from roughsql.rough.greedy import criteria
from roughsql.rough.greedy.method import Greedy
from roughsql.rough.method import Method
from roughsql.rough.neighborhood_search.method import Fuzzy, MaxNrs, Nmcbrs, Nrs, TestCost, VpNrs
from roughsql.rough.relations.method import Related, checked
from roughsql.table.binning import Binning
from roughsql.table.cuts import written_cuts

AUTO = Auto("auto")
GAIN = Greedy("gain", criteria.GAIN)
NRS, NMCBRS = Nrs("nrs"), Nmcbrs("nmcbrs")
NEIGHBORHOOD_MODELS = (NRS, VpNrs("vpnrs"), MaxNrs("maxnrs"), NMCBRS)
"""The methods that each define a positive region of their own, which `check` can show."""

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        AUTO,
        GAIN,
        Greedy("rslrs", criteria.RELATIVE_IMPORTANCE),
        Greedy("quickreduct", criteria.DEPENDENCY),
        Greedy("entropy", criteria.ENTROPY),
        Exact("astar", "granules"),
        Exact("shortest", "size"),
        Exact("cheapest", "cost"),
        *NEIGHBORHOOD_MODELS,
        TestCost("test-cost"),
        Fuzzy("fuzzy"),
    )
}
"""Each with its default options."""


def method_for(
    searching: Searching,
    preparing: Preparing,
    *,
    tree: bool = False,
    full: bool = False,
    proof: bool = False,
    comparing: Comparing = EQUAL,
) -> Method:
    """The method that the options ask for. Refuses all that can be refused before any reading.

    `tree` says that a model will be fitted, which may use bins under any method. `full` and `proof`
    say that those options were given.
    """
    Binning.parse(preparing.bins)
    # A model checks these options itself, and needs the relation here only to choose its columns.
    related = comparing.relation != "equal" if tree else checked(comparing) != EQUAL
    name = _name(searching, needs_a_reduct=full or proof or (related and not tree))
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    plain, subject = METHODS[name], f"--method {name}"
    searching.refuse_all_but(("method", *["label"] * tree, *plain.options), subject)
    method = plain.given(replace(searching, method=name))
    if method.on_neighborhoods and not tree:
        where = f"to {subject}" if plain.on_neighborhoods else "with --delta"
        if preparing.bins is not None:
            raise InputError(f"--bins doesn't apply {where}, which compares raw numbers.")
        if any(name != preparing.decision for name, _ in written_cuts(preparing.cuts)):
            raise InputError(
                f"--cuts doesn't apply {where}, which compares raw numbers. It can only make"
                " classes of the column that --decision names."
            )
    if related and not (tree and method.surveys):
        method = Related.of(method, comparing, searching)
    if proof:
        method.check_proof()
    return method


def _name(searching: Searching, needs_a_reduct: bool) -> str:
    """Without --method, an option that only makes sense of an exact reduct asks for `gain`."""
    if searching.method is not None:
        return searching.method
    return GAIN.name if needs_a_reduct or searching.tolerance is not None else AUTO.name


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
