"""The keywords of the functions, the options of the commands and the reference agree."""

import dataclasses
import inspect
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import typer
from tables import DATASETS, ROOT
from typer.testing import CliRunner

import roughsql
from roughsql.api.fitted import Fitted
from roughsql.cli.app import app
from roughsql.learn import methods as search
from roughsql.options import GROUPS

ZOO = DATASETS / "zoo.csv"
COMMANDS = typer.main.get_command(app).commands
FUNCTIONS = [getattr(roughsql, name) for name in roughsql.__all__ if name.islower()]
METHODS = [Fitted.rules, Fitted.predict, Fitted.save, Fitted.export]
REFERENCE = (ROOT / "docs" / "reference.md").read_text("utf-8")


def keywords(function):
    return inspect.signature(function).parameters


@pytest.mark.parametrize("function", FUNCTIONS + METHODS, ids=lambda f: f.__qualname__)
def test_a_signature_names_and_types_every_keyword(function):
    for name, parameter in keywords(function).items():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        assert name == "self" or parameter.annotation is not parameter.empty


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_the_keywords_and_defaults_of_its_function(name):
    options = {p.name: p.default for p in COMMANDS[name].params if p.name != "as_json"}
    expected = {
        keyword: None if parameter.default is parameter.empty else parameter.default
        for keyword, parameter in keywords(getattr(roughsql, name)).items()
        if keyword not in ("progress", "as_frame")
        and (keyword != "dialect" or name == "export")  # of a connection
    }
    assert options == expected


def test_the_reference_gives_each_command_its_options_and_no_others():
    def flags(text):
        return set(re.findall(r"--[a-z-]+", text))

    shared = REFERENCE.split("## Shared options")[1].split("\n## ")[0]
    shared = flags(" ".join(re.findall(r"^\| (`--[^|]*)", shared, re.MULTILINE)))
    real = {
        name: flags(" ".join(flag for p in command.params for flag in p.opts + p.secondary_opts))
        for name, command in COMMANDS.items()
    }
    for name in COMMANDS:
        [row] = re.findall(rf"^\| `roughsql {name} .*", REFERENCE, re.MULTILINE)
        assert flags(row) - real[name] == set(), name
        assert real[name] - flags(row) - shared == set(), name
    assert shared - set().union(*real.values()) == set()


def test_the_help_lists_every_method():
    [method] = [p for p in COMMANDS["reduce"].params if p.name == "method"]
    assert set(search.METHODS) <= set(re.findall(r"[\w-]+", method.help))


def test_the_help_needs_no_engine():
    script = "import sys, roughsql.cli.app; assert not {'duckdb', 'sqlglot'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_field_of_a_group_is_a_keyword():
    fields = {field.name for group in GROUPS for field in dataclasses.fields(group)}
    assert fields - {name for function in FUNCTIONS for name in keywords(function)} == set()


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("reduce", {"metod": "gain"}, "Did you mean 'method'"),
        ("reduce", {"tolerance": "banana"}, "--tolerance takes"),
        ("reduce", {"replace": "no"}, "--replace takes True or False"),
        ("reduce", {"method": 3}, "--method takes text"),
        ("reduce", {"exclude": 3}, "--exclude takes a list"),
        ("reduce", {"exclude": "mlik"}, "Did you mean 'milk'"),
        ("reduce", {"output": ""}, "--output takes the name of a file"),
        ("reduce", {"output": "small.txt"}, "which format"),
        ("reduce", {"output": ZOO, "replace": True}, "is a source"),
        ("reduce", {"proof": "nowhere/proof.sql"}, "no folder"),
        ("reduce", {"method": "nrs", "bins": "none"}, "--bins doesn't apply"),
        ("reduce", {"method": "cheapest", "costs": {"mlik": 1}}, "unknown column"),
        ("reduce", {"method": "gain", "costs": pd.DataFrame({"cost": [1]})}, "doesn't apply"),
        ("reducts", {"sort": "cost"}, "needs --costs"),
        ("reducts", {"limit": 2.5}, "whole number from 1 to 100,000"),
        ("rank", {"keep": "milk"}, "--keep doesn't apply to rank"),
        ("rank", {"reducts": "many"}, "--reducts takes"),
        ("check", {"delta": 0.1}, "set --method"),
        ("fit", {"name": "two words"}, "--name takes"),
        ("fit", {"into": "models.csv"}, "not a database"),
        ("fit", {"key": "class"}, "can't be the --key"),
        ("evaluate", {"folds": True}, "--folds takes"),
    ],
)
def test_a_dry_run_refuses_what_a_run_refuses(command, options, message, dry_run):
    with pytest.raises(roughsql.InputError, match=message):
        getattr(roughsql, command)(ZOO, dry_run=dry_run, **options)


def test_values_from_numpy_and_pandas_are_taken():
    columns = pd.Index(["milk", "legs"])
    found = roughsql.reducts(ZOO, columns=columns, limit=np.int64(1), show_sql=np.False_)
    assert sorted(found.columns) == ["legs", "milk"]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_starts_with_a_few_options_and_lists_each_once(name):
    shown = CliRunner().invoke(app, [name, "--help"]).output
    groups = dict(re.findall(r"^(\S.*):\n((?:  .*\n)+)", shown, re.MULTILINE))
    flags = {title: re.findall(r"^  (?:-\w, )?(--[a-z-]+)", x, re.M) for title, x in groups.items()}
    assert list(groups)[1] == "Options that most people need"
    assert 3 <= len(flags["Options that most people need"]) <= 5
    every = [p.opts[0] for p in COMMANDS[name].params if p.param_type_name == "option"]
    assert sorted(x for some in flags.values() for x in some) == sorted([*every, "--help"])


def test_an_option_of_one_value_is_refused_twice_and_a_list_is_not():
    twice = CliRunner().invoke(app, ["check", "a.duckdb", "--table", "a", "--table=b"])
    assert (twice.exit_code, "--table is given 2 times" in twice.output) == (2, True)
    listed = ["reduce", str(ZOO), "--exclude", "hair", "--exclude", "eggs", "--dry-run"]
    assert CliRunner().invoke(app, listed).output.count("set aside: excluded") == 2
