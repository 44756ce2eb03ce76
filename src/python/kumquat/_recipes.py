"""A recipe is a call of one of the library's readers. A chain whose weights were derived keeps its own, to be read
again in fractions.
"""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _native
from ._errors import InputError, limited, whole, whole_or_none
from ._numbers import one_float, text
from ._states import Naming, name_of, several

if TYPE_CHECKING:
    from ._native import Read

Path = str | os.PathLike[str]
Settings = list[tuple[str, list[str]]]


# The keywords of reading that were given. Those that hold states are the user's objects, until they are `named`.
Flags = dict[str, Any]

_LISTS = ("drop", "ends", "keep", "targets")
_MOST_VALUES = 100_000


def given(**keywords: Any) -> Flags:
    """Without those that were left at their defaults."""
    flags = {
        key: value for key, value in keywords.items() if value is not None and (value is not False or key == "exit")
    }
    if "order" in flags:
        flags["order"] = whole("order", flags["order"], 1)
    if "time" in flags:
        flags["time"] = name_of(flags["time"])
    if "start_time" in flags:
        flags["start_time"] = one_float(flags["start_time"], "start_time")
    if "columns" in flags:
        columns = flags["columns"]
        flags["columns"] = columns.split(",") if isinstance(columns, str) else list(map(name_of, columns))
        if not flags["columns"]:
            del flags["columns"]
    return flags


def names_states(flags: Flags) -> bool:
    return bool(flags) and not flags.keys().isdisjoint((*_LISTS, "exit", "rename"))


def named(flags: Flags, naming: Naming) -> Flags:
    flags = dict(flags)
    if "rename" in flags:
        flags["rename"] = [(naming.known(old), naming.new(new)) for old, new in dict(flags["rename"]).items()]
    for key in flags.keys() & _LISTS:
        is_several = isinstance(flags[key], tuple) and flags[key] not in naming.names
        flags[key] = list(map(naming.known, flags[key] if is_several else several(flags[key])))
    if "exit" in flags:
        flags["exit"] = naming.new(flags["exit"])
    return flags


class Recipe(NamedTuple):
    # A reader, and all its arguments but whether to read in fractions.
    reader: Callable[..., Read]
    arguments: tuple[Any, ...]
    # The states by name: none where they are 0, 1, 2 and so on, and empty where they are text.
    objects: dict[str, Any] | None
    # Whether floats would lose some of what was given.
    is_exact: bool = False
    notes: tuple[str, ...] = ()
    # Whether the states came from numbers; and for a table, which of its columns hold numbers.
    are_numbers: bool = False
    numeric: Sequence[bool] = ()

    def __call__(self, exact: bool) -> Read:
        return self.reader(*self.arguments, exact)

    @property
    def has_memory(self) -> bool:
        """Whether its states are of a higher order. The flags are a reader's last argument."""
        return bool(self.arguments[-1].get("order", 1) > 1)

    def kept(self) -> Recipe:
        """With its own copy of the data, which the user may change."""
        return self._replace(arguments=copy.deepcopy(self.arguments), objects=None)


class Stepped(NamedTuple):
    """Makes a chain with another length of step from one of the forms of its source."""

    form: Callable[[bool], _native.Chain]
    length: str

    def __call__(self, exact: bool) -> Read:
        return _native.step(self.form(exact), self.length)


class Located(NamedTuple):
    path: str
    input_format: str | None
    players: int | None
    flags: Flags


class Source:
    """Reads a path, for as long as the file there stays as it was."""

    def __init__(self, path: Path, input_format: str | None, players: Any, const: Any, flags: Flags) -> None:
        if not isinstance(path, (str, os.PathLike)):
            raise InputError(f"expected the path of a file or the name of a game, not {type(path).__name__}")
        path = os.path.expanduser(path)
        flags = named(flags, Naming())
        self.located = Located(anchored(path), input_format, whole_or_none("players", players, 0), flags)
        self.settings, self.stamp = settings(const), self._stamp()
        self.title, self.is_game = os.path.basename(path), False

    def _stamp(self) -> tuple[int, int] | None:
        status = os.stat(self.located.path) if os.path.isfile(self.located.path) else None
        return status and (status.st_size, status.st_mtime_ns)

    @property
    def is_as_it_was(self) -> bool:
        return self._stamp() == self.stamp and (self.stamp is not None or self.is_game)

    def first(self, exact: bool) -> Read:
        read, game = _native.read_source(self.located, self.settings, exact)
        self.title, self.is_game = game or self.title, game is not None
        return read

    def __call__(self, exact: bool) -> Read:
        if not self.is_as_it_was:
            raise InputError(
                f"{self.located.path} is gone or has changed, so it cannot be read again in fractions; "
                "give exact=True to read()"
            )
        return self.first(exact)


def anchored(path: Path) -> str:
    """A file by a path that holds in any working directory; anything else as it is."""
    is_file = os.fspath(path) != "-" and os.path.isfile(path)
    return os.path.abspath(path) if is_file else os.fspath(path)


def settings(const: Mapping[str, Any] | None) -> Settings:
    """Each constant's values as text."""
    if const is not None and not isinstance(const, Mapping):
        raise InputError(f'const= is a dict, such as {{"N": 4}}, not {const!r}')

    def written(value: Any) -> str:
        return str(value).lower() if isinstance(value, (bool, np.bool_)) else text(value, "const=")

    def each(values: Any) -> list[Any]:
        if isinstance(values, (tuple, list, range, Iterator)) or getattr(values, "ndim", 0) == 1:
            return limited("const", values, _MOST_VALUES)
        return several(values)

    return [(name, [written(value) for value in each(values)]) for name, values in (const or {}).items()]
