"""Recipes for whatever `Chain` is given: lists, arrays, sparse matrices, frames, dicts and graphs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _columns, _edges, _frames, _native
from ._errors import InputError, is_a
from ._numbers import Array, Numbers, array, laid_out, pack
from ._recipes import Flags, Recipe, named, names_states
from ._states import Naming, distinct, listed, name_of

_MOST_STATES = 50_000_000
_MOST_TRANSITIONS = 400_000_000


def recipe(matrix: Any, states: Any, flags: Flags, weight: Any) -> Recipe:
    if type(matrix) is np.ndarray and weight is _edges.UNNAMED:
        return _square(matrix.shape, _weights(matrix, flags), states, flags)
    if is_a(matrix, "networkx", "Graph"):
        return _edges.of_graph(matrix, states, flags, weight)
    if weight is not _edges.UNNAMED:
        raise InputError("weight= applies only to a graph")
    if isinstance(matrix, (np.ndarray, list)):
        return _dense(matrix, states, flags)
    if is_a(matrix, "scipy.sparse", "sparray") or is_a(matrix, "scipy.sparse", "spmatrix"):
        return _sparse(matrix, states, flags)
    if _columns.is_frame(matrix):
        if states is not None:
            raise InputError("a frame's labels are its states; leave out states=, or give its .to_numpy()")
        return _sparse_frame(matrix, flags) if _is_sparse(matrix) else _frames.of_matrix(matrix, flags)
    if isinstance(matrix, Mapping):
        return _edges.of_dicts(matrix, states, flags)
    if isinstance(matrix, (str, os.PathLike)):
        raise InputError(f"a Chain is made from a matrix; for a file, use read({str(matrix)!r})")
    return _dense(matrix, states, flags)


def _dense(matrix: Any, states: Any, flags: Flags) -> Recipe:
    values = array(matrix, "the matrix")
    return _square(values.shape, _weights(values, flags), states, flags)


def _sparse(matrix: Any, states: Any, flags: Flags) -> Recipe:
    _check_shape(matrix.shape)
    if matrix.nnz > _MOST_TRANSITIONS:
        raise InputError(f"{matrix.nnz} transitions is past the limit of {_MOST_TRANSITIONS} transitions")
    rows = matrix.tocsr()
    numbers = _weights(rows.data[: rows.nnz], flags)
    if isinstance(numbers, list):
        at, numbers = _entries(matrix, flags)
        return _square(matrix.shape, numbers, states, flags, at)
    names, objects, flags = _named(matrix.shape[0], states, flags)
    places = [laid_out(part, np.int32).view(np.uint32) for part in (rows.indptr, rows.indices[: rows.nnz])]
    return Recipe(_native.read_compressed, (names, *places, numbers, flags), objects)


def _entries(matrix: Any, flags: Flags) -> tuple[list[Array], Numbers]:
    entries = matrix.tocoo()
    return [entries.row.astype(np.int64), entries.col.astype(np.int64)], _weights(entries.data, flags)


def _weights(values: Array, flags: Flags) -> Numbers:
    if ("exit" in flags or "stay" in flags) and values.dtype.kind == "f" and values.itemsize < 8:
        # Widened bit for bit, 0.1, 0.2 and 0.7 would lack something.
        values = values.astype(str).astype(np.float64)
    return pack(values, "the matrix")


def _check_shape(shape: tuple[int, ...]) -> None:
    if shape in ((0,), (0, 0)):
        raise InputError("there are no states")
    if len(shape) != 2 or shape[0] != shape[1]:
        advice = "; for a list of transitions, use Chain.from_edges" if shape[1:] == (3,) else ""
        raise InputError(f"the matrix must be square, but its shape is {shape}{advice}")
    if shape[0] > _MOST_STATES:
        raise InputError(f"{shape[0]} states is past the limit of {_MOST_STATES} states")


def _named(count: int, states: Any, flags: Flags) -> tuple[list[str] | None, dict[str, Any] | None, Flags]:
    """The states' names, the states by name, and the flags with names. Numbered states need none."""
    if states is None and not names_states(flags):
        return None, None, flags
    states = list(range(count)) if states is None else distinct(states)
    if len(states) != count:
        raise InputError(f"states= has {len(states)} states, but the matrix has {count}")
    naming = Naming(states)
    return naming.all(states), naming.states, named(flags, naming)


def _square(shape: tuple[int, ...], numbers: Numbers, states: Any, flags: Flags, at: Any = None) -> Recipe:
    _check_shape(shape)
    names, objects, flags = _named(shape[0], states, flags)
    if isinstance(numbers, list):
        return Recipe(_native.read_entries, ((shape[0], names), at, numbers, flags), objects, True)
    return Recipe(_native.read_dense, (shape[0], names, numbers, flags), objects)


def _is_sparse(frame: Any) -> bool:
    if not is_a(frame, "pandas", "DataFrame") or not frame.size:
        return False
    return all(is_a(kind, "pandas", "SparseDtype") and kind.fill_value == 0 for kind in frame.dtypes)


def _sparse_frame(frame: Any, flags: Flags) -> Recipe:
    rows, columns = listed(frame.index), listed(frame.columns)
    naming, (at, numbers) = Naming(rows), _entries(frame.sparse.to_coo(), flags)
    labels = [naming.names.get(column) or name_of(column) for column in columns]
    naming.states = {**dict(zip(labels, columns, strict=True)), **naming.states}
    return Recipe(_native.read_entries, ((naming.all(rows), labels), at, numbers, named(flags, naming)), naming.states)
