"""What is raised, and what is warned of."""

import itertools
import operator
import sys
import warnings
from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """The chain or the question is wrong, or is past a stated limit."""

    __module__ = "kumquat"


class Refused(ArithmeticError):
    """The question is valid, but no answer could be proven."""

    __module__ = "kumquat"


class KumquatWarning(UserWarning):
    """Something to know about an answer, or about the data that it came from."""

    __module__ = "kumquat"


class FileError(InputError, OSError):
    """A file cannot be read or written."""


class MissingFile(FileError, FileNotFoundError):
    """There is no such file."""


def warn(texts: Iterable[str]) -> None:
    """Warns at the caller's own line."""
    for text in texts:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(text, KumquatWarning, stacklevel=level)


def whole(keyword: str, value: Any, least: int, most: int = sys.maxsize) -> int:
    """The value of a keyword that counts something."""
    if not hasattr(value, "__index__") or not least <= operator.index(value) <= most:
        limits = f"from {least}" if most == sys.maxsize else f"from {least} to {most}"
        raise InputError(f"{keyword}= is a whole number {limits}, not {value!r}")
    return operator.index(value)


def whole_or_none(keyword: str, value: Any, least: int, most: int = sys.maxsize) -> int | None:
    return None if value is None else whole(keyword, value, least, most)


def limited(keyword: str, values: Iterable[Any], most: int) -> list[Any]:
    """A list of the values, which is refused before it is built if they are too many."""
    is_long_range = isinstance(values, range) and bool(values[most:])
    found = [] if is_long_range else list(itertools.islice(values, most + 1))
    if is_long_range or len(found) > most:
        raise InputError(f"{keyword}= is past the limit of {most:,} values")
    return found


def threads_of(value: Any) -> int | None:
    return whole_or_none("threads", value, 1, 1024)


def is_a(value: object, module: str, kind: str) -> bool:
    """As `isinstance`, without importing a module that the user has not."""
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))
