"""Shows how far a long statement is, in a notebook or on a terminal. The native module calls it."""

from __future__ import annotations

import html
import os
import sys
import threading
from typing import Any

_CELLS = 30


def _label(stage: str, done: int, total: int, seconds: float) -> str:
    return (f"{stage} {100 * done // total}%" if done < total else "working") + f", {seconds:.0f} s"


class TerminalBar:
    def update(self, stage: str, done: int, total: int, seconds: float) -> None:
        bar = "#" * (_CELLS * done // total) if done < total else "#".rjust(int(seconds) % _CELLS)
        self._draw(f"[{bar:{_CELLS}}] {_label(stage, done, total, seconds)}")

    def close(self) -> None:
        self._draw("")

    def _draw(self, line: str) -> None:
        print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)


class NotebookBar:
    def __init__(self, display: Any) -> None:
        self._output = display({"text/html": ""}, raw=True, display_id=True)

    def update(self, stage: str, done: int, total: int, seconds: float) -> None:
        # Without a value, a browser draws a bar that goes to and fro.
        value = f' value="{done}" max="{total}"' if done < total else ""
        label = html.escape(_label(stage, done, total, seconds))
        self._output.update({"text/html": f"<progress{value}></progress> {label}"}, raw=True)

    def close(self) -> None:
        self._output.update({"text/html": ""}, raw=True)


def open_bar() -> TerminalBar | NotebookBar | None:
    """Only the main thread has a bar, since several could not share a line."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or os.environ.get("BAYOU_PROGRESS") == "0":
        return None
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return NotebookBar(sys.modules["IPython.display"].display)
    on_terminal = all(stream and stream.isatty() for stream in (sys.stdout, sys.stderr))
    return TerminalBar() if on_terminal and os.environ.get("TERM") != "dumb" else None
