"""Spark SQL's functions over Columns. Mirrors `pyspark.sql.functions`.

Calling one that the engine lacks fails with UNRESOLVED_ROUTINE, where the Column is first used.
"""

from bayou.sql.functions._regular import *  # noqa: F403
from bayou.sql.functions._special import *  # noqa: F403
