"""The exceptions that scripts import from `pyspark.sql.utils`."""

from bayou.errors import *  # noqa: F403
