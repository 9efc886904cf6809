from __future__ import annotations

import re
from pathlib import Path


def peak_bytes(process: int) -> int:
    """Sums the peak resident sizes of a process and its descendants, such as a JVM."""
    folder = Path(f"/proc/{process}")
    peak = re.search(r"VmHWM:\s*(\d+) kB", (folder / "status").read_text())
    children = (folder / "task" / str(process) / "children").read_text().split()
    return (int(peak[1]) << 10 if peak else 0) + sum(peak_bytes(int(child)) for child in children)
