"""Spark's data types. Mirrors `pyspark.sql.types`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, ClassVar, overload

from bayou.errors import unsupported
from bayou.sql._text import quote_name, quote_string
from bayou.sql.row import Row as Row


class DataType:
    # The type's name in SQL, where that differs from its name in JSON.
    _sql_name: ClassVar[str] = ""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.simpleString())

    @classmethod
    def typeName(cls) -> str:
        return cls.__name__.removesuffix("Type").lower()

    def simpleString(self) -> str:
        return self._sql_name or str(self.jsonValue())

    def jsonValue(self) -> Any:
        return self.typeName()

    def json(self) -> str:
        return json.dumps(self.jsonValue(), separators=(",", ":"), sort_keys=True)

    @staticmethod
    def fromDDL(ddl: str) -> DataType:
        from bayou.sql.session import SparkSession

        return SparkSession.active()._engine.parse_type(ddl)

    def _sql(self) -> str:
        """The type as CAST takes it: names are quoted, and nothing is NOT NULL."""
        return self.simpleString()

    def _ddl(self) -> str:
        """The type as CREATE TABLE takes it: a struct's fields keep NOT NULL and comments."""
        return self._sql()

    def _branches(self) -> list[tuple[str, DataType, str]]:
        """The name, type and remark of each line under this type in printSchema's tree."""
        return []


class AtomicType(DataType): ...


class NumericType(AtomicType): ...


class IntegralType(NumericType): ...


class FractionalType(NumericType): ...


class StringType(AtomicType): ...


class BinaryType(AtomicType): ...


class BooleanType(AtomicType): ...


class DateType(AtomicType): ...


class TimestampType(AtomicType): ...


class VariantType(AtomicType): ...


class FloatType(FractionalType): ...


class DoubleType(FractionalType): ...


class ByteType(IntegralType):
    _sql_name = "tinyint"


class ShortType(IntegralType):
    _sql_name = "smallint"


class IntegerType(IntegralType):
    _sql_name = "int"


class LongType(IntegralType):
    _sql_name = "bigint"


class NullType(DataType):
    @classmethod
    def typeName(cls) -> str:
        return "void"


class TimestampNTZType(AtomicType):
    @classmethod
    def typeName(cls) -> str:
        return "timestamp_ntz"


class DecimalType(FractionalType):
    def __init__(self, precision: int = 10, scale: int = 0) -> None:
        self.precision = precision
        self.scale = scale

    def __repr__(self) -> str:
        return f"DecimalType({self.precision},{self.scale})"

    def jsonValue(self) -> str:
        return f"decimal({self.precision:d},{self.scale:d})"


class _LimitedText(AtomicType):
    def __init__(self, length: int) -> None:
        self.length = length

    def jsonValue(self) -> str:
        return f"{self.typeName()}({self.length:d})"


class CharType(_LimitedText): ...


class VarcharType(_LimitedText): ...


class _IntervalType(AtomicType):
    _units: ClassVar[tuple[str, ...]]

    def __init__(self, startField: int | None = None, endField: int | None = None) -> None:
        if endField is None:
            endField = len(self._units) - 1 if startField is None else startField
        self.startField = startField or 0
        self.endField = endField

    def jsonValue(self) -> str:
        first, last = self._units[self.startField], self._units[self.endField]
        return f"interval {first}" if first == last else f"interval {first} to {last}"


class DayTimeIntervalType(_IntervalType):
    DAY, HOUR, MINUTE, SECOND = range(4)
    _units = ("day", "hour", "minute", "second")


class YearMonthIntervalType(_IntervalType):
    YEAR, MONTH = range(2)
    _units = ("year", "month")


class ArrayType(DataType):
    def __init__(self, elementType: DataType, containsNull: bool = True) -> None:
        self.elementType = elementType
        self.containsNull = containsNull

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def jsonValue(self) -> dict[str, Any]:
        return {**vars(self), "type": "array", "elementType": self.elementType.jsonValue()}

    def _sql(self) -> str:
        return f"array<{self.elementType._sql()}>"

    def _branches(self) -> list[tuple[str, DataType, str]]:
        return [("element", self.elementType, _remark("containsNull", self.containsNull))]


class MapType(DataType):
    def __init__(
        self, keyType: DataType, valueType: DataType, valueContainsNull: bool = True
    ) -> None:
        self.keyType = keyType
        self.valueType = valueType
        self.valueContainsNull = valueContainsNull

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def jsonValue(self) -> dict[str, Any]:
        types = {"keyType": self.keyType.jsonValue(), "valueType": self.valueType.jsonValue()}
        return {**vars(self), "type": "map", **types}

    def _sql(self) -> str:
        return f"map<{self.keyType._sql()},{self.valueType._sql()}>"

    def _branches(self) -> list[tuple[str, DataType, str]]:
        remark = _remark("valueContainsNull", self.valueContainsNull)
        return [("key", self.keyType, ""), ("value", self.valueType, remark)]


class StructField(DataType):
    def __init__(
        self,
        name: str,
        dataType: DataType,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        if not isinstance(name, str) or not isinstance(dataType, DataType):
            raise TypeError(f"StructField takes a name and a DataType, not {name!r}, {dataType!r}")
        self.name = name
        self.dataType = dataType
        self.nullable = nullable
        self.metadata = metadata or {}

    def __repr__(self) -> str:
        return f"StructField({self.name!r}, {self.dataType!r}, {self.nullable})"

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def jsonValue(self) -> dict[str, Any]:
        kind = self.dataType.jsonValue()
        return dict(name=self.name, type=kind, nullable=self.nullable, metadata=self.metadata)

    @staticmethod
    def fromJson(json: dict[str, Any]) -> StructField:
        kind = _from_json(json["type"])
        return StructField(json["name"], kind, json.get("nullable", True), json.get("metadata"))

    def _sql(self) -> str:
        return f"{quote_name(self.name)}:{self.dataType._sql()}"

    def _ddl(self) -> str:
        comment = self.metadata.get("comment")
        return (
            f"{quote_name(self.name)} {self.dataType._ddl()}{'' if self.nullable else ' NOT NULL'}"
            f"{'' if comment is None else ' COMMENT ' + quote_string(comment)}"
        )


class StructType(DataType):
    def __init__(self, fields: list[StructField] | None = None) -> None:
        self.fields = list(fields or [])

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    def fieldNames(self) -> list[str]:
        return self.names

    def add(
        self,
        field: str | StructField,
        data_type: str | DataType | None = None,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> StructType:
        if isinstance(field, str):
            if data_type is None:
                raise ValueError(f"The field {field!r} needs a type")
            kind = _from_json(data_type) if isinstance(data_type, str) else data_type
            field = StructField(field, kind, nullable, metadata)
        self.fields.append(field)
        return self

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    @overload
    def __getitem__(self, key: str | int) -> StructField: ...
    @overload
    def __getitem__(self, key: slice) -> StructType: ...
    def __getitem__(self, key: str | int | slice) -> StructField | StructType:
        if isinstance(key, slice):
            return StructType(self.fields[key])
        if isinstance(key, str) and key not in self.names:
            raise KeyError(f"No StructField named {key}")
        return self.fields[self.names.index(key) if isinstance(key, str) else key]

    def simpleString(self) -> str:
        return f"struct<{','.join(field.simpleString() for field in self)}>"

    def jsonValue(self) -> dict[str, Any]:
        return {"type": "struct", "fields": [field.jsonValue() for field in self]}

    @staticmethod
    def fromJson(json: dict[str, Any]) -> StructType:
        return StructType([StructField.fromJson(field) for field in json["fields"]])

    def toDDL(self) -> str:
        return ",".join(field._ddl() for field in self)

    def treeString(self, maxDepth: int | None = None) -> str:
        return "".join(f"{line}\n" for line in ["root", *_tree_lines(self, " |", maxDepth or -1)])

    def _sql(self) -> str:
        return f"struct<{','.join(field._sql() for field in self)}>"

    def _ddl(self) -> str:
        return f"struct<{self.toDDL()}>"

    def _branches(self) -> list[tuple[str, DataType, str]]:
        return [(field.name, field.dataType, _remark("nullable", field.nullable)) for field in self]


def _remark(name: str, value: bool) -> str:
    return f" ({name} = {str(value).lower()})"


def _tree_lines(parent: DataType, prefix: str, levels_left: int) -> Iterator[str]:
    for name, kind, remark in parent._branches() if levels_left else []:
        spelled = kind.jsonValue()
        type_name = spelled if isinstance(spelled, str) else spelled["type"]
        yield f"{prefix}-- {name}: {type_name}{remark}"
        yield from _tree_lines(kind, f"{prefix}    |", levels_left - 1)


_PLAIN_TYPES = {
    name: kind
    for kind in (
        *(NullType, BooleanType, ByteType, ShortType, IntegerType, LongType, FloatType, DoubleType),
        *(StringType, BinaryType, DateType, TimestampType, TimestampNTZType, VariantType),
    )
    for name in (kind.typeName(), kind().simpleString())
}
_SIZED_TYPES: dict[str, type] = {"decimal": DecimalType, "char": CharType, "varchar": VarcharType}


def _from_json(value: Any) -> DataType:
    match value:
        case str() if value in _PLAIN_TYPES:
            return _PLAIN_TYPES[value]()
        case {"type": "struct"}:
            return StructType.fromJson(value)
        case {"type": "array", "elementType": element, "containsNull": nullable}:
            return ArrayType(_from_json(element), nullable)
        case {"type": "map", "keyType": key, "valueType": item, "valueContainsNull": nullable}:
            return MapType(_from_json(key), _from_json(item), nullable)
        case str() if (name := value.partition("(")[0]) in _SIZED_TYPES:
            sized: DataType = _SIZED_TYPES[name](*map(int, re.findall(r"\d+", value)))
            return sized
        case str() if value.startswith("interval "):
            units = value.split()[1::2]
            monthly = units[0] in YearMonthIntervalType._units
            interval = YearMonthIntervalType if monthly else DayTimeIntervalType
            return interval(*map(interval._units.index, units))
    raise unsupported(f"the data type {value}")


__all__ = [name for name in dir() if name.endswith("Type") and name[0] != "_"]
__all__ += ["Row", "StructField"]
