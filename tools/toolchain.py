"""Fetches the pinned compiler and libraries into a cache outside the checkout.

`./dev` and the wheel's build backend share this, so neither needs root or a system compiler.
"""

from __future__ import annotations

import asyncio
import fcntl
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

# Code from a newer g++ needs a libstdc++ that Debian 12 lacks, and we never bundle our own.
BUILD_PACKAGES = (
    "gxx_linux-64=12.4.0",
    "sysroot_linux-64=2.28",
    "cmake=4.4.4",
    "ninja=1.13.2",
    "patchelf=0.19.2",
    "ccache=4.14",
    "cli11=2.7.2",
    "croaring=4.7.0",
    "fmt=12.2.0",
    "gtest=1.14.0",
    "libedit=3.1.20260512",
    "lz4-c-static=1.9.4",
    "lz4-c=1.9.4",
    "pcre2=10.47",
    "simdjson=4.6.11",
    "snappy=1.2.2",
    "zlib=1.3.2",
    "zstd-static=1.5.7",
)
LINT_PACKAGES = ("clang-tools=22.1.0", "clang=22.1.0")
RUST_PACKAGES = ("rust=1.95.0", "gcc_linux-64=12.4.0", "sysroot_linux-64=2.28")
# They fetch DuckDB, from whichever registries the user has set up.
CLIENT_PACKAGES = ("nodejs=22", "python=3.12", "pip")

DUCKDB_VERSION = "2.0.0"
DUCKDB_LIBRARY = f"@duckdb/node-bindings-linux-x64@{DUCKDB_VERSION}-r.1"
DUCKDB_LIBRARY_SHA256 = "2f9b6e86ad150db10be37ba9488840ef80d13e5bc19cc9c38a67f0969ef3e556"
DUCKDB_SOURCE = f"duckdb=={DUCKDB_VERSION}"
DUCKDB_SOURCE_SHA256 = "09de511ef0dc76a5213e8d3d87a8b89bb4d3e8a6fe73a9f60dc001269946b44f"
# A name of our own lets the library share a process with any other copy of DuckDB.
DUCKDB_SONAME = "libbayou_duckdb.so"

CLOUD_SHIM = Path(__file__).resolve().parent.parent / "src" / "cloud" / "shim"


def cache_root() -> Path:
    if chosen := os.environ.get("BAYOU_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bayou"


def cached(name: str, recipe: object, make: Callable[[Path], None]) -> Path:
    """Returns the folder that `make` fills. It runs once per recipe, also among processes."""
    digest = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:12]
    folder = cache_root() / f"{name}-{digest}"
    finished = folder / ".finished"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            print(f"Setting up {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            finished.touch()
    return folder


def conda_prefix(name: str, packages: Sequence[str]) -> Path:
    """Returns a prefix that holds `packages` from conda-forge."""

    async def install(folder: Path) -> None:
        import rattler

        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
        await rattler.install(records, folder, show_progress=False)

    return cached(name, packages, lambda folder: asyncio.run(install(folder)))


def build_prefix() -> Path:
    return conda_prefix("toolchain", BUILD_PACKAGES)


def _download(command: Sequence[str], sha256: str) -> tarfile.TarFile:
    """Runs a package client that leaves one archive in the current folder."""
    clients = conda_prefix("clients", CLIENT_PACKAGES) / "bin"
    # Inside a wheel build, PYTHONPATH would hide this pip's own packages.
    variables = {**os.environ, "PATH": f"{clients}{os.pathsep}{os.environ['PATH']}"}
    variables.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL, check=True)
        (archive,) = Path(folder).iterdir()
        content = archive.read_bytes()
    if hashlib.sha256(content).hexdigest() != sha256:
        raise RuntimeError(f"{archive.name} does not have the pinned checksum")
    return tarfile.open(fileobj=io.BytesIO(content))


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, target: Path) -> None:
    if content := archive.extractfile(member):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.read())


def _install_duckdb(folder: Path) -> None:
    library = folder / "lib" / DUCKDB_SONAME
    npm = ["npm", "pack", "--loglevel=error", DUCKDB_LIBRARY]
    with _download(npm, DUCKDB_LIBRARY_SHA256) as archive:
        _extract(archive, archive.getmember("package/libduckdb.so"), library)
        _extract(archive, archive.getmember("package/LICENSE"), folder / "LICENSE")
    patchelf = build_prefix() / "bin" / "patchelf"
    subprocess.run([patchelf, "--set-soname", DUCKDB_SONAME, library], check=True)

    pip = ["python", "-m", "pip", "download", "--no-deps", "--no-binary=duckdb", DUCKDB_SOURCE]
    with _download(pip, DUCKDB_SOURCE_SHA256) as archive:
        for member in archive:
            _, found, name = member.name.partition("/external/duckdb/")
            if found and name.endswith((".h", ".hpp")):
                _extract(archive, member, folder / "source" / name)


def duckdb_prefix() -> Path:
    """Returns a folder with DuckDB's prebuilt library in lib/ and its headers in source/."""
    return cached("duckdb", [DUCKDB_LIBRARY_SHA256, DUCKDB_SOURCE_SHA256], _install_duckdb)


def rust_environment() -> dict[str, str]:
    """Returns the variables under which `cargo` is the pinned one, with one shared cache."""
    tools = conda_prefix("rust", RUST_PACKAGES) / "bin"
    compiler = str(tools / "x86_64-conda-linux-gnu-gcc")
    return {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "CC": compiler,
        "AR": str(tools / "x86_64-conda-linux-gnu-ar"),
        "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER": compiler,
        "CARGO_BUILD_BUILD_DIR": str(cache_root() / "cargo"),
        "CARGO_TARGET_DIR": str(cache_root() / "cargo"),
    }


def cloud_shim() -> Path:
    """Returns the static library of src/cloud/shim, which all checkouts and builds share."""
    files = [*CLOUD_SHIM.glob("Cargo.*"), *CLOUD_SHIM.glob("src/*.rs")]
    sources = {str(file.relative_to(CLOUD_SHIM)): file.read_text() for file in sorted(files)}

    def build(folder: Path) -> None:
        (folder / "src").mkdir()
        for name, text in sources.items():
            (folder / name).write_text(text)
        command = ["cargo", "build", "--quiet", "--release", "--locked", "--target-dir=."]
        subprocess.run(command, cwd=folder, env=os.environ | rust_environment(), check=True)

    return cached("cloud", [RUST_PACKAGES, sources], build) / "release" / "libbayou_cloud_shim.a"


def environment() -> dict[str, str]:
    """Returns the variables under which CMake finds the pinned tools and libraries."""
    prefix = build_prefix()
    return {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "CXX": str(prefix / "bin" / "x86_64-conda-linux-gnu-g++"),
        "CMAKE_GENERATOR": "Ninja",
        "CMAKE_PREFIX_PATH": str(prefix),
        "DuckDB_ROOT": str(duckdb_prefix()),
        "BAYOU_CLOUD_SHIM": str(cloud_shim()),
    }


def compiler_cache(checkout: Path) -> dict[str, str]:
    """Returns the variables under which all checkouts and wheel builds share one ccache."""
    return {
        "CCACHE_DIR": str(cache_root() / "ccache"),
        "CCACHE_BASEDIR": str(checkout),
        "CCACHE_NOHASHDIR": "1",
        "CCACHE_SLOPPINESS": "pch_defines,time_macros,include_file_mtime,include_file_ctime",
    }
