"""The answer to `Chain.solve`."""

from __future__ import annotations

import json
import os
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _native, _show
from ._errors import InputError
from ._numbers import Array, by_key, column, quantiles, value
from ._question import Asked
from ._sent import SHOWN, Sent
from ._show import Captions, Picture

if TYPE_CHECKING:
    import pandas as pd

    from ._chain import Chain

_BY_STATE = {"absorption", "visits", "long_run", "removal", "occupancy", "passage"}


class _Measure:
    """An array that is made when it is first read."""

    def __init__(self, doc: str, *, by_time: bool = False) -> None:
        self.__doc__, self._by_time = doc, by_time

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, report: Report | ByTime | None, owner: type) -> Array:
        if report is None:
            return self  # type: ignore[return-value]
        found = report._answer.array(self._name, self._by_time)
        if found is None:
            asked = "probability" if self._name == "survival" else self._name
            advice = f"measures=[{asked!r}]" + " and at=" * self._by_time
            raise AttributeError(f"this report has no {self._name}; ask for it with {advice}")
        values = report.__dict__[self._name] = column(found[0]).reshape(found[1])
        return values


class ByTime:
    """What has happened by each of a report's `times`. Each array has a row for each state and a column for each time."""

    probability = _Measure("The chance of having reached a target.", by_time=True)
    survival = _Measure("The chance of not having reached one.", by_time=True)
    expected = _Measure("The expected steps, or time, until a target or that time.", by_time=True)
    cost = _Measure("What the payoff named `cost`, or else the first, has earned.", by_time=True)
    absorption = _Measure("The chance of having reached each of `targets`: states × times × targets.", by_time=True)

    def __init__(self, answer: _native.Report | Sent) -> None:
        self._answer = answer


class Report:
    """What `Chain.solve` found, with a row for each of `states`.

    `report[state]` is a dict of all that was found from one state. Each measure is also an array whose first axis is
    `states`, such as `report.expected`. Infinity is `math.inf`, an undefined value is `nan`, and an exact one is a
    `Fraction`. Rows, arrays and tables are only made when they are read.
    """

    expected = _Measure("The expected steps, or time, until a target: the mean hitting time.")
    std_dev = _Measure("The standard deviation of the steps, or time.")
    probability = _Measure("The chance of ever reaching a target.")
    conditional = _Measure("The expected steps, given that a target is reached.")
    cost = _Measure("The expected total of the payoff named `cost`, or else of the first.")
    average_cost = _Measure("That payoff per step, or per unit of time, in the long run.")
    return_time = _Measure("The mean time until the state is next entered.")
    absorption = _Measure("The chance of ending in each of `targets`: states × targets.")
    visits = _Measure("The expected steps, or time, in each of `columns`: the fundamental matrix.")
    long_run = _Measure("The share of all time in each of `columns`: the stationary distribution.")
    occupancy = _Measure("The chance of being in each of `columns`: states × times × columns.", by_time=True)
    passage = _Measure("The mean first passage time to each of the chain's states.")
    quantiles = _Measure("The time by which each level is reached: states × levels.")

    def __init__(self, chain: Chain, asked: Asked, exact: bool, answer: _native.Report | Sent) -> None:
        self._chain, self._asked, self._exact, self._answer = chain, asked, exact, answer

    def __reduce__(self) -> tuple[Any, ...]:
        answer = self._answer if isinstance(self._answer, Sent) else Sent(self._answer, self._captions())
        return Report, (self._chain, self._asked, self._exact, answer)

    @cached_property
    def states(self) -> list[Any]:
        """The states that are reported. A mix of starting states comes last, as "start mix"."""
        last = self._answer.last_row
        return self._chain._states.at(self._numbers.tolist()) + ([last] if last else [])

    @cached_property
    def targets(self) -> list[Any]:
        """The groups that hold a target, and then the targets that are in none."""
        return self._parts(self._answer.endings)

    @cached_property
    def columns(self) -> list[Any]:
        """The groups, and then the chain's states that are in none."""
        return self._parts(self._answer.parts)

    @property
    def times(self) -> list[float]:
        """The times of `at=`, ascending."""
        return self._answer.times

    @cached_property
    def at(self) -> ByTime:
        """The arrays by time, such as `report.at.survival`."""
        return ByTime(self._answer)

    @cached_property
    def _groups(self) -> dict[str, Any]:
        """Each group's name, with what the user called it."""
        names = self._answer.groups
        return dict(zip(names, self._asked.group_keys or map(self._chain._states.named, names), strict=True))

    def _parts(self, numbers: Array) -> list[Any]:
        groups = list(self._groups.values())
        return [groups[-1 - at] for at in numbers[numbers < 0]] + self._chain._states.at(numbers[numbers >= 0].tolist())

    @property
    def error_bound(self) -> float:
        """The proven relative error of every value, but for `std_dev` and `quantiles`: see `guarantees`."""
        return self._answer.error_bound

    @property
    def guarantees(self) -> dict[str, float]:
        """The proven relative error of each measure."""
        return dict(self._answer.guarantees)

    @property
    def warnings(self) -> list[str]:
        """What there is to know about the chain and the answer. Each was also given as a `KumquatWarning`."""
        return self._chain._warnings + self._answer.warnings

    @cached_property
    def _numbers(self) -> Array:
        return np.frombuffer(self._answer.states, np.uint32)

    @cached_property
    def _rows(self) -> Array:
        """Each state's row, or -1."""
        rows = np.full(len(self._chain), -1, np.int32)
        rows[self._numbers] = np.arange(len(self._numbers))
        return rows

    def _row_of(self, state: Any) -> int:
        number, last = self._chain._states.find(state), self._answer.last_row
        if number is not None:
            return 0 if last == "any" else int(self._rows[number])
        return len(self._numbers) if isinstance(state, str) and state == last else -1

    def __len__(self) -> int:
        return len(self._numbers) + (self._answer.last_row is not None)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.states)

    def __contains__(self, state: object) -> bool:
        return self._row_of(state) >= 0

    def __getitem__(self, state: Hashable) -> dict[str, Any]:
        """All that was found from one state, shaped like its row of `kumquat solve --json`."""
        row = self._row_of(state)
        if row < 0:
            if self._chain._states.find(state) is None:
                raise KeyError(state)
            raise KeyError(f"{state!r} is not reported; ask for it with states=, or for every state with all=True")
        return self._row(row)

    def _row(self, row: int) -> dict[str, Any]:
        fields = json.loads(self._answer.row(row))
        name = fields.pop("state")
        return {"state": self._chain._states.named(name) if row < len(self._numbers) else name} | self._fields(fields)

    def _fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {key: self._field(key, given) for key, given in fields.items()}

    def _field(self, key: str, given: Any) -> Any:
        named = self._chain._states.named
        if isinstance(given, dict):
            if key == "standard_error":
                return self._fields(given)
            if key in ("attribution", "touches"):
                return {named(channel): by_key(credit, str) for channel, credit in given.items()}
            if key not in _BY_STATE:
                return quantiles(given) if key == "quantiles" else by_key(given, str)
            groups = {} if key == "passage" else self._groups
            return by_key(given, lambda name: groups[name] if name in groups else named(name))
        if isinstance(given, list):
            return [self._fields(item) if isinstance(item, dict) else value(item) for item in given]
        return named(given) if key in ("from", "to") else value(given)

    def to_pandas(self, table: Literal["at", "sensitivity", "attribution"] | None = None) -> pd.DataFrame:
        """A DataFrame with a row for each state.

        With "at" it has a row for each state and time, with "sensitivity" one for each transition that is listed, and
        with "attribution" one for each channel, beside its credit by first touch, last touch and linear.
        """
        import pandas as pd

        if table == "attribution":
            if "attribution" not in self.guarantees:
                raise InputError('this report has no such table; give measures="attribution" to solve')
            row = self._row(0)
            credits = [{**credit, **row["touches"][channel]} for channel, credit in row["attribution"].items()]
            return pd.DataFrame(credits, pd.Index(list(row["attribution"]), name="channel", tupleize_cols=False))
        if table not in (None, "at", "sensitivity"):
            raise InputError(f'to_pandas takes "at", "sensitivity", "attribution" or nothing, not {table!r}')
        if table and not getattr(self._asked, table):
            raise InputError(f"this report has no such table; give {table}= to solve")
        if table == "sensitivity":
            found = self._row(0).get("sensitivity", [])
            return pd.DataFrame(found, columns=["from", "to", "elasticity"])
        headings, packed = self._answer.table(table == "at")
        index = pd.Index(self.states, name="state", tupleize_cols=False)
        values = column(packed).reshape(len(index) * (len(self.times) if table else 1), len(headings))
        if table == "at":
            times: Any = pd.Index(self.times, dtype=float if self._chain._base.has_rates else int)
            codes: Any = np.divmod(np.arange(len(values)), len(times))
            index = pd.MultiIndex([index, times], codes, names=["state", "time"])
            headings, values = headings[1:], values[:, 1:]
        return pd.DataFrame(values, index, headings, copy=False).infer_objects()

    def _captions(self, title: str | None = None, unit: str | None = None) -> Captions:
        chain, asked = self._chain, self._asked
        title, unit = title or asked.title or chain._title, unit or asked.unit or chain._unit
        return Captions(str(title), unit and str(unit), chain._notes, chain._warnings)

    def _solved(self) -> _native.Report:
        """A report that was pickled has to solve again."""
        return self._chain._form(self._exact).solve(self._asked) if isinstance(self._answer, Sent) else self._answer

    def plot(self, *, title: str | None = None, unit: str | None = None) -> Picture:
        """The picture that `kumquat solve --plot` draws. It shows itself in a notebook, and has `save(path)`."""
        return Picture(self._solved().picture(self._captions(title, unit)))

    def save(self, path: str | os.PathLike[str], *, title: str | None = None, unit: str | None = None) -> None:
        """Writes a page (`.html`), a workbook (`.xlsx`) or the main table (`.csv`), as `kumquat solve -o` does."""
        self._solved().save(os.path.expanduser(path), self._captions(title, unit))

    def __repr__(self) -> str:
        return self._answer.text(self._captions(), SHOWN)

    def _repr_html_(self) -> str:
        html = ""
        for headings, rows, left_out in self._answer.listings(self._captions(), SHOWN):
            html += _show.table(headings, rows, f"to_pandas() has the other {left_out} rows." if left_out else "")
        return html + "".join(map(_show.paragraph, [f"{self._answer.proof}.", *self.warnings]))
