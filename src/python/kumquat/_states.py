"""The library knows a state by a name and a number, and the user by any hashable object."""

from __future__ import annotations

import contextlib
import math
import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from . import _native
from ._errors import InputError, is_a, limited

_MOST_STATES = 50_000_000


def name_of(state: Any) -> str:
    """As a file would have it: 7.0 is 7."""
    return str(int(state)) if isinstance(state, float) and state.is_integer() else str(state)


def joined(states: Sequence[Any]) -> dict[Any, Any]:
    """Each number or text that only spells an earlier state in the other way, as "1" does 1; with that state."""
    kinds = set(map(type, states))
    if not any(issubclass(kind, str) for kind in kinds) or not any(issubclass(kind, Real) for kind in kinds):
        return {}
    numbers: dict[Any, int] = {
        state: at for at, state in enumerate(states) if isinstance(state, Real) and not isinstance(state, bool)
    }
    same: dict[Any, Any] = {}
    for at, state in enumerate(states):
        with contextlib.suppress(ValueError):
            other = numbers.get(float(state)) if isinstance(state, str) else None
            other = numbers.get(Fraction(state), other) if isinstance(state, str) else None
            if other is not None:
                same[states[max(at, other)]] = same.get(states[min(at, other)], states[min(at, other)])
    return same


def distinct(states: Any) -> list[Any]:
    """The list that `states=` gives."""
    if isinstance(states, (set, frozenset)):
        raise InputError("states= must have an order, which a set has not")
    try:
        found = listed(states)
        repeated = [] if len(set(found)) == len(found) else Counter(found).most_common(1)
    except TypeError as error:
        raise InputError(f"states= is a sequence of hashable states: {error}") from None
    if repeated:
        raise InputError(f"states= has {repeated[0][0]!r} twice")
    return found


class Naming:
    """Gives each state a name that no other has: its text, if that is free."""

    def __init__(self, states: Sequence[Any] = ()) -> None:
        self.names: dict[Any, str] = dict(zip(states, map(name_of, states), strict=True))
        self.states: dict[str, Any] = dict(zip(self.names.values(), self.names, strict=True))
        if len(self.states) < len(self.names) or "" in self.states:
            self.names, self.states = {}, {}
            # A string keeps its own spelling.
            for state in sorted(states, key=lambda state: not isinstance(state, str)):
                self.name(state)

    def name(self, state: Any) -> str:
        """The name of a state, which may be a new one."""
        if state not in self.names:
            name, count = name_of(state) or repr(state), len(self.names)
            if name in self.states:
                name = f"{state} ({type(state).__name__})"
            while name in self.states:
                name, count = f"{state} ({count})", count + 1
            self.names[state], self.states[name] = name, state
        return self.names[state]

    def known(self, state: Any) -> str:
        """The name of a state that should be there already."""
        return self.names.get(state, name_of(state))

    def new(self, state: Any) -> str:
        """The name of a state that a keyword makes, or that it joins others with. Text may name one that is there."""
        return state if isinstance(state, str) and state in self.states else self.name(state)

    def all(self, states: Iterable[Any]) -> list[str]:
        return list(map(self.names.__getitem__, states))


def listed(states: Any) -> list[Any]:
    """Plain Python objects, from an array too."""
    if isinstance(states, (range, Iterator)):
        return limited("states", states, _MOST_STATES)
    return list(states.tolist() if hasattr(states, "tolist") and _kind(states) != "M" else states)


def _kind(values: Any) -> str | None:
    return getattr(getattr(values, "dtype", None), "kind", None)


def several(given: Any) -> list[Any]:
    """A list of one state or of many. Whatever could itself be a state, as a tuple could, is one."""
    is_many = isinstance(given, Iterable) and (not isinstance(given, Hashable) or isinstance(given, (range, Iterator)))
    return listed(given) if is_many or isinstance(given, type({}.values())) else [given]


def is_missing(state: Any) -> bool:
    """None, NaN, or one of pandas' kinds of nothing."""
    pandas = sys.modules.get("pandas")
    if pandas and (state is pandas.NA or state is pandas.NaT):
        return True
    return state is None or isinstance(state, (float, np.floating)) and math.isnan(state)


def _are_numbers(given: Any, count: int) -> bool:
    """Whether an array picks among so many numbered states as it stands."""
    if not isinstance(given, np.ndarray) or given.ndim != 1:
        return False
    if given.dtype == bool:
        return len(given) == count
    return _kind(given) == "i" and bool(((given >= 0) & (given < count)).all())


def _may_be_mask(given: Any, count: int) -> bool:
    if not isinstance(given, list) and getattr(given, "ndim", 0) != 1 or len(given) != count or count < 2:
        return False
    values = np.asarray(given, object if isinstance(given, list) and isinstance(given[0], tuple) else None)
    return values.dtype.kind in "iuf" and bool(((values == 0) | (values == 1)).all())


def _number(name: str) -> Any:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(name)
    return name


class States:
    """A chain's states. `objects` has them by name; without it they are 0, 1, 2 and so on. One that it lacks is its
    name, or where the states `are_numbers` the number that it spells. Where they `have_memory`, as at a higher order,
    several observations make a tuple, and one observation picks every state that ends in it."""

    def __init__(
        self, chain: _native.Chain, objects: dict[str, Any] | None, are_numbers: bool, have_memory: bool = False
    ) -> None:
        self.chain, self.objects, self.are_numbers, self.have_memory = chain, objects, are_numbers, have_memory

    def __reduce__(self) -> tuple[Any, ...]:
        return States, (self.chain, self.objects, self.are_numbers, self.have_memory)

    def named(self, name: str) -> Any:
        if self.objects is None:
            return int(name)
        if self.have_memory and " > " in name:
            return tuple(map(self.named, name.split(" > ")))
        if self.are_numbers and isinstance(self.objects.get(name, name), str):
            return _number(name)
        return self.objects.get(name, name)

    def at(self, numbers: list[int] | None) -> list[Any]:
        """The states of these numbers, or all."""
        if self.objects is None:
            return list(range(len(self.chain))) if numbers is None else numbers
        names = self.chain.names(numbers)
        is_plain = not self.are_numbers and not self.have_memory
        return list(map(self.objects.get, names, names) if is_plain else map(self.named, names))

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return dict(zip(self.at(None), range(len(self.chain)), strict=True))

    def find(self, state: Any) -> int | None:
        """The number of a state. 3 will do for "3"."""
        is_whole = isinstance(state, (int, np.integer))
        if self.objects is None:
            is_whole = is_whole or isinstance(state, float) and state.is_integer()
            return int(state) if is_whole and 0 <= state < len(self.chain) else None
        if not isinstance(state, Hashable):
            return None
        number = self._numbers.get(state)
        return self._numbers.get(str(state)) if number is None and is_whole else number

    def one(self, keyword: str, state: Any) -> int:
        numbers = self.meant(keyword, state)
        if len(numbers) != 1:
            raise InputError(f"{keyword}=: {state!r} is not one state, but {len(numbers)}")
        return numbers[0]

    def meant(self, keyword: str, state: Any) -> list[int]:
        """The states that a state, a label or a model's condition stands for."""
        number = self.find(state)
        if self.have_memory and keyword != "start" and isinstance(state, Hashable):
            name = next((name for name, own in (self.objects or {}).items() if own == state), None)
            if name is not None or not isinstance(state, tuple):
                return self._selected(keyword, [name or name_of(state)])
        if number is not None:
            return [number]
        if isinstance(state, str):
            return self._selected(keyword, [state])
        count = len(self.chain)
        some = ", ".join(map(repr, self.at(list(range(min(count, 5)))))) + ", ..." * (count > 5)
        advice = "; a tuple is one state, and a list is several" if isinstance(state, tuple) else ""
        raise InputError(f"{keyword}=: there is no state {state!r}; the states are {some}{advice}")

    def _selected(self, keyword: str, texts: list[str]) -> list[int]:
        try:
            return self.chain.select(texts)
        except InputError as error:
            raise InputError(f"{keyword}=: {error}") from None

    def picked(self, keyword: str, given: Any) -> list[int] | None:
        """The states that a keyword picks: by name, by a predicate or by a mask."""
        if given is None:
            return None
        if self.objects is None and type(given) is int and 0 <= given < len(self.chain):
            return [given]
        if callable(given) and self.find(given) is None:
            numbers = [number for number, state in enumerate(self.at(None)) if given(state)]
        elif is_a(given, "pandas", "Series") and _kind(given) == "b":
            numbers = [self.one(keyword, state) for state in given.index[given]]
        elif _may_be_mask(given, len(self.chain)) and self.find(0) is not None and self.find(1) is not None:
            raise InputError(f"{keyword}= has a 0 or a 1 for each state; for a mask, give Booleans, as == 1 does")
        elif self.objects is None and _are_numbers(given, len(self.chain)):
            numbers = (np.flatnonzero(given) if given.dtype == bool else given).tolist()
        else:
            is_set = isinstance(given, frozenset) and self.find(given) is None
            numbers = self._listed(keyword, list(given) if is_set else several(given))
        if not numbers:
            raise InputError(f"{keyword}= picks no state")
        return numbers

    def _listed(self, keyword: str, states: list[Any]) -> list[int]:
        are_truths = bool(states) and all(isinstance(state, (bool, np.bool_)) for state in states)
        if are_truths and not any(isinstance(state, bool) for state in (self.objects or {}).values()):
            if len(states) != len(self.chain):
                raise InputError(f"{keyword}= is a mask of {len(states)}, but there are {len(self.chain)} states")
            return [number for number, is_picked in enumerate(states) if is_picked]
        if self.objects == {} and not self.are_numbers and all(isinstance(state, (str, int)) for state in states):
            # In a file a label wins a clash, as on the command line.
            return self._selected(keyword, list(map(str, states)))
        return [number for state in states for number in self.meant(keyword, state)]
