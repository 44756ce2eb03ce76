"""The keywords of `solve`, with numbers in place of states."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from . import _columns
from ._by_time import Schedule
from ._errors import InputError, is_a, limited, threads_of, whole_or_none
from ._numbers import Numbers, one_float, pack_list, text
from ._recipes import anchored
from ._states import States, is_missing, listed, name_of


class Asked(NamedTuple):
    target: list[int] | None = None
    states: list[int] | None = None
    all: bool = False
    groups: list[tuple[str, list[int]]] | None = None
    # What the user called those groups.
    group_keys: list[Any] | None = None
    start: str | tuple[list[int], Numbers] | None = None
    measures: list[str] | None = None
    cost: Sequence[Any] = ()
    at: Sequence[float] = ()
    discount: str | None = None
    half_cycle: bool = False
    quantiles: list[float] | None = None
    sensitivity: str | None = None
    top: int = 100
    standard_errors: bool = False
    method: str = "auto"
    tolerance: float = 1e-9
    max_iterations: int | None = None
    threads: int | None = None
    title: str | None = None
    unit: str | None = None


class Effort(NamedTuple):
    """How `check` and `query` are to solve."""

    method: str | None
    tolerance: float
    max_iterations: int | None
    exact: bool
    threads: int | None

    @classmethod
    def of(cls, method: str | None, tolerance: float, iterations: Any, exact: Any, threads: Any) -> Effort:
        iterations = whole_or_none("max_iterations", iterations, 0)
        return cls(method, one_float(tolerance, "tolerance"), iterations, bool(exact), threads_of(threads))


def names(keyword: str, given: Any) -> list[str]:
    """One name, or several."""
    if type(given) is str and given.isidentifier():
        return [given]
    found = given.split(",") if isinstance(given, str) else list(given) if isinstance(given, Iterable) else [given]
    if not found or not all(isinstance(name, str) for name in found):
        raise InputError(f"{keyword}= is a name or a list of names, not {given!r}")
    return [name.strip() for name in found]


def mix(states: States, start: Any) -> str | tuple[list[int], Numbers]:
    if hasattr(start, "items"):
        pairs = list(start.items())
        return [states.one("start", state) for state, _ in pairs], pack_list([x for _, x in pairs], "start=")
    number = states.find(start)
    if number is not None and start != "observed":
        return [number], pack_list([1], "start=")
    if isinstance(start, (str, os.PathLike)):
        return anchored(start)
    if isinstance(start, Iterable) and not isinstance(start, (tuple, set)):
        return list(range(len(states.chain))), _vector(states, start, "start=")
    raise InputError(f"start= is a dict of states and their weights, not {start!r}")


def _vector(states: States, given: Any, what: str) -> Numbers:
    is_lazy = isinstance(given, range) or not hasattr(given, "__len__")
    given = limited(what[:-1], given, max(len(states.chain), 1_000_000)) if is_lazy else given
    numbers = pack_list(given, what)
    if len(given) != len(states.chain):
        raise InputError(
            f"{what} has {len(given)} numbers, but there are {len(states.chain)} states; "
            "give one for each of chain.states, or a dict"
        )
    return numbers


def payoffs(states: States, cost: Any, name: str = "cost") -> list[Any]:
    if isinstance(cost, Schedule):
        each = cost.each(lambda own: payoffs(states, own, name))
        return [(cost.is_from_start, list(zip(cost.times, each, strict=True)))]
    if isinstance(cost, (str, os.PathLike)):
        return [_named(states, cost)]
    if _columns.is_frame(cost):
        return [_of_frame(cost)]
    if isinstance(cost, Mapping) and cost and all(map(_is_table, cost.values())):
        return [payoff for own, part in cost.items() for payoff in payoffs(states, part, str(own))]
    if is_a(cost, "pandas", "Series") and len(cost) == len(states.chain) and listed(cost.index) == states.at(None):
        return [(name, pack_list(cost, "cost="))]
    if hasattr(cost, "items"):
        return _of_pairs(states, name, list(cost.items()))
    if callable(cost):
        return [(name, pack_list(list(map(cost, states.at(None))), "cost="))]
    if isinstance(cost, (list, tuple)) and cost and all(_is_table(part) or _is_name(states, part) for part in cost):
        named = [part for part in cost if isinstance(part, (str, os.PathLike))]
        if len(set(named)) < len(named):
            raise InputError("cost= has the same payoff twice, which would count double; give it once")
        return [payoff for part in cost for payoff in payoffs(states, part, name)]
    if isinstance(cost, Iterable):
        return [(name, _vector(states, cost, "cost="))]
    raise InputError(f"cost= is a dict, a Series, a vector, a DataFrame or the name of a reward, not {cost!r}")


def _is_table(part: Any) -> bool:
    return isinstance(part, (Iterable, Schedule)) and not isinstance(part, str) or callable(part)


def _is_name(states: States, part: Any) -> bool:
    """A string in a list may also be a number, such as "1/3"."""
    is_text = isinstance(part, str)
    return isinstance(part, os.PathLike) or is_text and (part in states.chain.rewards or any(map(str.isalpha, part)))


def _named(states: States, given: Any) -> str:
    rewards = states.chain.rewards
    if given in rewards:
        return str(given)
    if isinstance(given, str) and "." not in given and not os.path.exists(given):
        known = f"the rewards are {', '.join(map(repr, rewards))}" if rewards else "this chain has no rewards"
        raise InputError(f"cost=: no file or reward is named {given!r}; {known}")
    return anchored(given)


def _of_pairs(states: States, name: str, pairs: list[tuple[Any, Any]]) -> list[Any]:
    """A key is a state or a label, or else (from, to) for a payoff on that jump."""
    paid, on_jumps = {}, []
    for key, payoff in pairs:
        if isinstance(key, tuple) and len(key) == 2 and states.find(key) is None:
            on_jumps.append((*key, payoff))
            continue
        for number in states.meant("cost", key):
            if number in paid:
                raise InputError(f"cost= has two payoffs for {states.at([number])[0]!r}; give their sum")
            paid[number] = payoff
    on_states = [0] * len(states.chain)
    for number, payoff in paid.items():
        on_states[number] = payoff
    return [(name, pack_list(on_states, "cost=")), *([_of_jumps(states, name, on_jumps)] if on_jumps else [])]


def _of_jumps(states: States, name: str, jumps: list[Any]) -> Any:
    def start(state: Any) -> int | None:
        return None if state == "*" and states.find(state) is None else states.one("cost", state)

    pairs = [(start(state), states.one("cost", to)) for state, to, _ in jumps]
    arrivals = {to for state, to in pairs if state is None}
    for (state, to), jump in zip(pairs, jumps, strict=True):
        if state is not None and state != to and to in arrivals:
            raise InputError(f'cost= pays the jump {jump[:2]!r} by itself and by "*"; to earn both, give a list of two')
    return name, pairs, pack_list([payoff for _, _, payoff in jumps], "cost=")


def _of_frame(frame: Any) -> Any:
    """Its headings, and each column's codes and texts. The library reads those as it does a file of payoffs."""
    headings, columns = _columns.with_index(frame, is_labelled=True)

    def coded(column: Any) -> tuple[list[int], list[str]]:
        (codes, _), objects = _columns.as_objects(column)
        texts = [
            ""
            if is_missing(cell)
            else text(cell, "cost=")
            if isinstance(cell, float) and not cell.is_integer()
            else name_of(cell)
            for cell in objects
        ]
        return codes.tolist(), texts

    return list(map(name_of, headings)), list(map(coded, columns))
