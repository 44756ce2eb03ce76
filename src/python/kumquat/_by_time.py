"""Matrices and payoffs that change with time."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from . import _columns, _native
from ._errors import InputError, limited
from ._numbers import one_float
from ._recipes import Flags, Recipe

if TYPE_CHECKING:
    from ._native import Read

_MOST_TIMES = 1_000_000


class Schedule:
    """Values, each from its time on. `by_time` makes one."""

    def __init__(self, times: list[float], values: list[Any], is_from_start: bool) -> None:
        self.times, self.values, self.is_from_start = times, values, is_from_start

    def __repr__(self) -> str:
        return f"<kumquat.by_time of {len(self.times):,} values, from {min(self.times):g} to {max(self.times):g}>"

    def each(self, make: Callable[[Any], Any]) -> list[Any]:
        """What `make` gives for each value. An error says at which time it is."""
        return [_at(time, make, value) for time, value in zip(self.times, self.values, strict=True)]


def _at(time: float, make: Callable[[Any], Any], value: Any) -> Any:
    try:
        return make(value)
    except InputError as error:
        raise InputError(f"at the time {time:g}: {error}") from None


def by_time(values: Any) -> Schedule:
    """Stands for a matrix in `Chain(...)`, or for a payoff in `cost=`, that changes with time.

    Args:
        values: A sequence with one for each step from the start, such as a three-dimensional array; or {time: value}.
            Each holds until the next, and the last for ever. A chain starts at its least time, from which `at=` and
            discounting count. Its matrices must have the same states.

    >>> from kumquat import Chain
    >>> chain = Chain(by_time({2025: [[1, 0], [0, 1]], 2030: [[0.5, 0.5], [0, 1]]}))
    >>> chain.solve().expected.round(9)
    array([7.])
    """
    if isinstance(values, (str, set)) or _columns.is_frame(values) or not isinstance(values, Iterable):
        raise InputError(f"by_time takes a sequence or {{time: value}}, not a {type(values).__name__}")
    is_keyed = hasattr(values, "items")
    pairs = limited("by_time", values.items() if hasattr(values, "items") else enumerate(values), _MOST_TIMES)
    if not pairs or any(isinstance(value, Schedule) for _, value in pairs):
        raise InputError("by_time needs at least one value, and none that is by time itself")
    return Schedule(
        [one_float(time, "a time of by_time") for time, _ in pairs], [own for _, own in pairs], not is_keyed
    )


def recipe(schedule: Schedule, make: Callable[[Any], Recipe]) -> Recipe:
    """One recipe, from that of each matrix."""
    parts: list[Recipe] = schedule.each(make)
    arguments = (Schedule(schedule.times, parts, schedule.is_from_start), parts[0].arguments[-1])
    return parts[0]._replace(reader=_read, arguments=arguments, is_exact=any(part.is_exact for part in parts))


def _read(parts: Schedule, _: Flags, exact: bool) -> Read:
    """Each part has the flags already."""
    reads: list[Read] = parts.each(lambda part: part(exact))
    if len({"per cent" in read[2] for read in reads}) > 1:
        raise InputError("some of the matrices seem to be in per cent, and some not; say what they are with values=")
    chain = _native.by_time(parts.times, [read[0] for read in reads])
    warnings = list(dict.fromkeys(warning for read in reads for warning in read[1]))
    return chain, warnings, [*reads[0][2], "by time"], any(read[3] for read in reads), reads[0][4]
