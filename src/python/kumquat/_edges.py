"""Recipes for lists of transitions: triples, dicts, graphs, and a function that gives them."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Mapping, Sized
from fractions import Fraction
from typing import Any

import numpy as np

from . import _native
from ._errors import InputError, is_a
from ._numbers import pack_list
from ._recipes import Flags, Recipe, named, names_states
from ._states import Naming, distinct, is_missing, joined, listed

# The default of `weight=`, where None asks for the random walk.
UNNAMED: Any = object()


def _recipe(states: list[Any], are_typed: bool, ends: tuple[Any, Any], weights: Any, flags: Flags) -> Recipe:
    naming, packed = Naming(states), pack_list(weights, "the weights")
    at = [np.array(places, np.int64) for places in ends]
    arguments = (naming.all(states), are_typed), at, packed, named(flags, naming)
    return Recipe(_native.read_entries, arguments, naming.states, isinstance(packed, list))


def _of_triples(first: Iterable[Any], triples: list[Any], states: Any, flags: Flags, apart: Any = ()) -> Recipe:
    """The states are in the order of `states`, or else as they first appear. A number and its text are one state,
    unless both are among `states` or `apart`."""
    order = [] if states is None else distinct(states)
    ends = [end for start, to, _ in triples for end in (start, to)]
    try:
        seen = list(dict.fromkeys([*order, *first, *ends]))
    except TypeError as error:
        raise InputError(f"a state must be hashable, as a tuple is: {error}") from None
    if any(state is not None and is_missing(state) for state in seen):
        raise InputError("a transition has NaN for a state; remove it, or name that state")
    alike, told = joined(seen), {*order, *apart}
    same = {later: one for later, one in alike.items() if later not in told or one not in told}
    found = [state for state in seen if state not in same]
    if states is not None and len(found) > len(order):
        raise InputError(f"the state {found[len(order)]!r} is not among states=")
    places = dict(zip(found, range(len(found)), strict=True))
    places.update((later, places[one]) for later, one in same.items())
    numbered = list(map(places.__getitem__, ends))
    recipe = _recipe(found, states is None, (numbered[::2], numbered[1::2]), [edge[2] for edge in triples], flags)
    notes = [
        f"{one!r} and {later!r} as {'one state' if later in same else 'two states'}" for later, one in alike.items()
    ]
    return recipe._replace(notes=tuple(notes))


def _counted(flags: Flags) -> Flags:
    """Where there are no numbers, each transition counts once."""
    return {"values": "counts", **flags}


def of_rows(rows: Any, states: Any, flags: Flags, weight: Any) -> Recipe:
    if "columns" in flags:
        raise InputError("columns= applies only to a frame")
    graph = getattr(rows, "_graph", None)
    if is_a(graph, "networkx", "Graph"):
        return of_graph(graph, states, flags, weight)
    if not isinstance(rows, Iterable) or isinstance(rows, (str, Mapping)):
        raise InputError(f"the edges are (from, to, weight) triples or a frame, not a {type(rows).__name__}")
    view, rows = getattr(rows, "_viewer", None), listed(rows)
    lengths = [len(row) if isinstance(row, Sized) and not isinstance(row, (str, Mapping)) else 0 for row in rows]
    if set(lengths) == {2}:
        if states is None and not names_states(flags) and any(state is None for pair in rows for state in pair):
            raise InputError("a pair has None for a state; remove it, or if None is a state give ends=[None]")
        rows, flags = [(*pair, 1) for pair in rows], _counted(flags)
    elif set(lengths) - {3}:
        odd = next(row for row, length in zip(rows, lengths, strict=True) if length != 3)
        raise InputError(f"an edge is (from, to, weight), not {odd!r}")
    is_directed = view is None or view._graph.is_directed()
    if rows and all(isinstance(row[2], Mapping) for row in rows):
        return _of_attributes((), rows, is_directed, states, flags, weight)
    return _of_triples((), rows if is_directed else _both_ways(rows), states, flags)


def of_dicts(rows: Mapping[Any, Any], states: Any, flags: Flags) -> Recipe:
    for state, row in rows.items():
        if not hasattr(row, "items"):
            raise InputError(f"the row of {state!r} must be a dict of states and weights, not {row!r}")
    triples = [(state, to, weight) for state, row in rows.items() for to, weight in row.items()]
    # An empty row says that its state is an end.
    flags = {**flags, "targets": [state for state, row in rows.items() if not len(row)]}
    return _of_triples(rows, triples, states, flags, apart=rows)


def of_graph(graph: Any, states: Any, flags: Flags, weight: Any) -> Recipe:
    return _of_attributes(graph, list(graph.edges(data=True)), graph.is_directed(), states, flags, weight)


def _both_ways(edges: list[Any]) -> list[Any]:
    return edges + [(to, start, weight) for start, to, weight in edges if start != to]


def _of_attributes(nodes: Any, edges: list[Any], is_directed: bool, states: Any, flags: Flags, weight: Any) -> Recipe:
    if weight is UNNAMED:
        names = {name for *_, own in edges for name, value in own.items() if isinstance(value, numbers.Number)}
        if names and "weight" not in names:
            raise InputError(
                f"the graph's edges have numbers ({', '.join(sorted(map(repr, names)))}) but no weight; name the one "
                "to use with weight=, or give weight=None for the random walk"
            )
        weight = "weight" if names or any("weight" in own for *_, own in edges) else None
    for start, to, own in edges:
        if weight is not None and weight not in own:
            raise InputError(f"the edge from {start!r} to {to!r} has no {weight!r}; give it one, or use weight=None")
    triples = [(start, to, 1 if weight is None else own[weight]) for start, to, own in edges]
    flags = _counted(flags) if weight is None else flags
    return _of_triples(nodes, triples if is_directed else _both_ways(triples), states, flags)


def of_function(start: Any, successors: Callable[[Any], Any], limit: int, flags: Flags) -> Recipe:
    """Breadth first from `start`. Only the user's own code runs outside of the `try`."""
    try:
        states, places = [start], {start: 0}
    except TypeError as error:
        raise InputError(f"a state must be hashable, as a tuple is: {error}") from None
    lengths, tos, weights = [], [], []
    for state in states:
        given = successors(state)
        if type(given) is dict:
            given = given.items()
        elif given is not None and not isinstance(given, Iterable):
            raise InputError(f"the successors of {state!r} are (state, weight) pairs or a dict, not {given!r}")
        for pair in () if given is None else given.items() if hasattr(given, "items") else given:
            try:
                to, weight = pair
                if weight == 0:
                    continue
                place = places.setdefault(to, len(states))
            except (TypeError, ValueError):
                raise InputError(f"a successor of {state!r} must be (hashable state, weight), not {pair!r}") from None
            if place == len(states):
                if place >= limit:
                    raise InputError(f"the model has more than the limit of {limit} states; see limit=")
                states.append(to)
            tos.append(place)
            weights.append(weight)
        lengths.append(len(tos))
    for later, one in joined(states).items():
        raise InputError(f"both {one!r} and {later!r} are states; have the function give only one of them")
    if "values" not in flags and not flags.get("stay"):
        weights, flags = _in_proportion(weights, lengths, flags)
    froms = np.repeat(np.arange(len(states)), np.diff(lengths, prepend=0))
    return _recipe(states, False, (froms, tos), weights, flags)


def _in_proportion(weights: list[Any], ends: list[int], flags: Flags) -> tuple[list[Any], Flags]:
    """A row of whole numbers is taken in proportion. Any other is left to be checked as probabilities."""
    kinds = [issubclass(kind, numbers.Integral) for kind in set(map(type, weights))]
    if all(kinds):
        return weights, _counted(flags)
    for start, end in zip([0, *ends], ends, strict=False) if any(kinds) else ():
        row = weights[start:end]
        if all(isinstance(weight, numbers.Integral) and int(weight) > 0 for weight in row) and sum(row) > 1:
            weights[start:end] = [Fraction(int(weight), int(sum(row))) for weight in row]
    return weights, flags
