"""A chain's classes, and its random paths."""

from __future__ import annotations

import itertools
import secrets
from typing import Any, NamedTuple

import numpy as np

from . import _native, _question
from ._errors import InputError, threads_of, whole
from ._numbers import Array, Numbers
from ._states import States

_MOST_CELLS = 1_000_000_000


class CommunicatingClass(NamedTuple):
    """States that all lead to each other.

    Attributes:
        size: How many there are.
        states: In the chain's order.
        closed: Whether nothing leaves them, so that they are recurrent. Those of any other class are transient.
        period: The greatest common divisor of its cycles' lengths. None with rates, and for a state on no cycle.
    """

    size: int
    states: list[Any]
    closed: bool
    period: int | None


class Draws(NamedTuple):
    start: str | tuple[list[int], Numbers]
    target: list[int] | None
    steps: int
    seed: int
    threads: int | None


def classes(known: States) -> list[CommunicatingClass]:
    numbers, found = _native.classes(known.chain)
    states, ends = known.at(numbers.tolist()), itertools.accumulate(size for size, _, _ in found)
    return [
        CommunicatingClass(size, states[end - size : end], closed, period)
        for end, (size, closed, period) in zip(ends, found, strict=True)
    ]


def simulate(
    known: States, start: Any, steps: Any, paths: Any, seed: Any, target: Any, times: bool, threads: Any
) -> Array | tuple[Array, Array]:
    shape = whole("paths", paths, 1), whole("steps", steps, 0) + 1
    if shape[0] * shape[1] > _MOST_CELLS:
        raise InputError(f"{shape[0]} paths of {steps} steps is past the limit of {_MOST_CELLS:,} states in all")
    if isinstance(seed, np.random.Generator):
        seed = seed.integers(2**63)
    seed = secrets.randbits(64) if seed is None else whole("seed", seed, 0, 2**64 - 1)
    draws = Draws(_question.mix(known, start), known.picked("target", target), shape[1] - 1, seed, threads_of(threads))
    places, moments = np.empty(shape, np.int64), np.empty(shape) if times else None
    _native.simulate(known.chain, draws, places.ravel(), None if moments is None else moments.ravel())
    return places if moments is None else (places, moments)
