"""Makes the Python function for a SQL function from a line that lists its parameters."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from bayou.sql.column import Column, as_column, as_value, call, flatten

_PARAMETER = re.compile(r"(\*?)(\w+)(:value)?(?:=(.*))?")


def _parameter(text: str) -> inspect.Parameter:
    match = _PARAMETER.fullmatch(text)
    assert match, text
    star, name, value, default = match.groups()
    kind = inspect.Parameter.VAR_POSITIONAL if star else inspect.Parameter.POSITIONAL_OR_KEYWORD
    chosen = inspect.Parameter.empty if default is None else ast.literal_eval(default)
    return inspect.Parameter(name, kind, default=chosen, annotation="value" if value else "column")


@cache
def _signature(parameters: str) -> inspect.Signature:
    return inspect.Signature([_parameter(text) for text in parameters.split(", ") if text])


def _argument(parameter: inspect.Parameter, given: Any) -> Column:
    names_column = isinstance(given, str) and parameter.annotation == "column"
    return as_column(given) if names_column else as_value(given)


def sql_function(name: str, parameters: str = "") -> Callable[..., Column]:
    """`parameters` are PySpark's, as in "col, len:value, pad:value=' '".

    A string argument names a column, unless its parameter is marked `:value`. None stands for the
    default, and a default of None at the end is left out of the call.
    """

    def function(*positional: Any, **named: Any) -> Column:
        signature = _signature(parameters)
        given = signature.bind(*positional, **named).arguments
        declared = list(signature.parameters.values())
        while declared and declared[-1].default is None and given.get(declared[-1].name) is None:
            declared.pop()

        arguments = []
        for parameter in declared:
            if parameter.kind is parameter.VAR_POSITIONAL:
                values = flatten(given.get(parameter.name, ()))
                arguments += [_argument(parameter, value) for value in values]
            elif given.get(parameter.name) is not None or parameter.default is parameter.empty:
                arguments.append(_argument(parameter, given[parameter.name]))
            else:
                arguments.append(as_value(parameter.default))
        return call(name, *arguments)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Spark SQL's {name}({parameters.replace(':value', '')})."
    return function
