"""Whatever befalls a run, the old result is whole or the new one is, and the status says which."""

import os
import shutil
import signal
from functools import cache, cached_property
from itertools import cycle

import pytest
import typer

pytest.importorskip("resource")

from api.writers import DESTINATIONS, WRITERS, Run, contents, make_inputs

from roughsql.cli.app import app

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
every_destination = pytest.mark.parametrize("command", DESTINATIONS)


class Writer:
    """One command, and what `out/` holds after each "version" of it, or after "none"."""

    def __init__(self, command, inputs, folders):
        self.command, self.inputs, self._folders = command, inputs, folders

    def start(self, folder, version, *more, **trouble):
        rows, store = (self.inputs / f"{version}.{suffix}" for suffix in ("csv", "duckdb"))
        words = [x.format(rows=rows, store=store, version=version) for x in self.command.split()]
        return Run(folder, [*words, *more], **trouble)

    def folder_after(self, version):
        return shutil.copytree(self._states[version], self._folders.mktemp("run") / "run")

    def state(self, folder):
        """Which version's result is in the folder. There must be no scratch."""
        assert list((folder / "scratch").iterdir()) == []
        found = contents(folder / "real" if (folder / "real").exists() else folder / "out")
        return next((name for name, known in self._contents.items() if found == known), found)

    def growth(self):
        """The bytes that a first result takes."""
        none, new = ((self._states[x] / "out").rglob("*") for x in ("none", "new"))
        return sum(x.stat().st_size for x in new) - sum(x.stat().st_size for x in none)

    @cached_property
    def _states(self):
        states = {version: self._folders.mktemp(version) for version in ("none", "old", "new")}
        for version, folder in states.items():
            (folder / "scratch").mkdir()
            (folder / "out").mkdir()
            if "shop.duckdb" in self.command:
                shutil.copy(self.inputs / "shop.duckdb", folder / "out")
            if version != "none":
                assert self.start(folder, version).finish()[0] == 0
        return states

    @cached_property
    def _contents(self):
        found = {version: contents(folder / "out") for version, folder in self._states.items()}
        assert found["none"] != found["old"] != found["new"]
        return found


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    make_inputs(folder := tmp_path_factory.mktemp("inputs"))
    return folder


@pytest.fixture(scope="module")
def writers(inputs, tmp_path_factory):
    return cache(lambda command: Writer(command, inputs, tmp_path_factory))


@pytest.fixture
def writer(writers, command):
    return writers(command)


def test_every_option_that_writes_is_listed():
    writing = {"--output", "--output-table", "--into", "--proof", "--html"}
    for name, command in typer.main.get_command(app).commands.items():
        listed = {word for line in WRITERS if line.split()[0] == name for word in line.split()}
        assert {flag for p in command.params for flag in p.opts} & writing <= listed, name


@pytest.mark.parametrize(
    ("command", "before", "share"),
    [(x, "none", 0.5) for x in WRITERS]
    + [(x, *when) for x in DESTINATIONS for when in (("none", 0.99), ("old", 0))],
)
def test_a_full_disk(writer, before, share):
    """Writing fails halfway, at the last flush, or at once. A database may get by with its log."""
    folder, room = writer.folder_after(before), int(share * writer.growth()) // 4096 * 4096
    status, said = writer.start(folder, "new", "--replace", room=room).finish()
    assert (status, writer.state(folder)) in [(1, before), *[(0, "new")] * bool(room)], said
    if status:
        [message] = [line for line in said.splitlines() if not line.startswith("Note")]
        assert "No space left" in message or "File too large" in message
        assert ".roughsql-" not in message


@pytest.mark.parametrize(("command", "number"), list(zip(WRITERS, cycle(SIGNALS))))
def test_a_signal_at_the_last_moment_leaves_the_old_result(writer, number):
    folder = writer.folder_after("old")
    run = writer.start(folder, "new", "--replace", pause="before")
    os.kill(run.process.pid, number)
    assert (run.finish()[0], writer.state(folder)) == (130, "old")


@every_destination
def test_signals_that_come_too_late_change_nothing(writer):
    folder = writer.folder_after("old")
    run = writer.start(folder, "new", "--replace", pause="after")
    for number in SIGNALS:
        os.kill(run.process.pid, number)
    assert (run.finish()[0], writer.state(folder)) == (0, "new")


@every_destination
def test_of_two_first_writers_one_wins_and_the_other_is_told_why(writer):
    folder = writer.folder_after("none")
    first = writer.start(folder, "new", pause="before")
    results = {"old": writer.start(folder, "old").finish(), "new": first.finish()}
    assert results.pop(writer.state(folder))[0] == 0
    [(status, said)] = results.values()
    assert status == 2
    assert any(cause in said for cause in ("appeared during", "Another program", "exists")), said


def test_two_first_fits_under_different_names_are_both_stored(inputs, tmp_path_factory):
    writer = Writer("fit {rows} --into out/m.duckdb --name {version}", inputs, tmp_path_factory)
    folder = writer.folder_after("none")
    first = writer.start(folder, "new", pause="before")
    assert (writer.start(folder, "old").finish()[0], first.finish()[0]) == (0, 0)
    both = [contents(writer.folder_after(version) / "out") for version in ("old", "new")]
    assert contents(folder / "out") == both[0] | both[1]
