"""Makes page.png again, and the output that the README, the manual and the tutorials show.

Run `python docs/refresh.py [PAGE…]` with the test extra and Chromium. Output that is no longer
printed is replaced by as many of the first lines. Read the prose around it afterwards.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import roughsql

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"```(console|python)\n(.*?)```", re.DOTALL)
EXAMPLE = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)


def refresh_output(page: Path, folder: Path) -> None:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "COLUMNS": "100"}

    def again(example: re.Match[str]) -> str:
        command, shown = example[1], example[2].splitlines()
        printed = subprocess.check_output(
            command, shell=True, cwd=folder, env=environment, text=True
        )
        lines = printed.splitlines()
        if any(line != "..." and line not in lines for line in shown):
            shown = lines if len(lines) <= len(shown) else [*lines[: len(shown) - 1], "..."]
        return "\n".join([f"$ {command}", *shown, ""])

    def block(found: re.Match[str]) -> str:
        if found[1] == "python":  # It may write a file that a later command reads.
            subprocess.check_output([sys.executable, "-c", found[2]], cwd=folder, env=environment)
            return found[0]
        return EXAMPLE.sub(again, found[0])

    shutil.copytree(ROOT / "datasets", folder / "datasets")
    page.write_text(BLOCK.sub(block, page.read_text("utf-8")), "utf-8")


def refresh_picture() -> None:
    """From the top of the page to the end of its third driver."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1040, "height": 800})
        page.set_content(roughsql.fit(ROOT / "datasets/churn.csv").to_html())
        end = page.locator(".panel").nth(3).bounding_box()["y"]
        top = {"x": 0, "y": 0, "width": 1040, "height": end}
        page.screenshot(path=ROOT / "docs/page.png", full_page=True, clip=top)


if __name__ == "__main__":
    pages = [ROOT / "docs/noise.md", ROOT / "docs/scorecards.md", *ROOT.glob("docs/tutorials/*.md")]
    for page in map(Path, sys.argv[1:] or [ROOT / "README.md", *pages]):
        with tempfile.TemporaryDirectory() as folder:
            refresh_output(page, Path(folder))
    refresh_picture()
