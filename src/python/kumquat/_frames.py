"""Recipes for frames and histories. The library decides what a frame means, as it does for a file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from . import _columns, _native
from ._columns import Frame, Typed
from ._errors import InputError, is_a
from ._recipes import Flags, Recipe, named
from ._states import Naming, distinct, is_missing, joined, listed, name_of


def of_table(frame: Frame, flags: Flags, states: Any = None) -> Recipe:
    naming = Naming([] if states is None else distinct(states))
    given = list(naming.states)
    columns = frame.named(naming)
    texts = ["" if is_missing(heading) else name_of(heading) for heading in frame.headings]
    for text, heading in zip(texts, frame.headings, strict=True):
        naming.states.setdefault(text, heading)
    numeric = [column.is_numeric for column in frame.columns]
    return Recipe(_native.read_table, (texts, columns, given, named(flags, naming)), naming.states, numeric=numeric)


def _without_header(frame: Any, columns: Frame) -> Frame:
    """Where pandas has only numbered the columns."""
    is_numbered = is_a(frame, "pandas", "DataFrame") and _columns.only_numbers(frame.columns)
    return columns._replace(headings=[""] * len(columns.headings)) if is_numbered else columns


def of_matrix(frame: Any, flags: Flags) -> Recipe:
    columns = _columns.with_index(frame)
    if is_a(frame, "pandas", "DataFrame") and len(columns.headings) > frame.shape[1]:
        if frame.index.nlevels == 1 and all(column.is_numeric for column in columns.columns[1:]):
            flags = {"layout": "matrix", **flags}
            if frame.columns.name is not None:
                # The corner names both sides, as that of a printed table does.
                columns.headings[0] = f"{columns.headings[0]}\\{frame.columns.name}"
        is_square = frame.shape[0] == frame.shape[1] and frame.index.nlevels == 1
        if is_square and _columns.only_numbers(frame.columns) and set(frame.index) != set(frame.columns):
            # pandas has only numbered the columns.
            columns.headings[1:] = listed(frame.index)
    return of_table(columns, flags)


def of_edges(frame: Any, states: Any, flags: Flags) -> Recipe:
    if is_a(frame, "pandas", "Series"):
        if frame.index.nlevels != 2:
            raise InputError("a Series of edges is indexed by (from, to) pairs")
        frame = frame.to_frame("" if frame.name is None else frame.name)
    has_ends = is_a(frame, "pandas", "DataFrame") and any(name is not None for name in frame.index.names)
    has_ends = has_ends or is_a(frame, "pandas", "DataFrame") and frame.index.nlevels > 1
    columns = _columns.with_index(frame) if has_ends else _without_header(frame, _columns.frame_of(frame))
    return of_table(columns, {**flags, "layout": "edges"}, states)


def of_events(frame: Any, names: list[Any], flags: Flags) -> Recipe:
    if not _columns.is_frame(frame):
        import pandas as pd

        frame = pd.DataFrame(frame)
    if is_a(frame, "pandas", "DataFrame"):
        in_index = [name for name in frame.index.names if name in names and name not in frame.columns]
        frame = frame.reset_index(in_index) if in_index else frame
    columns = _columns.frame_of(frame, names)
    time = frame[names[1]] if is_a(frame, "pandas", "DataFrame") else None
    if time is not None and getattr(time.dtype, "ordered", False) and flags.get("values") != "rates":
        # Its categories give the order.
        columns.columns[1] = Typed(time.cat.codes.where(time.notna()).to_numpy(float))
        flags = {"time_format": "number", **flags}
    return of_table(columns, {**flags, "layout": "events", "columns": ["1", "2", "3"]})


def of_histories(histories: Any, flags: Flags) -> Recipe:
    if _columns.is_frame(histories):
        return _of_panel(histories, flags)
    if not isinstance(histories, Iterable) or isinstance(histories, str):
        raise InputError(f"the histories are sequences of states, such as [['a', 'b'], ['a']], not {histories!r}")
    if type(histories) is np.ndarray and histories.ndim == 2:
        return _of_sequences(_columns.of_array(histories.ravel()), [histories.shape[1]] * len(histories), flags)
    if is_a(histories, "pandas.api.typing", "SeriesGroupBy"):
        histories = [history for _, history in histories]
    histories = listed(histories.values() if isinstance(histories, Mapping) else histories)
    for history in histories:
        if isinstance(history, str):
            raise InputError(
                f"{history!r} is a string, where a history is a sequence of states; put a single history in a list, "
                "or for a state in each letter give list(text)"
            )
        if not isinstance(history, Iterable) or isinstance(history, (set, frozenset, Mapping)):
            raise InputError(f"a history is a sequence of states, not {history!r}; put a single history in a list")
    if len(histories) == 1 and is_a(histories[0], "pandas", "Series") and histories[0].dtype.kind == "O":
        # Its codes, or its text, need no Python object each.
        return _of_sequences(_columns.of_pandas(histories[0]), [len(histories[0])], flags)
    histories = [history.to_numpy() if hasattr(history, "to_numpy") else history for history in histories]
    # A masked array lists what is masked as None.
    kinds = {history.dtype.kind if type(history) is np.ndarray and history.ndim == 1 else "" for history in histories}
    if len(kinds) == 1 and kinds.isdisjoint(("", "m", "M")):
        states = histories[0] if len(histories) == 1 else np.concatenate(histories)
        return _of_sequences(_columns.of_array(states), list(map(len, histories)), flags)
    histories = list(map(listed, histories))
    return _of_sequences(_columns.of_objects(list(chain.from_iterable(histories))), list(map(len, histories)), flags)


def _of_sequences(states: Typed, lengths: list[int], flags: Flags) -> Recipe:
    naming = Naming()
    column = _columns.named(states, naming, joined(states.objects))
    recipe = Recipe(_native.read_sequences, (column, lengths, named(flags, naming)), naming.states)
    return recipe._replace(are_numbers=states.is_numeric)


def _of_panel(frame: Any, flags: Flags) -> Recipe:
    """The rows are numbered in a first column, as a file's first column is their ID."""
    columns = _columns.frame_of(frame)
    rows = Typed(np.arange(len(frame) if hasattr(frame, "__len__") else len(frame.collect())))
    index, heading = frame.index if is_a(frame, "pandas", "DataFrame") else None, "row id"
    if index is not None and index.nlevels == 1:
        # The library must see whether the rows are times.
        is_dated = index.dtype.kind == "M" or is_a(index, "pandas", "PeriodIndex")
        heading = "date" if is_dated else heading if index.name is None else name_of(index.name)
    if "columns" in flags:
        # A refusal offers the periods with that first column.
        periods = [name for at, name in enumerate(flags["columns"]) if at or name != heading]
        columns = columns.only(periods)
        flags = {**flags, "columns": [str(place) for place in range(1, len(periods) + 2)]}
    return of_table(Frame([heading, *columns.headings], [rows, *columns.columns]), {**flags, "layout": "panel"})


def of_paths(frame: Any, path: Any, numbers: dict[str, Any], flags: Flags) -> Recipe:
    """`numbers` names the frame's column for each of the library's headings."""
    if not _columns.is_frame(frame):
        import pandas as pd

        frame = pd.DataFrame(frame)
    if "conversions" not in numbers and numbers.keys() & {"nulls", "value"}:
        raise InputError("nulls= and value= need conversions= too")
    if {"count", "nulls"} <= numbers.keys():
        raise InputError("count= is the conversions and the nulls together; give it or nulls=, not both")
    columns = dict(
        zip(numbers, _columns.frame_of(frame, list(numbers.values())).columns if numbers else [], strict=True)
    )
    if {"count", "conversions"} <= columns.keys():
        seen, converted = columns.pop("count"), columns["conversions"]
        if not seen.is_numeric or not converted.is_numeric:
            raise InputError("count= and conversions= must name columns of numbers")
        columns["nulls"] = Typed(seen.cells - converted.cells)
    paths, naming = _columns.paths_of(frame, path), Naming()
    if paths.objects and not all(isinstance(steps, str) or is_missing(steps) for steps in paths.objects):
        paths = paths._replace(objects=[_spelt(steps, naming) for steps in paths.objects])
    table = Frame(["path", *columns], [paths, *columns.values()])
    flags = {**named(flags, naming), "layout": "paths", "has_conversions": "conversions" in columns}
    return Recipe(
        _native.read_table, (table.headings, table.named(Naming()), [], flags), naming.states, numeric=[False]
    )


def _spelt(steps: Any, naming: Naming) -> str:
    """A sequence of states as a file has it."""
    if not isinstance(steps, tuple) or not steps or any(map(is_missing, steps)):
        raise InputError(f"the paths are all strings such as 'a > b', or all lists of states, not {steps!r}")
    names = list(map(naming.name, steps))
    if any(">" in name or "→" in name or "›" in name for name in names):
        raise InputError(f"a state of the path {list(steps)!r} has an arrow in its name; rename it")
    return " > ".join(names)
