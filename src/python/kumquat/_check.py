"""Properties in PCTL, CSL, LTL or CTL."""

from __future__ import annotations

import builtins
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._chain import Chain
from ._errors import InputError, Refused, limited, warn
from ._numbers import value
from ._question import Effort
from ._recipes import Path, Source, given, settings
from ._states import several

_MOST_CASES = 100_000


@dataclass(frozen=True)
class Result:
    """One property, for one setting of the constants.

    Attributes:
        name: The property's name, if it has one.
        property: Its text.
        constants: The values that were given.
        states: How many states were built.
        transitions: How many transitions were.
        error_bound: The proven relative error of `value`.
        refused: Why there is no value, or None.
        listed: For `filter(print, ...)`, states and their values.
    """

    name: str | None
    property: str
    constants: dict[str, Any]
    states: int
    transitions: int
    error_bound: float | None
    refused: str | None
    listed: dict[Any, Any]
    _value: Any = field(repr=False)

    @builtins.property
    def value(self) -> Any:
        """A number, a proven True or False, (least, greatest) over several states, or the two ends that `find` gives.

        Raises `Refused` if there is none.
        """
        if self.refused is not None:
            raise Refused(self.refused)
        return self._value

    def __repr__(self) -> str:
        outcome = f"value={self._value!r}" if self.refused is None else f"refused={self.refused!r}"
        return f"Result(property={self.property!r}, constants={self.constants!r}, {outcome})"


class Results(list[Result]):
    """What `check` found: a list of `Result`. Pickled or sliced, it is a plain list."""

    def __init__(self, results: list[Result], checked: _native.Checked, source: str) -> None:
        super().__init__(results)
        self._checked, self._source = checked, source

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return list, (self[:],)

    def save(self, path: Path, *, title: str | None = None) -> None:
        """Writes a page (`.html`), a workbook (`.xlsx`) or the table (`.csv`), as `kumquat check -o` does."""
        self._checked.save(os.path.expanduser(path), title or self._source, self._source)


def check(
    model: Path | Chain,
    property: Path | Iterable[Path],
    *,
    const: Mapping[str, Any] | None = None,
    cases: Path | Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]] | None = None,
    find: Mapping[str, tuple[Any, Any]] | None = None,
    name: str | int | Iterable[str | int] | None = None,
    tolerance: float = 1e-9,
    max_iterations: int | None = None,
    exact: bool = False,
    threads: int | None = None,
    **flags: Any,
) -> Results:
    """Answers properties in PCTL, CSL, LTL or CTL, with a result for each property and each setting of the constants.

    Args:
        model: A `Chain`, or any path that `read` takes. A model in the PRISM language is built only as far as needed.
        property: Text such as 'P=? [ F "goal" ]', a file of properties, or a list of texts and at most one file.
        const: Values for constants. One that is given a sequence is swept, and the last varies fastest.
        cases: Constants that change together: a file or a frame with a column for each, a dict of such columns, or a
            list of dicts. They vary more slowly than those of `const`.
        find: `{name: (low, high)}`. For one property, a verdict: each value is then the two close values of this
            constant between which the verdict changes.
        name: Answer only the properties of these names, or of these numbers from 1.
        flags: For a path, the keywords of `read`.

    The other keywords are those of `Chain.solve`. If only some results cannot be proven, there is a warning for each,
    and reading its `value` raises `Refused`.

    >>> die = Chain({"rolling": {"rolling": 5, "six": 1}}, values="counts")
    >>> [str(result.value) for result in check(die, 'filter(state, P=? [ F<=2 "six" ], "rolling")', exact=True)]
    ['11/36']
    """
    listed = [property] if isinstance(property, (str, os.PathLike)) else list(property)
    files = [item for item in listed if _is_file(item)]
    if len(files) > 1:
        raise InputError("property= takes at most one file")
    texts = [str(item) for item in listed if item not in files]
    picked = [] if name is None else list(map(str, name if isinstance(name, tuple) else several(name)))
    subject, constants = _subject(model, flags, exact), settings(const)
    table = _cases(cases)
    sought = _sought(find)
    if isinstance(subject, Source):
        anew = {*(const or {}), *(find or {}), *(table[0] if isinstance(table, tuple) else [])}
        constants = [*(own for own in subject.settings if own[0] not in anew), *constants]
    effort = Effort.of(None, tolerance, max_iterations, exact, threads)
    located = subject.located if isinstance(subject, Source) else subject
    found, warnings, checked = _native.check(
        located, files[0] if files else None, texts, picked, (table, constants, sought), effort
    )
    results = [_result(json.loads(text), model) for text in found]
    refusals = [f"{_title(result)}: {result.refused}" for result in results if result.refused is not None]
    warn(warnings)
    if refusals and len(refusals) == len(results):
        raise Refused(refusals[0])
    warn(refusals)
    source = model._title if isinstance(model, Chain) else os.path.basename(model)
    return Results(results, checked, source or "A Markov chain")


def _cases(cases: Any) -> _native.Cases | None:
    """A path as it is, or else the names and each case's values as text."""
    if cases is None or isinstance(cases, (str, os.PathLike)):
        return cases
    if hasattr(cases, "columns"):
        cases = {str(name): cases[name] for name in getattr(cases, "column_names", cases.columns)}
    if not isinstance(cases, Mapping):
        rows = limited("cases", cases, _MOST_CASES) if isinstance(cases, Iterable) else [cases]
        if not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
            raise InputError("cases= is a file, a frame, a dict of columns, or a list of dicts with the same keys")
        cases = {name: [row[name] for row in rows] for name in (rows[0] if rows else [])}
    columns = settings({name: _plain(column) for name, column in cases.items()})
    if len({len(values) for _, values in columns}) > 1:
        raise InputError("the columns of cases= differ in length")
    return [name for name, _ in columns], [list(case) for case in zip(*(values for _, values in columns))]


def _plain(column: Any) -> Any:
    """Arrow's own scalars are no numbers."""
    return column.to_pylist() if hasattr(column, "to_pylist") else column


def _sought(find: Any) -> tuple[str, str, str] | None:
    if find is None:
        return None
    found = settings(find) if isinstance(find, Mapping) else []
    if len(found) != 1 or len(found[0][1]) != 2:
        raise InputError(f'find= is one constant with its two ends, such as {{"mttr": (0.1, 100)}}, not {find!r}')
    name, (low, high) = found[0]
    return name, low, high


def _is_file(given: Path) -> bool:
    return not isinstance(given, str) or given.endswith((".props", ".pctl", ".csl")) or os.path.isfile(given)


def _subject(model: Path | Chain, flags: dict[str, Any], exact: bool) -> Source | _native.Built:
    if not isinstance(model, Chain):
        return Source(model, flags.pop("input_format", None), flags.pop("players", None), None, given(**flags))
    if flags:
        raise InputError(f"{min(flags)}= applies only to a path, not to a Chain")
    # Only the file has a model's variables and constants.
    if isinstance(model._again, Source) and model._again.is_as_it_was:
        return model._again
    return model._form(exact), model._form


def _title(result: Result) -> str:
    return f"{result.name or result.property}{f' with {result.constants}' if result.constants else ''}"


def _answer(own: Any) -> Any:
    return tuple(map(value, own)) if isinstance(own, list) else value(own)


def _result(fields: dict[str, Any], model: Path | Chain) -> Result:
    state = model._states.named if isinstance(model, Chain) else str
    return Result(
        fields["name"],
        fields["property"],
        {name: _answer(own) for name, own in fields["constants"].items()},
        fields["states"],
        fields["transitions"],
        fields.get("error_bound"),
        fields.get("refused"),
        {state(name): _answer(own) for name, own in fields.get("listed", {}).items()},
        _answer(fields.get("value")),
    )
