"""An expression over the columns of a DataFrame. Mirrors `pyspark.sql.column`."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NoReturn

from bayou._absent import absent
from bayou.errors import IllegalArgumentException, PySparkTypeError, PySparkValueError, unsupported
from bayou.sql import _structs
from bayou.sql._plan import Item
from bayou.sql._scope import Bound, Named, Part, Scope, Star, UserSql
from bayou.sql._text import join_name, literal, quote_name, quote_names, split_name
from bayou.sql.types import DataType

if TYPE_CHECKING:
    from bayou.sql.window import WindowSpec

Parts = tuple[Part, ...]

_TRAILING_ALIAS = re.compile(r"(.*\S)\s+AS\s+(\w+|`(?:[^`]|``)+`)\s*", re.IGNORECASE | re.DOTALL)
_STAR = re.compile(r"(?:(\w+|`[^`]+`)\.)?\*")
_PLAIN_NAME = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")


def _operator(symbol: str, reflected: bool = False) -> Callable[[Column, Any], Column]:
    def apply(self: Column, other: Any) -> Column:
        left, right = (as_value(other), self) if reflected else (self, as_value(other))
        # A long chain of ANDs or ORs stays flat, instead of nesting ever deeper.
        flat = symbol in ("AND", "OR") and left._operator == symbol
        start = left._parts if flat else left._operand()
        return Column(*start, f" {symbol} ", *right._operand(), operator=symbol)

    return apply


def _method(function: str) -> Callable[[Column, Any], Column]:
    return lambda self, other: call(function, self, as_value(other))


def _ordering(direction: str) -> Callable[[Column], Column]:
    return lambda self: self._changed(_direction=f" {direction}")


class Column:
    def __init__(self, *parts: Part, operator: str = "") -> None:
        self._parts = parts
        # The outermost operator, if the expression needs parentheses to be an operand.
        self._operator = operator
        self._names: tuple[str, ...] = ()
        self._metadata: dict[str, Any] | None = None
        self._direction = ""
        self._takes_branches = False

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __mod__, __rmod__ = _operator("%"), _operator("%", reflected=True)
    __and__, __rand__ = _operator("AND"), _operator("AND", reflected=True)
    __or__, __ror__ = _operator("OR"), _operator("OR", reflected=True)
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")
    __eq__ = _operator("=")  # type: ignore[assignment]
    __ne__ = _operator("!=")  # type: ignore[assignment]
    __pow__ = _method("power")
    __hash__ = None  # type: ignore[assignment]

    eqNullSafe = _operator("<=>")
    bitwiseAND, bitwiseOR, bitwiseXOR = _operator("&"), _operator("|"), _operator("^")
    like, ilike, rlike = _operator("LIKE"), _operator("ILIKE"), _operator("RLIKE")
    contains = _method("contains")
    startswith, endswith = _method("startswith"), _method("endswith")

    asc, desc = _ordering("ASC"), _ordering("DESC")
    asc_nulls_first, asc_nulls_last = _ordering("ASC NULLS FIRST"), _ordering("ASC NULLS LAST")
    desc_nulls_first, desc_nulls_last = _ordering("DESC NULLS FIRST"), _ordering("DESC NULLS LAST")

    def __rpow__(self, other: Any) -> Column:
        return call("power", as_value(other), self)

    def __neg__(self) -> Column:
        return call("negative", self)

    def __invert__(self) -> Column:
        return Column("NOT ", *self._operand(), operator="NOT")

    def isNull(self) -> Column:
        return Column(*self._operand(), " IS NULL", operator="IS")

    def isNotNull(self) -> Column:
        return Column(*self._operand(), " IS NOT NULL", operator="IS")

    def isNaN(self) -> Column:
        return call("isnan", self)

    def isin(self, *cols: Any) -> Column:
        if any(hasattr(type(value), "createTempView") for value in cols):
            raise unsupported("DataFrames as subqueries", "Use a join of the kind left_semi.")
        values = [as_value(value)._parts for value in flatten(cols)]
        if not values:
            return as_value(False)
        return Column(*self._operand(), " IN (", *listed(values), ")", operator="IN")

    def between(self, lowerBound: Any, upperBound: Any) -> Column:
        return self.__ge__(lowerBound) & self.__le__(upperBound)

    def substr(self, startPos: int | Column, length: int | Column) -> Column:
        return call("substr", self, as_value(startPos), as_value(length))

    def getItem(self, key: Any) -> Column:
        return Column(*self._operand(), "[", *as_value(key)._parts, "]")

    def getField(self, name: str) -> Column:
        return Column("(", *self._parts, f").{quote_name(name)}")

    def withField(self, fieldName: str, col: Column) -> Column:
        path = split_name(fieldName)
        return Column(lambda scope: _structs.edit(scope, self._sql(scope), path, col._sql(scope)))

    def dropFields(self, *fieldNames: str) -> Column:
        def drop(scope: Scope) -> str:
            struct = self._sql(scope)
            for name in fieldNames:
                struct = _structs.edit(scope, struct, split_name(name), None)
            return struct

        return Column(drop)

    def alias(self, *alias: str, metadata: dict[str, Any] | None = None) -> Column:
        return self._changed(_names=alias, _metadata=metadata)

    name = alias

    def cast(self, dataType: DataType | str) -> Column:
        return self._converted("CAST", dataType)

    astype = cast

    def try_cast(self, dataType: DataType | str) -> Column:
        return self._converted("TRY_CAST", dataType)

    def when(self, condition: Column, value: Any) -> Column:
        return case_when(self._open_case("when"), condition, value)

    def otherwise(self, value: Any) -> Column:
        return Column(*self._open_case("otherwise"), " ELSE ", *as_value(value)._parts, " END")

    def over(self, window: WindowSpec) -> Column:
        return Column(*self._parts, " OVER (", *window._parts(), ")", operator="OVER")

    def outer(self) -> NoReturn:
        raise absent("Column", "outer")

    def transform(self, f: Callable[[Column], Column]) -> Column:
        return f(self)

    def __getitem__(self, key: Any) -> Column:
        return self.substr(key.start, key.stop) if isinstance(key, slice) else self.getItem(key)

    def __getattr__(self, name: str) -> Column:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.getField(name)

    def __iter__(self) -> NoReturn:
        raise PySparkTypeError("NOT_ITERABLE", "Column is not iterable.")

    def __bool__(self) -> NoReturn:
        raise PySparkValueError(
            "CANNOT_CONVERT_COLUMN_INTO_BOOL",
            "A Column has no truth value. Write & for and, | for or, ~ for not, and isin for in.",
        )

    def __repr__(self) -> str:
        return f"Column<'{''.join(map(_describe, self._aliased()))}'>"

    def _changed(self, **attributes: Any) -> Column:
        changed = copy.copy(self)
        vars(changed).update(attributes)
        return changed

    def _converted(self, function: str, kind: DataType | str) -> Column:
        if not isinstance(kind, DataType | str):
            raise PySparkTypeError("NOT_DATATYPE_OR_STR", f"{kind!r} is not a data type.")
        spelled = kind if isinstance(kind, str) else kind._sql()
        return Column(f"{function}(", *self._parts, f" AS {spelled})").alias(*self._names)

    def _open_case(self, method: str) -> Parts:
        if not self._takes_branches:
            message = f"{method}() must follow when(), and cannot follow otherwise()."
            raise IllegalArgumentException("INVALID_WHEN_USAGE", message)
        return self._parts[:-1]

    def _operand(self) -> Parts:
        return ("(", *self._parts, ")") if self._operator else self._parts

    def _aliased(self) -> Parts:
        if len(self._names) > 1:
            return (*self._parts, f" AS ({quote_names(self._names)})")
        return (*self._parts, f" AS {quote_name(self._names[0])}") if self._names else self._parts

    def _sort_key(self) -> Parts:
        return (*self._parts, self._direction)

    def _sql(self, scope: Scope) -> str:
        return scope.render(self._parts)

    def _items(self, scope: Scope) -> list[Item]:
        """Returns this column's entries in a select list."""
        if len(self._parts) == 1 and not self._names:
            (part,) = self._parts
            if isinstance(part, UserSql) and _PLAIN_NAME.fullmatch(part.text):
                part = Named(split_name(part.text))
            if (items := scope.passed_through(part)) is not None:
                return items
        return [Item(scope.render(self._aliased()), metadata=self._metadata)]


ColumnOrName = Column | str


def _describe(part: Part) -> str:
    match part:
        case str():
            return part
        case Named(parts):
            return ".".join(parts)
        case Bound(_, attribute):
            return attribute.name
        case Star(qualifier):
            return f"{join_name(qualifier)}.*" if qualifier else "*"
        case UserSql(text):
            return text
    return "..."


def flatten(arguments: tuple[Any, ...]) -> list[Any]:
    """Lets a function take either several arguments or one list of them."""
    if len(arguments) == 1 and isinstance(arguments[0], list | set | tuple):
        return list(arguments[0])
    return list(arguments)


def listed(expressions: Iterable[Parts]) -> Parts:
    return tuple(part for parts in expressions for part in (", ", *parts))[1:]


def as_value(value: Any) -> Column:
    """Returns a Column as it is, and makes anything else a literal."""
    return value if isinstance(value, Column) else Column(literal(value))


def as_column(column: ColumnOrName) -> Column:
    """Returns a Column as it is, and takes a string for a column's name."""
    if isinstance(column, Column):
        return column
    if not isinstance(column, str):
        raise PySparkTypeError("NOT_COLUMN_OR_STR", f"Expected a Column or a name, not {column!r}.")
    if column == "*" or column.endswith(".*"):
        return Column(Star(split_name(column)[:-1]))
    return Column(Named(split_name(column)))


def as_expression(expression: Column | str) -> Column:
    """Returns a Column as it is, and takes a string for SQL."""
    if isinstance(expression, Column):
        return expression
    if not isinstance(expression, str):
        message = f"An expression must be a Spark SQL Column or a string, not {expression!r}."
        raise PySparkTypeError("NOT_COLUMN_OR_STR", message)
    text = expression.strip()
    if _STAR.fullmatch(text):
        return as_column(text)
    if "--" not in text and (aliased := _TRAILING_ALIAS.fullmatch(text)):
        return Column(UserSql(aliased[1]), operator="SQL").alias(*split_name(aliased[2]))
    return Column(UserSql(text), operator="SQL")


def call(function: str, *arguments: Column) -> Column:
    return Column(f"{function}(", *listed(argument._parts for argument in arguments), ")")


def case_when(start: Parts, condition: Column, value: Any) -> Column:
    if not isinstance(condition, Column):
        raise PySparkTypeError("NOT_COLUMN", f"A condition must be a Column, not {condition!r}.")
    branch = (" WHEN ", *condition._parts, " THEN ", *as_value(value)._parts)
    return Column(*start, *branch, " END")._changed(_takes_branches=True)
