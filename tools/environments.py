"""Cached Python environments for programs that cannot share one, such as bayou's peers."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import toolchain


def python_with(name: str, requirements: Sequence[str], version: str | None = None) -> Path:
    """Returns an interpreter that has `requirements` from PyPI: this Python, or that `version`."""
    base = Path(sys.executable)
    if version is not None and not sys.version.startswith(f"{version}."):
        base = toolchain.conda_prefix("python", [f"python={version}"]) / "bin" / "python"

    def install(folder: Path) -> None:
        subprocess.run([base, "-m", "venv", folder], check=True)
        pip = [str(folder / "bin" / "pip"), "--disable-pip-version-check", "--quiet"]
        subprocess.run([*pip, "install", *requirements], check=True)

    recipe = [str(base.resolve()), list(requirements)]
    return toolchain.cached(name, recipe, install) / "bin" / "python"
