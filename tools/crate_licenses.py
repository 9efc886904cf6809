"""Writes licenses/rust-crates.txt, for the crates that src/cloud/shim links in.

./dev run python tools/crate_licenses.py [--check]
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import toolchain

TARGET = Path(__file__).resolve().parent.parent / "licenses" / "rust-crates.txt"
PLATFORM = "x86_64-unknown-linux-gnu"
HEAD = """\
The Rust crates in libbayou.so, with their licences and notices. Where a crate offers a choice, we
take it under Apache-2.0, whose text is bayou's own LICENSE. So it is with Rust's standard library.
"""


def _cargo(*arguments: str) -> str:
    variables = os.environ | toolchain.rust_environment()
    command = ["cargo", *arguments, "--locked"]
    return subprocess.check_output(command, cwd=toolchain.CLOUD_SHIM, env=variables, text=True)


def _texts(folder: Path, terms: str) -> list[str]:
    is_apache = "Apache-2.0" in terms and " AND " not in terms
    starts = ("NOTICE",) if is_apache else ("NOTICE", "LICENSE", "COPYING")
    files = [file for file in sorted(folder.iterdir()) if file.name.upper().startswith(starts)]
    if not files and not is_apache:
        raise SystemExit(f"{folder.name} has no licence file")
    return [file.read_text().strip() for file in files]


def licenses() -> str:
    tree = _cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", f"--target={PLATFORM}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    metadata = json.loads(_cargo("metadata", "--format-version=1", f"--filter-platform={PLATFORM}"))

    lines, owners = [], defaultdict(list)
    for crate in metadata["packages"]:
        if (crate["name"], f"v{crate['version']}") in linked:
            lines.append(f"{crate['name']} {crate['version']}: {crate['license']}")
            for text in _texts(Path(crate["manifest_path"]).parent, crate["license"]):
                owners[text].append(crate["name"])
    sections = [f"==== {', '.join(names)}\n\n{text}\n" for text, names in owners.items()]
    return "\n".join([HEAD, *lines, "", *sections])


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        TARGET.write_text(licenses())
    elif TARGET.read_text() != licenses():
        sys.exit(f"{TARGET.name} is out of date.\n{__doc__}")
