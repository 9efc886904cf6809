"""Makes `import pyspark` and `import delta` give bayou's modules."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_SAME_NAMES = "catalog column conf dataframe functions group session types utils window"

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
    "delta": ["bayou.tables"],
    "delta.exceptions": ["bayou.errors"],
    "delta.pip_utils": ["bayou.tables"],
    "delta.tables": ["bayou.tables"],
}


class _Aliases(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname.partition(".")[0] not in ("pyspark", "delta"):
            return None
        if fullname not in _ALIASES:
            raise ModuleNotFoundError(f"bayou has no counterpart of {fullname}", name=fullname)
        return ModuleSpec(fullname, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        for source in map(importlib.import_module, _ALIASES[module.__name__]):
            names = vars(source).items()
            vars(module).update({k: v for k, v in names if k[0] != "_" or k == "__all__"})


def install() -> None:
    sys.meta_path.insert(0, _Aliases())
