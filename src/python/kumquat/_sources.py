"""Chains from a path, and from a model in Python."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Literal, TypeVar

from . import _edges
from ._chain import Chain, Values
from ._errors import whole
from ._recipes import Path, Source, given

State = TypeVar("State", bound=Hashable)


def read(
    path: Path,
    *,
    input_format: str | None = None,
    values: Values | None = None,
    by_column: bool = False,
    by_row: bool = False,
    exit: str | None = None,
    stay: bool = False,
    drop: Any = None,
    rename: Mapping[str, str] | None = None,
    ends: Any = None,
    keep: Any = None,
    layout: Literal["matrix", "edges", "events", "panel", "paths"] | None = None,
    columns: Iterable[str | int] | None = None,
    sheet: str | None = None,
    time: str | None = None,
    start_time: float | None = None,
    order: int | None = None,
    changes: bool = False,
    ties: Literal["oldest-first", "newest-first"] | None = None,
    time_format: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    const: Mapping[str, Any] | None = None,
    players: int | None = None,
    exact: bool = False,
) -> Chain:
    """The chain of a table, a workbook, a model checker's file, a PRISM model, a rule file or a built-in game.

    Its states are the file's names, as strings. The keywords are the command line's flags; see `Chain` for the rest.

    Args:
        input_format: csv, xlsx, mtx, tra, pexp, drn, umb or prism. By default the extension decides.
        layout: What a table's rows are. By default a matrix or an edge list, by its shape.
        columns: The columns to read, by heading or by number from 1.
        sheet: The worksheet. By default, the first that is visible.
        order: For histories: a state is the last so many observations.
        time: An edge list's column that says from when a row holds. A state keeps its rows until it is next listed.
        start_time: Where the chain begins, in that column's terms. By default its least value.
        changes: With rates from a log: each row is the moment of a change.
        ties: The order of a log's rows of the same time. By default the file's, if that runs oldest first.
        time_format: How a log writes its times: as `strptime` has it, such as "%m%Y", or "number".
        decimal: The decimal mark. By default, as the numbers show it.
        encoding: Such as "windows-1252". By default UTF-8.
        const: Values for a model's open constants, such as {"N": 4}.
        players: How many play a game.
        exact: Keep the numbers as fractions. Without it, `solve(exact=True)` reads the file again.
    """
    flags = given(values=values, by_column=by_column, by_row=by_row, exit=exit, stay=stay, drop=drop, rename=rename)
    flags |= given(ends=ends, keep=keep, layout=layout, columns=columns, sheet=sheet, changes=changes, ties=ties)
    flags |= given(order=order, time_format=time_format, decimal=decimal, encoding=encoding)
    flags |= given(time=time, start_time=start_time)
    return Chain._of(Source(path, input_format, players, const, flags), bool(exact))


def explore(
    start: State,
    successors: Callable[[State], Iterable[tuple[State, Any]] | Mapping[State, Any] | None],
    *,
    values: Values | None = None,
    stay: bool = False,
    limit: int = 10_000_000,
) -> Chain:
    """The chain of every state that a model in Python can reach. Its reports are from `start`, unless you ask otherwise.

    Args:
        start: Any hashable object, such as a tuple.
        successors: Gives a state's (state, weight) pairs, or a dict of them, or nothing at an end.
        values: By default a state's whole numbers are taken in proportion, and any other weights must sum to 1.
        stay: What a state's weights lack to 1 stays where it is.
        limit: A model with more states is refused.

    >>> flips = explore(0, lambda heads: {heads + 1: 1, 0: 1} if heads < 3 else None)
    >>> flips.solve(exact=True)[0]["expected"]
    Fraction(14, 1)
    """
    recipe = _edges.of_function(start, successors, whole("limit", limit, 1), given(values=values, stay=stay))
    return Chain._of(recipe, has_start=True)
