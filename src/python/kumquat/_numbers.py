"""Numbers on their way to the library and back. Floats cross as arrays, and exact numbers as text."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError, is_a, limited

Array = NDArray[Any]
Numbers = Array | list[str]
Column = Array | list[str | float]

# Past this, a float does not hold every whole number.
_WHOLE = 2**53
_MOST_TIMES = 1_000_000


def array(values: Any, what: str) -> Array:
    """An array of any shape, in which nothing has been rounded or turned into text."""
    if is_a(values, "numpy.ma", "MaskedArray") and values.mask.any():
        raise InputError(f"{what} has masked entries; say what they are, as with .filled(0)")
    try:
        found = np.asarray(values)
    except ValueError:
        raise InputError(f"{what} has rows of different lengths") from None
    # NumPy finds one type for a list of mixed ones, by rounding if need be.
    is_lossy = found.dtype.kind == "U" or found is not values and found.dtype.kind == "f" and is_large(found)
    return np.array(values, dtype=object) if is_lossy and isinstance(values, (list, tuple)) else found


def is_large(values: Array) -> bool:
    return bool(values.size and values.max() >= _WHOLE)


def laid_out(values: Any, dtype: Any = None) -> Array:
    """Contiguous and aligned, as the library reads it. An array from another process need be neither."""
    found: Array = np.ascontiguousarray(values, dtype)
    return found if found.flags.aligned else found.copy()


def pack(values: Array, what: str) -> Numbers:
    """The numbers of an array, row by row: as floats, unless that would lose some."""
    kind = values.dtype.kind
    if kind in "fb" or kind in "iu" and not is_large(values):
        return laid_out(values, np.float64).ravel()
    if kind not in "iuOUT":
        raise InputError(f"{what} must hold real numbers, not {values.dtype}")
    items = values.ravel().tolist()
    if all(isinstance(item, float) or type(item) is int and abs(item) < _WHOLE for item in items):
        return np.array(items, np.float64)
    return [text(item, what) for item in items]


def pack_list(values: Any, what: str) -> Numbers:
    found = array(values, what)
    if found.ndim != 1:
        raise InputError(f"{what} must hold single numbers")
    packed = pack(found, what)
    if isinstance(packed, np.ndarray) and not np.isfinite(packed).all():
        raise InputError(f"{what} must hold finite numbers, not {packed[~np.isfinite(packed)][0]}")
    return packed


def text(number: Any, what: str) -> str:
    """A number with all its digits. A float stands for the number that it was most likely written as."""
    if isinstance(number, str):
        typed = number.strip()
        return f"{typed[:-1].strip()}/100" if typed.endswith("%") else typed
    if isinstance(number, numbers.Rational):
        # By way of Decimal, as `str` refuses an integer of thousands of digits.
        return f"{Decimal(int(number.numerator))}/{Decimal(int(number.denominator))}"
    if isinstance(number, Decimal):
        return str(number)
    if isinstance(number, (numbers.Real, np.bool_)):
        return _native.fraction_of(float(number)) or repr(float(number))
    raise InputError(f"{what} must hold real numbers, not {number!r}")


def floats(values: Any, keyword: str) -> list[float]:
    """One number, or several."""
    if type(values) in (int, float) and abs(values) < _WHOLE:
        return [float(values)]
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "iuf" and len(values) <= _MOST_TIMES:
        return values.astype(float).tolist()  # type: ignore[no-any-return]
    is_one = isinstance(values, str) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0
    values = [values] if is_one else limited(keyword, values, _MOST_TIMES)
    try:
        return list(map(float, values))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{keyword}= is a number or a sequence of numbers, not {values!r}") from None


def one_float(value: Any, keyword: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{keyword}= is a number, not {value!r}") from None


def value(given: Any) -> Any:
    """A value as JSON or an exact column has it."""
    if given is None:
        return math.nan
    if not isinstance(given, str):
        return given
    if given == "inf":
        return math.inf
    # `int` is quicker, but may refuse a longer text.
    return Fraction(*(int(part if len(part) <= 640 else Decimal(part)) for part in given.split("/")))


def column(packed: Column) -> Array:
    if not isinstance(packed, list):
        return packed
    return np.array([value(item) for item in packed], dtype=object if str in map(type, packed) else float)


class Quantiles(dict[str, Any]):
    """By level, written as in JSON. A level can also be looked up as a number."""

    def __missing__(self, level: Any) -> Any:
        for written, quantile in self.items():
            if float(written) == level:
                return quantile
        raise KeyError(level)


def quantiles(given: dict[str, Any]) -> Quantiles:
    return Quantiles(by_key(given, str))


def by_key(given: dict[str, Any], key: Callable[[str], Any]) -> dict[Any, Any]:
    return {key(name): value(number) for name, number in given.items()}
