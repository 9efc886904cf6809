"""The examples in the manual run. CONTRIBUTING.md says how a page marks them."""

import contextlib
import io
import multiprocessing
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).parent.parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

BLOCK = re.compile(
    r"^<!-- setup (?P<hidden>\w+)\n(?P<setup>.*?)^-->$"
    r"|^(?:<!-- (?P<mark>output|not run: [^\n]+) -->\n)?```(?P<language>\w*)\n(?P<code>.*?)^```$",
    re.DOTALL | re.MULTILINE,
)


@dataclass
class Block:
    line: int
    language: str  # Or "output".
    code: str


def blocks_of(page: str) -> Iterator[Block]:
    for found in BLOCK.finditer(page):
        line = page.count("\n", 0, found.start()) + 1
        if found["hidden"]:
            yield Block(line, found["hidden"], found["setup"])
        elif found["mark"] == "output":
            yield Block(line, "output", found["code"])
        elif not found["mark"] and found["language"] in ("sql", "sh", "python"):
            yield Block(line, found["language"], found["code"])


def run(block: Block, variables: dict[str, Any]) -> str:
    """Returns what the block printed."""
    if block.language == "python":
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(block.code, variables)
        return printed.getvalue()
    command = {"sql": ["bayou", "sql"], "sh": ["bash", "-euo", "pipefail", "-c"]}[block.language]
    done = subprocess.run(
        [*command, "--", block.code], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def run_page(page: str, folder: Path) -> None:
    os.chdir(folder)
    os.environ["BAYOU_WAREHOUSE"] = "warehouse"
    variables = {"__name__": "__main__"}
    printed = ""
    for block in blocks_of(page):
        print(f"The block at line {block.line}:", flush=True)
        if block.language == "output":
            assert block.code in printed, printed
        else:
            printed = run(block, variables)


def passes(page: str, folder: Path) -> bool:
    """Runs the page in a process of its own."""
    child = multiprocessing.get_context("fork").Process(target=run_page, args=[page, folder])
    child.start()
    child.join(timeout=120)
    child.kill()
    return child.exitcode == 0


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(blocks_of(page.read_text()))], ids=lambda page: page.stem
)
def test_the_examples_of_a_page_run(page: Path, tmp_path: Path) -> None:
    assert passes(page.read_text(), tmp_path)


@pytest.mark.parametrize(
    ("page", "is_right"),
    [
        ("<!-- setup sql\nCREATE TABLE t (n INT)\n-->\n```sh\nbayou history t\n```", True),
        ("```sh\nbayou history t\ntrue\n```", False),
        ("<!-- not run: it fails -->\n```sql\nSELEC 1\n```", True),
        ("```python\nprint(1)\n```\n<!-- output -->\n```text\n2\n```", False),
    ],
)
def test_a_wrong_example_is_noticed(page: str, is_right: bool, tmp_path: Path) -> None:
    assert passes(page, tmp_path) == is_right
