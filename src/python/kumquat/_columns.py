"""A frame's columns, or any sequence of states, as the typed columns that the library reads. Nothing here decides what they mean."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._errors import InputError, is_a
from ._numbers import Array, is_large, laid_out
from ._states import Naming, is_missing, joined, listed, name_of

_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class Typed(NamedTuple):
    # An array of floats or of integers; or a pair: offsets and text, ticks and their number in a second, or codes and texts.
    cells: Any
    # What the codes stand for, until those have names.
    objects: Sequence[Any] = ()

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.cells, np.ndarray)


class Frame(NamedTuple):
    headings: list[Any]
    columns: list[Typed]

    def only(self, names: list[str]) -> Frame:
        """The columns whose headings are spelt so."""
        headings = list(map(name_of, self.headings))
        _check_names(headings, names)
        return Frame(list(names), [self.columns[headings.index(name)] for name in names])

    def named(self, naming: Naming) -> list[Any]:
        """The columns as the library takes them. A number and its text get one name."""
        same = joined([state for column in self.columns for state in column.objects])
        return [named(column, naming, same) for column in self.columns]


def named(column: Typed, naming: Naming, same: dict[Any, Any]) -> Any:
    if not isinstance(column.cells, tuple) or column.cells[1] is not None:
        return column.cells
    return column.cells[0], [
        "" if is_missing(state) else naming.name(same.get(state, state)) for state in column.objects
    ]


def of_objects(states: Sequence[Any]) -> Typed:
    try:
        numbers = dict.fromkeys(states, 0)
    except TypeError as error:
        raise InputError(f"a state must be hashable, as a tuple is: {error}") from None
    numbers.update(zip(numbers, range(len(numbers)), strict=True))
    return Typed((np.fromiter(map(numbers.__getitem__, states), np.int64, len(states)), None), list(numbers))


def of_array(values: Array) -> Typed:
    kind = values.dtype.kind
    if kind == "f":
        # Widened bit for bit, 0.1 would be another number.
        is_narrow = values.itemsize < 8 and values.size < 10_000
        return Typed(laid_out(values.astype(str) if is_narrow else values, np.float64))
    if kind == "i" or kind == "u" and not is_large(values):
        return Typed(laid_out(values, np.int64))
    if kind in "mM":
        unit = np.datetime_data(values.dtype)[0]
        ticks = values if unit in _TICKS else values.astype(f"{kind}8[s]")
        return Typed((laid_out(ticks).view(np.int64), _TICKS.get(unit, 1)))
    if pandas := sys.modules.get("pandas"):
        try:
            codes, objects = pandas.factorize(values)
        except TypeError as error:
            raise InputError(f"a state must be hashable, as a tuple is: {error}") from None
        return Typed((codes.astype(np.int64, copy=False), None), listed(objects))
    return of_objects(values.tolist())


def _of_arrow(array: Any) -> Typed:
    import pyarrow as pa

    array = (array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array).cast(pa.large_string())
    array = array.fill_null("") if array.null_count else array
    _, offsets, text = array.buffers()
    offsets = np.frombuffer(offsets or bytes(8), np.int64)[array.offset : array.offset + len(array) + 1]
    return Typed((laid_out(offsets), np.frombuffer(text or b"", np.uint8)))


def of_pandas(series: Any) -> Typed:
    """A Series or an Index."""
    import pandas as pd

    kind, array = series.dtype, series.array
    if isinstance(kind, np.dtype):
        return of_array(series.to_numpy())
    if isinstance(kind, pd.CategoricalDtype):
        return Typed((array.codes.astype(np.int64), None), listed(kind.categories))
    if isinstance(kind, pd.PeriodDtype):
        return of_array(array.to_timestamp().to_numpy())
    if isinstance(kind, pd.DatetimeTZDtype):
        return of_array(array.tz_convert(None).to_numpy())
    if isinstance(kind, pd.StringDtype) and kind.storage != "python":
        return _of_arrow(array.__arrow_array__())
    if kind.kind in "iuf":
        return of_array(array.to_numpy(float, na_value=np.nan) if array.isna().any() else array.to_numpy())
    return of_array(array.to_numpy(object))


def _of_narwhals(series: Any) -> Typed:
    import narwhals as nw

    if series.dtype in (nw.String, nw.Categorical, nw.Enum) and "pyarrow" in sys.modules:
        return _of_arrow(series.to_arrow())
    if series.dtype == nw.Datetime and series.dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if series.dtype == nw.List:
        return of_objects([cell and tuple(cell) for cell in series.to_list()])
    return of_array(series.to_numpy())


def is_frame(given: Any) -> bool:
    if is_a(given, "pandas", "DataFrame"):
        return True
    if not hasattr(given, "columns") and not hasattr(given, "schema"):
        return False
    import narwhals as nw

    return isinstance(nw.from_native(given, pass_through=True), (nw.DataFrame, nw.LazyFrame))


def frame_of(frame: Any, picked: list[Any] | None = None) -> Frame:
    """All the columns of any frame that narwhals knows, or those of these names. An index is no column."""
    if is_a(frame, "pandas", "DataFrame"):
        headings = listed(frame.columns)
        if picked is None and frame.shape[1] > 20 and (kinds := set(frame.dtypes)) <= {np.dtype(float), np.dtype(int)}:
            # One call for a wide matrix.
            return Frame(headings, list(map(Typed, laid_out(frame.to_numpy(np.result_type(*kinds)).T))))
        _check_names(headings, picked)
        columns = [column for _, column in frame.items()] if picked is None else [frame[name] for name in picked]
        return Frame(picked or headings, list(map(of_pandas, columns)))
    import narwhals as nw

    wrapped: Any = nw.from_native(frame)
    wrapped = wrapped.collect() if isinstance(wrapped, nw.LazyFrame) else wrapped
    _check_names(wrapped.columns, picked)
    return Frame(picked or wrapped.columns, [_of_narwhals(wrapped[name]) for name in picked or wrapped.columns])


def paths_of(frame: Any, name: Any) -> Typed:
    """A column of paths, in which a list is a tuple."""
    if is_a(frame, "pandas", "DataFrame"):
        _check_names(listed(frame.columns), [name])
        if any(isinstance(cell, (list, np.ndarray)) for cell in frame[name].head(100)):
            return of_objects(
                [tuple(listed(cell)) if isinstance(cell, (list, np.ndarray)) else cell for cell in frame[name]]
            )
    return frame_of(frame, [name]).columns[0]


def _check_names(headings: list[Any], picked: list[Any] | None) -> None:
    for name in picked or ():
        if headings.count(name) != 1:
            raise InputError(f"{name!r} must name one column, but the columns are {headings}")


def as_objects(column: Typed) -> Typed:
    """The same cells as codes."""
    if isinstance(column.cells, np.ndarray):
        return of_objects(column.cells.tolist())
    cells, text = column.cells
    if isinstance(text, np.ndarray):
        return of_objects([text[start:end].tobytes().decode() for start, end in itertools.pairwise(cells)])
    return column if text is None else of_objects([f"{ticks}/{text} s" for ticks in cells])


def only_numbers(index: Any) -> bool:
    """Whether an index is the one that pandas gives to what has no labels."""
    return is_a(index, "pandas", "RangeIndex") and index.start == 0 and index.step == 1 and index.name is None


def with_index(frame: Any, is_labelled: bool = False) -> Frame:
    """A frame with the levels of a pandas index as its first columns, unless that only numbers the rows. Even then they
    are labels where the frame `is_labelled` and has no other."""
    columns = frame_of(frame)
    if not is_a(frame, "pandas", "DataFrame"):
        return columns
    if frame.columns.nlevels > 1:
        raise InputError("the frame has several levels of columns; keep the one that names states, as droplevel does")
    index = frame.index
    has_no_labels = is_labelled and all(column.is_numeric for column in columns.columns)
    has_no_labels = has_no_labels and not {"state", "from"} & {str(heading).lower() for heading in columns.headings}
    if (
        only_numbers(index)
        and not has_no_labels
        and not set(map(str, index[: len(columns.headings) + 1])) <= set(map(str, columns.headings))
    ):
        return columns
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    headings = ["" if level.name is None else level.name for level in levels]
    return Frame([*headings, *columns.headings], [*map(of_pandas, levels), *columns.columns])
