"""Builds, tests and runs bayou with the pinned toolchain.

./dev build [TARGET...]   compile everything, or some CMake targets, into build/
./dev test [OPTION...]    build, then run the C++ tests, and pytest with those options
./dev sql ARGUMENT...     build, then run `bayou sql`
./dev run COMMAND...      run a command with build/'s CLI and Python package on the path
./dev bench [OPTION...]   build, then run the benchmark
./dev fuzz LAYER ARG...   build and run a layer's fuzzer; the arguments are libFuzzer's
./dev sanitize KIND       build and run the tests under `address` (with UBSan) or `thread`
./dev format              format every source file
./dev lint [FILE...]      clang-format, clang-tidy (on the files given, or all), ruff and mypy
"""

from __future__ import annotations

import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sanitizers
import toolchain

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def enter_environment() -> None:
    os.environ.update(toolchain.environment() | toolchain.compiler_cache(ROOT))
    folders = [str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    os.environ.update(
        PATH=os.pathsep.join(folders),
        PYTHONPATH=os.pathsep.join([str(BUILD / "python"), str(ROOT / "tools")]),
    )


def call(*command: str | Path) -> None:
    """Runs a command in the checkout, and exits with its status if it fails."""
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def sources(*patterns: str) -> list[str]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return [name for name in names if (ROOT / name).exists()]


def clang_tool(name: str) -> Path:
    return toolchain.conda_prefix("lint", toolchain.LINT_PACKAGES) / "bin" / name


def configure() -> None:
    """Runs CMake on a new build folder, and again whenever the toolchain changes."""
    stamp = BUILD / "toolchain.txt"
    current = f"{os.environ['CXX']}\n{os.environ['DuckDB_ROOT']}\n{sys.executable}\n"
    if stamp.exists() and stamp.read_text() == current:
        return
    call("cmake", "--preset=dev", "--fresh", f"-DPython_EXECUTABLE={sys.executable}")
    stamp.write_text(current)


def build(targets: list[str]) -> None:
    configure()
    call("ninja", "-C", BUILD, f"-j{os.cpu_count()}", "--quiet", *targets)


def test(arguments: list[str]) -> None:
    build([])
    call("ctest", "--test-dir", BUILD, "--output-on-failure", f"-j{os.cpu_count()}")
    call("pytest", *arguments)


def run(command: list[str]) -> None:
    os.execvp(command[0], command)


def sql(arguments: list[str]) -> None:
    build(["bayou_cli"])
    run(["bayou", "sql", *arguments])


def bench(arguments: list[str]) -> None:
    build(["bayou_cli", "bayou_python"])
    call("python", "-m", "bench", *arguments)


def format_shim(*options: str) -> None:
    rustfmt = toolchain.conda_prefix("rust", toolchain.RUST_PACKAGES) / "bin" / "rustfmt"
    call(rustfmt, "--edition=2024", *options, toolchain.CLOUD_SHIM / "src" / "lib.rs")


def format_sources(_: list[str]) -> None:
    call(clang_tool("clang-format"), "-i", *sources("*.cc", "*.h"))
    format_shim()
    call("ruff", "format", "--quiet")
    call("ruff", "check", "--quiet", "--fix")


def clang_flags() -> list[str]:
    """Makes clang use the pinned compiler's standard library."""
    compiler_root = toolchain.build_prefix()
    return [
        f"--gcc-toolchain={compiler_root}",
        f"--sysroot={compiler_root}/x86_64-conda-linux-gnu/sysroot",
        "-Wno-unknown-warning-option",
        "-Wno-unused-command-line-argument",
    ]


def fuzz(arguments: list[str]) -> None:
    layer, *options = arguments
    folder = BUILD / "fuzz"
    os.environ.update(CXX=str(clang_tool("clang++-22")), CXXFLAGS=" ".join(clang_flags()))
    call("cmake", "-B", folder, "-DBAYOU_FUZZ=ON", "--log-level=WARNING")
    call("ninja", "-C", folder, f"-j{os.cpu_count()}", "--quiet", f"{layer}_fuzzer")
    run([str(folder / "bin" / f"{layer}_fuzzer"), *options])


def sanitize(arguments: list[str]) -> None:
    kind, *options = arguments or [""]
    if kind not in sanitizers.KINDS:
        sys.exit(f"./dev sanitize takes one of: {', '.join(sanitizers.KINDS)}")
    folder = BUILD / kind
    call("cmake", f"--preset={kind}", f"-DPython_EXECUTABLE={sys.executable}")
    call("cmake", "--build", folder, "--", "--quiet")
    sys.exit(sanitizers.run_tests(kind, folder, options))


def tidy_fingerprint(source: str, compile_command: str) -> str:
    """Changes whenever clang-tidy's verdict may: with any text that it reads, or with its rules."""
    command = shlex.split(compile_command)
    del command[command.index("-o") : command.index("-o") + 2]
    done = subprocess.run([*command, "-MM"], capture_output=True, text=True)
    names = shlex.split(done.stdout.replace("\\\n", " "))[1:]
    digest = hashlib.sha256(f"{clang_tool('clang-tidy')} {os.environ['CXX']}".encode())
    for name in [".clang-tidy", source, *names]:
        digest.update((ROOT / name).read_bytes())
    return digest.hexdigest()


def tidy(source: str, compile_command: str | None) -> bool:
    """Runs clang-tidy, unless it has passed the same text before."""
    passed = None
    if compile_command:
        passed = toolchain.cache_root() / "tidy" / tidy_fingerprint(source, compile_command)
        if passed.exists():
            return True

    command = [str(clang_tool("clang-tidy")), "--quiet", "-p", str(BUILD / "lint"), source]
    command += [f"--extra-arg={flag}" for flag in clang_flags()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout, done.stderr, flush=True)
    elif passed:
        passed.parent.mkdir(exist_ok=True)
        passed.touch()
    return done.returncode == 0


def lint(files: list[str]) -> None:
    call(clang_tool("clang-format"), "--dry-run", "--Werror", *sources("*.cc", "*.h"))
    call("ruff", "format", "--check", "--quiet")
    call("ruff", "check", "--quiet")
    call("mypy")
    format_shim("--check")
    call("python", "tools/crate_licenses.py", "--check")
    call("cmake", "--preset=lint", "--fresh", f"-DPython_EXECUTABLE={sys.executable}")
    entries = json.loads((BUILD / "lint" / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in entries}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        names = files or sources("*.cc")
        clean = list(pool.map(lambda name: tidy(name, commands.get(ROOT / name)), names))
    if not all(clean):
        sys.exit(1)


TASKS: dict[str, Callable[[list[str]], None]] = {
    "build": build,
    "test": test,
    "sql": sql,
    "run": run,
    "bench": bench,
    "fuzz": fuzz,
    "sanitize": sanitize,
    "format": format_sources,
    "lint": lint,
}


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name not in TASKS or (name in ("run", "fuzz") and not arguments):
        print(__doc__)
        sys.exit(0 if name in ("-h", "--help") else 2)
    enter_environment()
    TASKS[name](arguments)


if __name__ == "__main__":
    main()
