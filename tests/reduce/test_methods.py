"""What all methods share: options that are checked early, and abilities in place of names."""

import ast
import random
import subprocess
import sys

import pytest
from tables import ROOT, arrow

import roughsql
from roughsql.learn.methods import METHODS
from roughsql.rough.greedy import method as greedy
from roughsql.rough.selection import GranuleSelection

PACKAGE = ROOT / "roughsql"


def names_compared(tree):
    """The method names in comparisons, `case` patterns, and tables that a name is looked up in."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare | ast.MatchValue):
            parts = list(ast.walk(node))
        elif isinstance(node, ast.Tuple | ast.List | ast.Set | ast.Dict):
            parts = node.keys if isinstance(node, ast.Dict) else node.elts
        else:
            continue
        found = {part.value for part in parts if isinstance(part, ast.Constant)} & METHODS.keys()
        # Some names are common words too, so it takes the word "method" or a second name.
        is_plain = found - {"auto", "gain", "entropy"}
        if len(found) > 1 or is_plain or (found and "method" in ast.unparse(node)):
            yield node.lineno


def test_no_method_name_is_compared_outside_the_methods():
    assert list(names_compared(ast.parse("if task.method.name == 'gain': pass"))) == [1]
    assert list(names_compared(ast.parse("MODELS = ('nrs', 'vpnrs')"))) == [1]
    inside = PACKAGE / "rough", PACKAGE / "learn" / "methods.py"
    outside = [path for path in PACKAGE.rglob("*.py") if not any(map(path.is_relative_to, inside))]
    found = {path: list(names_compared(ast.parse(path.read_text()))) for path in outside}
    assert {path: lines for path, lines in found.items() if lines} == {}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gain", "tolerance": "banana"}, "--tolerance takes"),
        ({"method": "entropy", "sample": 0}, "--sample takes"),
        ({"method": "rslrs", "sample": 10}, "scores every row"),
        ({"method": "astar", "time_limit": -1}, "--time-limit takes"),
        ({"method": "astar", "delta": 0.1}, "--delta doesn't apply"),
        ({"method": "cheapest"}, "needs --costs"),
        ({"method": "shortest", "delta": "wide"}, "--delta takes"),
        ({"method": "shortest", "delta": 0.1, "bins": "none"}, "doesn't apply with --delta"),
        ({"method": "vpnrs", "beta": 2}, "--beta takes"),
        ({"method": "nrs", "proof": "proof.sql"}, "--proof doesn't apply"),
        ({"method": "gain", "tolerance": 0.1, "proof": "proof.sql"}, "--proof doesn't apply"),
    ],
)
def test_bad_options_are_refused_before_the_source_is_opened(options, message):
    with pytest.raises(roughsql.InputError, match=message):
        roughsql.reduce("no such file.csv", **options)


def test_listing_the_methods_loads_no_scipy():
    code = "import sys, roughsql.report.methods, roughsql.learn.methods as m;"
    code += "sys.exit('scipy' in sys.modules or 'roughsql.rough.exact.hitting' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def close_pairs():
    """Two raw columns decide the label, but their bins don't."""
    rng = random.Random(0)
    rows = [{name: round(rng.random(), 2) for name in "abcde"} for _ in range(150)]
    return arrow([row | {"late": abs(row["a"] - row["b"]) < 0.2} for row in rows])


@pytest.mark.parametrize("method", ["shortest", "astar", "gain"])
def test_a_claim_that_rests_on_bins_says_so(method, tmp_path):
    proof = tmp_path / "proof.sql"
    binned = roughsql.reduce(close_pairs(), method=method, bins="width:3", proof=proof)
    assert len(binned.columns) > 2
    assert "on these bins:" in binned.stopped
    assert proof.read_text().count("is needed on these bins") == len(binned.columns)
    raw = roughsql.reduce(close_pairs(), method=method, bins="none", proof=proof, replace=True)
    assert "bins" not in raw.stopped + proof.read_text()


def test_the_advice_beside_a_proof_on_bins_leads_to_the_two_columns():
    assert "--bins none" in roughsql.reduce(close_pairs(), method="shortest").stopped
    raw = roughsql.reduce(close_pairs(), method="shortest", bins="none")
    assert (len(raw.columns), raw.stopped) == (2, "Proven: no reduct has fewer columns.")
    near = roughsql.reduce(close_pairs(), method="shortest", delta=0.1)
    assert near.stopped.startswith("Proven at δ = 0.1:")


def test_reducts_and_check_say_so_too():
    listed = str(roughsql.reducts(close_pairs(), bins="width:3"))
    assert "for late on these bins. There are no others." in listed
    assert "Core (in every reduct on these bins)" in listed
    checked = str(roughsql.check(close_pairs(), bins="width:3"))
    assert checked.startswith("Inconsistent on these bins")
    assert "Any model on these bins" in checked
    assert "on these bins" not in str(roughsql.check(close_pairs()))


def test_the_recipe_for_a_method_works_as_written(monkeypatch):
    page = (ROOT / "docs" / "architecture.md").read_text().partition("Adding a method\n")[2]
    names = vars(greedy) | {"GranuleSelection": GranuleSelection}
    exec(page.partition("```python")[2].partition("```")[0], names)
    monkeypatch.setitem(METHODS, "everything", names["Everything"]("everything"))
    table = {"a": [0, 0, 1, 1] * 5, "b": [0, 1, 0, 1] * 5, "d": list("pqpq") * 5}
    result = roughsql.reduce(table, method="everything")
    assert (result.columns, result.dependency) == (["a", "b"], 1)
    assert "method everything" in str(result)
    assert roughsql.fit(table, method="everything").columns == ["b"]
    with pytest.raises(roughsql.InputError, match="--sample doesn't apply"):
        roughsql.reduce(table, method="everything", sample=5)
