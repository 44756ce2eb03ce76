"""How long a board game lasts, and who wins it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import _native, _numbers
from ._errors import InputError, warn, whole, whole_or_none
from ._question import Effort
from ._recipes import Path, anchored
from ._show import Picture


class Position(NamedTuple):
    game: str
    players: int | None
    position: list[int] | None
    turn: int
    quantiles: list[float] | None
    visits: bool


@dataclass(frozen=True)
class Outlook:
    """How a game will go from one position.

    Attributes:
        position: Each player's position.
        turn: Whose turn it is, from 1.
        expected: The expected number of turns.
        std_dev: Their standard deviation.
        win: Each player's chance of winning.
        quantiles: The turns by which each share of games is over.
        error_bound: The proven relative error of `expected` and `win`.
        method: The method that gave the answer.
        cross_check: The second method and how far it differed, if one ran.
        warnings: What there is to know about the answer.
        visits: If they were asked for, the expected spins from each position.
    """

    position: list[int]
    turn: int
    expected: Any
    std_dev: Any
    win: list[Any]
    quantiles: dict[Any, Any]
    error_bound: float
    method: str
    cross_check: dict[str, Any] | None
    warnings: list[str]
    visits: dict[int, Any]
    _text: str = field(repr=False)
    _asked: tuple[Position, Effort] = field(repr=False)

    def plot(self, *, title: str | None = None, unit: str | None = None) -> Picture:
        """Any visits, or else the length of the game beside who wins, as `kumquat query --plot` draws it."""
        return Picture(_native.query(*self._asked, (title, unit, None))[3] or "")

    def save(self, path: Path, *, title: str | None = None, unit: str | None = None) -> None:
        """Writes a page (`.html`), a workbook (`.xlsx`) or the main table (`.csv`), as `kumquat query -o` does."""
        _native.query(*self._asked, (title, unit, os.path.expanduser(path)))

    def __str__(self) -> str:
        return self._text


def query(
    position: Iterable[int] | None = None,
    *,
    turn: int = 1,
    game: Path = "kumquat-o",
    players: int | None = None,
    quantiles: float | Iterable[float] | None = None,
    visits: bool = False,
    method: str | None = None,
    tolerance: float = 1e-9,
    max_iterations: int | None = None,
    exact: bool = False,
    threads: int | None = None,
) -> Outlook:
    """How long a game will last from one position, and who will win.

    Args:
        position: Each player's position. By default, the start.
        turn: Whose turn it is, from 1.
        game: A built-in game, or a rule file.
        players: How many play. By default as in the position, or the rules.
        quantiles: Their levels; by default 0.25, 0.5, 0.75 and 0.95.
        visits: Also how often the player to spin visits each position, in playing on to the goal.
        method: By default Gauss-Seidel, with a cross-check. A game can also use dp and race.

    The other keywords are those of `Chain.solve`.

    >>> round(query([3, 8, 4, 7], turn=3).expected, 6)
    4.291136
    """
    if position is not None and not isinstance(position, Iterable):
        raise InputError(f"position= has a number for each player, such as [3, 8, 4, 7], not {position!r}")
    seats = None if position is None else [whole("position", seat, -(2**62), 2**62) for seat in position]
    if seats and players is not None and players != len(seats):
        raise InputError(f"the position is for {len(seats)} players, but players= is {players}")
    levels = None if quantiles is None else _numbers.floats(quantiles, "quantiles")
    path = anchored(os.path.expanduser(game))
    asked = Position(path, whole_or_none("players", players, 0), seats, whole("turn", turn, 1), levels, bool(visits))
    effort = Effort.of(method, tolerance, max_iterations, exact, threads)
    found, text, warnings, _ = _native.query(asked, effort, None)
    warn(warnings)
    fields = json.loads(found)
    return Outlook(
        fields["position"],
        fields["turn"],
        _numbers.value(fields["expected"]),
        _numbers.value(fields["std_dev"]),
        list(map(_numbers.value, fields["win"])),
        _numbers.quantiles(fields["quantiles"]),
        fields["error_bound"],
        fields["method"],
        fields["cross_check"],
        warnings,
        {int(at): _numbers.value(count) for at, count in fields.get("visits", {}).items()},
        text,
        (asked, effort),
    )
