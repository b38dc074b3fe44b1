"""The README and the tutorials run as written, and the manual keeps up with the program."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from tables import DATASETS, ROOT

import roughsql
from roughsql.cli.app import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WALKTHROUGHS = [
    ROOT / "README.md",
    *(ROOT / "docs" / x for x in ("noise.md", "scorecards.md")),
    *sorted((ROOT / "docs" / "tutorials").glob("*.md")),
]


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env=os.environ | {"PATH": path, "COLUMNS": "100"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.name)
def test_commands_run_and_print_what_the_page_shows(page, tmp_path):
    """In a `console` block, `$` starts a command, and `...` stands for lines left out."""
    shutil.copytree(DATASETS, tmp_path / "datasets")
    blocks = re.findall(r"```(console|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert blocks
    for language, block in blocks:
        if language == "python":
            run([sys.executable, "-c", block], tmp_path)
            continue
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *shown = example.splitlines()
            printed = run(command, tmp_path).splitlines()
            assert [line for line in shown if line != "..." and line not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_names_every_command_option_and_function():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    names = set(roughsql.__all__)
    for name, command in typer.main.get_command(app).commands.items():
        names |= {f"roughsql {name}"}
        names |= {flag for p in command.params for flag in p.opts if flag.startswith("--")}
    assert {name for name in names if name not in reference} == set()
