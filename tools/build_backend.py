"""The PEP 517 backend: scikit-build-core, with the pinned toolchain fetched first.

So `pip install` needs no root, no compiler and no libraries. To build with your own instead, set
BAYOU_SYSTEM_TOOLCHAIN=1 and point CMake at them.
"""

from __future__ import annotations

import os
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

import toolchain
from scikit_build_core import build

ROOT = Path(__file__).resolve().parent.parent


def _python_headers() -> Path:
    """Debian and others ship Python without its headers. Those of the same version serve."""
    own = Path(sysconfig.get_path("include"))
    if (own / "Python.h").exists():
        return own
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return toolchain.conda_prefix("python", [f"python={version}"]) / "include" / f"python{version}"


def _enter_toolchain() -> None:
    if os.environ.get("BAYOU_SYSTEM_TOOLCHAIN"):
        return
    if sysconfig.get_platform() != "linux-x86_64":
        raise SystemExit(f"bayou builds on linux-x86_64 only, not on {sysconfig.get_platform()}.")

    os.environ.update(toolchain.environment() | toolchain.compiler_cache(ROOT))
    definitions = [
        "BAYOU_BUNDLE=ON",
        "CMAKE_CXX_COMPILER_LAUNCHER=ccache",
        f"Python_INCLUDE_DIR={_python_headers()}",
        *filter(None, [os.environ.get("SKBUILD_CMAKE_DEFINE")]),
    ]
    os.environ["SKBUILD_CMAKE_DEFINE"] = ";".join(definitions)


def _with_toolchain(hook: Callable[..., Any]) -> Callable[..., Any]:
    def run(*positional: Any, **named: Any) -> Any:
        _enter_toolchain()
        return hook(*positional, **named)

    return run


# The toolchain brings CMake and Ninja, which scikit-build-core would otherwise ask pip for.
get_requires_for_build_wheel = _with_toolchain(build.get_requires_for_build_wheel)
prepare_metadata_for_build_wheel = build.prepare_metadata_for_build_wheel
build_wheel = _with_toolchain(build.build_wheel)
build_sdist = build.build_sdist
