"""Makes `import pyspark` and `import delta` give bayou's modules."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from bayou._absent import absent

_SAME_NAMES = "catalog column conf dataframe functions group merge session types utils window"
_PUBLIC = ("__all__", "__version__")

# Each alias offers the public names of these modules.
_ALIASES = {
    "pyspark": ["bayou.context", "bayou.sql.row"],
    "pyspark.conf": ["bayou.context"],
    "pyspark.context": ["bayou.context"],
    "pyspark.storagelevel": ["bayou.context"],
    "pyspark.errors": ["bayou.errors"],
    "pyspark.errors.exceptions": [],
    "pyspark.errors.exceptions.base": ["bayou.errors"],
    "pyspark.errors.exceptions.captured": ["bayou.errors"],
    "pyspark.sql": ["bayou.sql"],
    "pyspark.sql.readwriter": ["bayou.sql.reader", "bayou.sql.writer"],
    "pyspark.sql.streaming": ["bayou.sql.streaming"],
    "pyspark.sql.streaming.query": ["bayou.sql.streaming"],
    "pyspark.sql.streaming.readwriter": ["bayou.sql.streaming"],
    **{f"pyspark.sql.{name}": [f"bayou.sql.{name}"] for name in _SAME_NAMES.split()},
    "pyspark.testing": ["bayou.testing"],
    "pyspark.testing.utils": ["bayou.testing"],
    "py4j": [],
    "py4j.protocol": ["bayou.errors"],
    "delta": ["bayou.tables"],
    "delta.exceptions": ["bayou.errors"],
    "delta.pip_utils": ["bayou.tables"],
    "delta.tables": ["bayou.tables"],
}


def _submodule(parent: str, name: str) -> ModuleType:
    """Scripts reach `pyspark.sql` after importing only `pyspark`, which imports it for them."""
    if f"{parent}.{name}" not in _ALIASES:
        raise absent(parent, name)
    return importlib.import_module(f"{parent}.{name}")


class _Aliases(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname.partition(".")[0] not in _ALIASES:
            return None
        if fullname not in _ALIASES:
            # Given a `name`, `from ... import` would put its own message in place of this.
            raise ModuleNotFoundError(f"bayou has no counterpart of {fullname}")
        return ModuleSpec(fullname, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(_submodule, module.__name__)
        for source in map(importlib.import_module, _ALIASES[module.__name__]):
            names = vars(source).items()
            vars(module).update({k: v for k, v in names if k[0] != "_" or k in _PUBLIC})


def install() -> None:
    sys.meta_path.insert(0, _Aliases())
