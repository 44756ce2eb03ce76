"""The keyword `group=`, and targets that are groups."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from ._errors import InputError, is_a
from ._states import Naming, States, is_missing, listed, several

Groups = dict[Any, list[int]]


def of(states: States, keyword: str, given: Any) -> Groups:
    """Each group's states, by their numbers."""
    if isinstance(given, Mapping):
        return {key: states.picked(f"{keyword}[{key!r}]", members) or [] for key, members in given.items()}
    if is_a(given, "pandas", "Series"):
        labels = [(states.one(keyword, state), label) for state, label in given.items()]
    elif callable(given):
        labels = list(enumerate(map(given, states.at(None))))
    elif (
        isinstance(given, Iterable)
        and not isinstance(given, (str, set))
        and len(each := listed(given)) == len(states.chain)
    ):
        labels = list(enumerate(each))
    else:
        raise InputError(f"{keyword}= is a dict of names and states, a function of a state, or a name for each state")
    groups: Groups = {}
    for number, label in labels:
        if not isinstance(label, Hashable):
            raise InputError(f"{keyword}=: a group's name must be hashable, which {label!r} is not")
        if not is_missing(label):
            groups.setdefault(label, []).append(number)
    return groups


def picked(states: States, groups: Groups, keyword: str, given: Any) -> list[int] | None:
    """The states that a keyword picks, where a group's name stands for its states."""
    given = listed(given) if isinstance(given, Iterator) else given
    items = several(given) if groups and isinstance(given, (list, Hashable)) and given is not None else []
    named = [item for item in items if isinstance(item, Hashable) and item in groups]
    if not named:
        return states.picked(keyword, given)
    for item in named:
        if states.find(item) is not None and [states.find(item)] != groups[item]:
            raise InputError(f"{keyword}=: {item!r} is both a state and a group; give the group another name")
    others = [item for item in items if item not in named]
    return [number for item in named for number in groups[item]] + (
        states.picked(keyword, others) or [] if others else []
    )


def with_targets(states: States, group: Any, target: Any) -> tuple[Groups, list[int] | None]:
    """The groups, with those of a `target=` that is a dict first; and the targets."""
    groups = {} if group is None else of(states, "group", group)
    if not isinstance(target, Mapping):
        return groups, picked(states, groups, "target", target)
    ends = of(states, "target", target)
    joined = {key: ends.get(key, []) + groups.get(key, []) for key in [*ends, *groups]}
    return joined, [number for members in ends.values() for number in members]


def named(groups: Groups) -> list[tuple[str, list[int]]]:
    """As the library takes them."""
    return list(zip(Naming(list(groups)).all(groups), groups.values(), strict=True))
