"""JMESPath over JSON whose numbers keep all their digits.

A number that a float would change is read as a Decimal. The jmespath library does not take that for a number,
so its functions and comparisons are extended here.
"""

import json
import math
from collections.abc import Callable
from decimal import Decimal, localcontext
from typing import Any, ClassVar

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions, signature
from jmespath.visitor import TreeInterpreter

_SUM_DIGITS = 100


def search(expression: str, document: Any) -> Any:
    """Raises `JMESPathError`, a kind of `ValueError`, if the expression does not suit the document."""
    try:
        return _INTERPRETER.visit(jmespath.compile(expression).parsed, document)
    except (TypeError, ArithmeticError, RecursionError) as error:  # such as text compared with a number
        raise JMESPathError(str(error)) from None


def exact_number(text: str) -> float | Decimal:
    """A float, unless that would lose digits."""
    number = float(text)
    is_short = len(text) <= 15 and "e" not in text and "E" not in text
    is_exact = is_short or (printed := repr(number)) == text or Decimal(printed) == Decimal(text)
    return number if is_exact else Decimal(text)


def _comparable(left: Any, right: Any) -> tuple[Any, Any]:
    """Beside a float, a Decimal is the float nearest to it: 19.989999999999998 is how many servers print 19.99."""
    if type(left) is Decimal and type(right) is float:
        return float(left), right
    if type(left) is float and type(right) is Decimal:
        return left, float(right)
    return left, right


def _equal(left: Any, right: Any) -> bool:
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_equal(value, right[key]) for key, value in left.items())
    left, right = _comparable(left, right)
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def _ordering(name: str) -> Callable[[Any, Any], bool]:
    compare = TreeInterpreter.COMPARATOR_FUNC[name]
    return lambda left, right: compare(*_comparable(left, right))


def _json_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_json_text, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{_json_text(item)}" for key, item in value.items()) + "}"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)


def _in_float_range(number: Any) -> Any:
    """As an integer, 1e999999999 would fill the memory."""
    if math.isinf(number):
        raise OverflowError(f"{number} is too large to round")
    return number


def _function(*argument_types: list[str]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return signature(*({"types": types} for types in argument_types))  # type: ignore[no-any-return]


class _JmesPathFunctions(Functions):  # type: ignore[misc]
    def _convert_to_jmespath_type(self, type_name: str) -> Any:
        return "number" if type_name == "Decimal" else super()._convert_to_jmespath_type(type_name)

    def _get_allowed_pytypes(self, types: list[str]) -> tuple[Any, list[Any]]:
        own, of_items = super()._get_allowed_pytypes(types)
        own, *of_items = ([*names, "Decimal"] if "float" in names else names for names in (own, *of_items))
        return own, of_items

    @_function(["number"])
    def _func_abs(self, number: Any) -> Any:
        return number.copy_abs() if isinstance(number, Decimal) else abs(number)

    @_function(["number"])
    def _func_ceil(self, number: Any) -> Any:
        return math.ceil(_in_float_range(number))

    @_function(["number"])
    def _func_floor(self, number: Any) -> Any:
        return math.floor(_in_float_range(number))

    @_function(["array-number"])
    def _func_sum(self, numbers: list[Any]) -> Any:
        if Decimal not in map(type, numbers):
            return sum(numbers)
        with localcontext(prec=_SUM_DIGITS):
            return exact_number(str(sum(Decimal(str(number)) for number in numbers)))

    @_function(["array-number"])
    def _func_avg(self, numbers: list[Any]) -> Any:
        return float(self._func_sum(numbers) / len(numbers)) if numbers else None

    @_function(["array", "string"], [])
    def _func_contains(self, subject: Any, wanted: Any) -> bool:
        return (
            wanted in subject if isinstance(subject, str) else any(_equal(item, wanted) for item in subject)
        )

    @_function([])
    def _func_to_number(self, value: Any) -> Any:
        number = value if isinstance(value, Decimal) else super()._func_to_number(value)
        return exact_number(value) if isinstance(value, str) and isinstance(number, float) else number

    @_function([])
    def _func_to_string(self, value: Any) -> str:
        return value if isinstance(value, str) else _json_text(value)

    @_function([])
    def _func_type(self, value: Any) -> Any:
        return "number" if isinstance(value, Decimal) else super()._func_type(value)


class _Interpreter(TreeInterpreter):  # type: ignore[misc]
    COMPARATOR_FUNC: ClassVar = {
        "eq": _equal,
        "ne": lambda left, right: not _equal(left, right),
        **{name: _ordering(name) for name in ("lt", "lte", "gt", "gte")},
    }


_INTERPRETER = _Interpreter(jmespath.Options(custom_functions=_JmesPathFunctions()))
