"""The exceptions that scripts import from `pyspark.sql.utils`."""

from bayou.errors import AnalysisException, IllegalArgumentException, ParseException

__all__ = ["AnalysisException", "IllegalArgumentException", "ParseException"]
