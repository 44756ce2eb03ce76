"""Properties in PCTL or CSL."""

from __future__ import annotations

import builtins
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._chain import Chain
from ._errors import InputError, Refused, warn
from ._numbers import value
from ._question import Effort
from ._recipes import Path, Source, given, settings
from ._states import several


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
        """A number, a proven True or False, or (least, greatest) over several states. Raises `Refused` if there is none."""
        if self.refused is not None:
            raise Refused(self.refused)
        return self._value

    def __repr__(self) -> str:
        outcome = f"value={self._value!r}" if self.refused is None else f"refused={self.refused!r}"
        return f"Result(property={self.property!r}, constants={self.constants!r}, {outcome})"


def check(
    model: Path | Chain,
    property: Path | Iterable[Path],
    *,
    const: Mapping[str, Any] | None = None,
    name: str | int | Iterable[str | int] | None = None,
    tolerance: float = 1e-9,
    max_iterations: int | None = None,
    exact: bool = False,
    threads: int | None = None,
    **flags: Any,
) -> list[Result]:
    """Answers properties in PCTL or CSL, with a result for each property and each setting of the constants.

    Args:
        model: A `Chain`, or any path that `read` takes. A model in the PRISM language is built only as far as needed.
        property: Text such as 'P=? [ F "goal" ]', a file of properties, or a list of texts and at most one file.
        const: Values for open constants. One that is given a sequence is swept, and the last varies fastest.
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
    if isinstance(subject, Source):
        constants = [*(own for own in subject.settings if own[0] not in (const or {})), *constants]
    effort = Effort.of(None, tolerance, max_iterations, exact, threads)
    located = subject.located if isinstance(subject, Source) else subject
    found, warnings = _native.check(located, files[0] if files else None, texts, picked, constants, effort)
    results = [_result(json.loads(text), model) for text in found]
    refusals = [f"{_title(result)}: {result.refused}" for result in results if result.refused is not None]
    warn(warnings)
    if refusals and len(refusals) == len(results):
        raise Refused(refusals[0])
    warn(refusals)
    return results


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
