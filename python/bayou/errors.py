"""Every failure of the engine is an `Error`. The subclasses have PySpark's and Delta's names."""

from __future__ import annotations


class Error(Exception):
    """Reads "[CLASS] message". `error_class` is stable, and Spark's wherever Spark has one."""

    def __init__(self, error_class: str, message: str) -> None:
        super().__init__(error_class, message)
        self.error_class = error_class
        self.message = message

    def __str__(self) -> str:
        return f"[{self.error_class}] {self.message}"

    def getCondition(self) -> str:
        return self.error_class

    getErrorClass = getCondition

    def getMessage(self) -> str:
        return str(self)

    def getSqlState(self) -> str:
        raise unsupported("getSqlState and getMessageParameters", "Use getCondition.")

    getMessageParameters = getSqlState


PySparkException = Error


class AnalysisException(Error):
    """A statement does not fit the tables, columns or types that it names."""


class ParseException(AnalysisException):
    """A statement is not Spark SQL."""


class UnsupportedOperationException(AnalysisException, NotImplementedError):
    """bayou lacks a feature, or a table does not allow an operation."""


class IllegalArgumentException(Error):
    pass


class NumberFormatException(IllegalArgumentException):
    pass


class ArithmeticException(Error):
    pass


class ArrayIndexOutOfBoundsException(Error):
    pass


class DateTimeException(Error):
    pass


class SparkRuntimeException(Error):
    """A statement failed on its data or on its files."""


# What PySpark raises for a failure that it has no class for, as that of a CHECK constraint.
Py4JJavaError = SparkRuntimeException


class StreamingQueryException(Error):
    """A stream has failed. `__cause__` is what stopped it."""


class PySparkAssertionError(Error, AssertionError):
    pass


class PySparkAttributeError(UnsupportedOperationException, AttributeError):
    pass


class PySparkTypeError(Error, TypeError):
    pass


class PySparkValueError(Error, ValueError):
    pass


class DeltaConcurrentModificationException(Error):
    """Another writer committed a conflicting change first."""


class ConcurrentAppendException(DeltaConcurrentModificationException):
    pass


class ConcurrentDeleteDeleteException(DeltaConcurrentModificationException):
    pass


class ConcurrentDeleteReadException(DeltaConcurrentModificationException):
    pass


class ConcurrentTransactionException(DeltaConcurrentModificationException):
    pass


class ConcurrentWriteException(DeltaConcurrentModificationException):
    pass


class MetadataChangedException(DeltaConcurrentModificationException):
    pass


class ProtocolChangedException(DeltaConcurrentModificationException):
    pass


# By how an error's class begins. The first match counts.
_EXCEPTIONS: dict[type[Error], tuple[str, ...]] = {
    ParseException: ("PARSE_", "INVALID_SQL_SYNTAX", "INVALID_TYPED_LITERAL", "UNCLOSED_"),
    UnsupportedOperationException: (
        "UNSUPPORTED_",
        "DELTA_CANNOT_MODIFY_APPEND_ONLY",
        "DELTA_IDENTITY_COLUMNS_UNSUPPORTED_",
        "DELTA_MULTIPLE_SOURCE_ROW",
    ),
    NumberFormatException: ("CAST_INVALID_INPUT",),
    IllegalArgumentException: ("INVALID_CONF_VALUE", "DELTA_VACUUM_RETENTION", "DELTA_ILLEGAL_"),
    ArithmeticException: (
        "ARITHMETIC_OVERFLOW",
        "BINARY_ARITHMETIC_OVERFLOW",
        "CAST_OVERFLOW",
        "DIVIDE_BY_ZERO",
        "NUMERIC_VALUE_OUT_OF_RANGE",
        "REMAINDER_BY_ZERO",
    ),
    ArrayIndexOutOfBoundsException: ("INVALID_ARRAY_INDEX",),
    DateTimeException: ("CANNOT_PARSE_TIMESTAMP", "DATETIME_"),
    ConcurrentAppendException: ("DELTA_CONCURRENT_APPEND",),
    ConcurrentDeleteDeleteException: ("DELTA_CONCURRENT_DELETE_DELETE",),
    ConcurrentDeleteReadException: ("DELTA_CONCURRENT_DELETE_READ",),
    ConcurrentTransactionException: ("DELTA_CONCURRENT_TRANSACTION",),
    ConcurrentWriteException: ("DELTA_CONCURRENT_",),
    MetadataChangedException: ("DELTA_METADATA_CHANGED",),
    ProtocolChangedException: ("DELTA_PROTOCOL_CHANGED",),
    SparkRuntimeException: (
        "DELTA_NOT_NULL_CONSTRAINT_VIOLATED",
        "DELTA_VIOLATE_",
        "FAILED_READ_FILE",
        "INTERNAL_ERROR",
        "IO_ERROR",
        "OPERATION_CANCELED",
        "OUT_OF_MEMORY",
        "SCALAR_SUBQUERY_TOO_MANY_ROWS",
        "USER_RAISED_EXCEPTION",
    ),
}


def error_of_class(error_class: str, message: str) -> Error:
    """Returns the exception that a PySpark script would catch for that class."""
    for exception, beginnings in _EXCEPTIONS.items():
        if error_class.startswith(beginnings):
            return exception(error_class, message)
    return AnalysisException(error_class, message)


def unsupported(feature: str, advice: str = "") -> Error:
    return error_of_class(
        "UNSUPPORTED_FEATURE", f"bayou does not support {feature}. {advice}".strip()
    )
