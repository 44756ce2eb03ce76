"""Studies: strategies compared on a cohort whose transitions and payoffs are formulas."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _columns, _native, _numbers, _show
from ._errors import InputError, threads_of, warn, whole
from ._show import Picture
from ._states import Naming

if TYPE_CHECKING:
    import pandas as pd

# For each table, how many of its first columns are its index, and the keyword that asks for it.
_TABLES = {
    "strategies": (1, ""),
    "trace": (2, "trace=True"),
    "tornado": (2, "tornado=True"),
    "draws": (2, "draws="),
    "means": (2, "draws="),
    "choices": (1, "draws= and wtp="),
}
_DEEPEST = 8


class StudyRequest(NamedTuple):
    path: str
    text: str | None
    constants: list[tuple[str, str]]
    trace: bool
    seed: int
    wtp: list[float]
    tornado: bool
    tolerance: float
    threads: int | None


class StudyReport:
    """What a study found. It can be pickled, and so sent between processes.

    Attributes:
        strategies: By name, each one's `totals`, `status` and `icer`, and its `trace` if that was asked for.
        draws: Their `count`, `means`, `intervals` and `choices`, or None.
        tornado: By parameter, the totals at its `low` and its `high` end, or None.
        error_bound: The proven relative error of every total.
        warnings: What there is to know about the answer.
        seconds: The time that reading and solving took.
    """

    def __init__(self, finished: _native.FinishedStudy) -> None:
        fields = json.loads(finished.json())
        self.strategies: dict[str, dict[str, Any]] = fields["strategies"]
        self.draws: dict[str, Any] | None = fields.get("draws")
        self.tornado: dict[str, Any] | None = fields.get("tornado")
        self.error_bound: float = fields["error_bound"]
        self.warnings: list[str] = finished.warnings()
        self.seconds: dict[str, float] = fields["seconds"]
        self._finished: _native.FinishedStudy | _Copy = finished

    def to_pandas(self, table: str = "strategies") -> pd.DataFrame:
        """A row for each strategy; or the table `trace`, `tornado`, `draws`, `means` or `choices`."""
        import pandas as pd

        if table not in _TABLES:
            raise InputError(f"{table!r} is none of the tables: {', '.join(_TABLES)}")
        (keys, keyword), found = _TABLES[table], self._finished.table(table)
        if found is None:
            raise InputError(f"the table {table!r} needs {keyword}")
        headings, rows = found
        if table == "draws" and self.draws:
            index = pd.MultiIndex.from_product([range(1, self.draws["count"] + 1), self.strategies], names=headings[:2])
            return pd.DataFrame(dict(zip(headings[2:], self._finished.draws(), strict=True)), index=index)
        frame = pd.DataFrame(rows, columns=headings)
        if table == "strategies" and "icer" in frame:
            frame["icer"] = frame["icer"].astype(float)
        return frame.set_index(headings[:keys] + headings[3:4] * (table == "tornado"))

    def plot(self) -> Picture:
        """The draws, the tornado and the trace, as far as they were asked for; or else the plane with its frontier."""
        return Picture(self._finished.picture())

    def save(self, path: str | os.PathLike[str], *, title: str | None = None) -> None:
        """Writes a page (`.html`), a workbook (`.xlsx`) or the main table (`.csv`), as `kumquat study -o` does."""
        if isinstance(self._finished, _Copy):
            raise InputError("a study's report that was pickled cannot be saved; save it where it was made")
        self._finished.save(os.path.expanduser(path), title)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_finished": _Copy(self._finished)}

    def __repr__(self) -> str:
        return self._finished.text()

    def _repr_html_(self) -> str:
        headings, rows = self._finished.table("strategies") or ([], [])
        cells = [[f"{cell:.8g}" if isinstance(cell, float) else cell or "" for cell in row] for row in rows]
        return _show.table(headings, cells, self._finished.text().splitlines()[-1])


class _Copy:
    """All that a finished study can give, as plain data that can be pickled."""

    def __init__(self, finished: _native.FinishedStudy | _Copy) -> None:
        self._text: str = finished.text()
        self._tables: dict[str, Any] = {name: finished.table(name) for name in _TABLES}
        self._draws: list[Any] = finished.draws()
        try:
            self._picture: str | InputError = finished.picture()
        except InputError as error:
            self._picture = error

    def text(self) -> str:
        return self._text

    def table(self, name: str) -> Any:
        return self._tables[name]

    def draws(self) -> list[Any]:
        return self._draws

    def picture(self) -> str:
        if isinstance(self._picture, InputError):
            raise self._picture
        return self._picture


def study(
    source: str | os.PathLike[str] | Mapping[str, Any],
    *,
    const: Mapping[str, Any] | None = None,
    trace: bool = False,
    draws: Any = None,
    seed: int | None = None,
    wtp: float | Iterable[float] | None = None,
    tornado: bool = False,
    tolerance: float = 1e-9,
    threads: int | None = None,
) -> StudyReport:
    """Compares strategies on a cohort whose transitions and payoffs are formulas.

    Args:
        source: A study file, or a dict with the same keys. A dict's tables are found from the current folder.
        const: Parameters, each with a number or a formula to replace it.
        trace: Whether to keep the cohort at each time.
        draws: How many to sample; or a file, a frame or a dict with a column for each parameter that varies.
        seed: The same seed gives the same draws. By default 0.
        wtp: What a unit of the second payoff is worth.
        tornado: Whether to set each parameter that has a range to either end.
        tolerance: The relative error to prove.
        threads: By default, one for each core.

    >>> found = study({"start": "well", "transitions": {"well": {"dead": 0.2, "well": "rest"}},
    ...                "payoffs": {"years": {"well": 1}}})
    >>> round(found.strategies["base"]["totals"]["years"], 9)
    5.0
    """
    if isinstance(source, Mapping):
        path, text = os.getcwd(), "\n".join(_pairs(source, 0))
    elif isinstance(source, (str, os.PathLike)):
        path, text = os.path.expanduser(source), None
    else:
        raise InputError(f"a study is a path or a dict, not {source!r}")
    if const is not None and not isinstance(const, Mapping):
        raise InputError(f"const= is a dict such as {{'price': 2500}}, not {const!r}")
    given = _draws(draws)
    if seed is not None and not isinstance(given, int):
        raise InputError("seed= has a use only where draws= is a number")
    asked = StudyRequest(
        path,
        text,
        [(str(name), value if isinstance(value, str) else _number(value)) for name, value in (const or {}).items()],
        bool(trace),
        whole("seed", seed or 0, 0, 2**64 - 1),
        [] if wtp is None else _numbers.floats(wtp, "wtp"),
        bool(tornado),
        _numbers.one_float(tolerance, "tolerance"),
        threads_of(threads),
    )
    report = StudyReport(_native.study(asked, given))
    warn(report.warnings)
    return report


def _draws(draws: Any) -> Any:
    if draws is None:
        return None
    if isinstance(draws, (str, os.PathLike)):
        return os.path.expanduser(draws)
    if isinstance(draws, Mapping):
        if any(np.ndim(values) != 1 for values in draws.values()):
            raise InputError("draws= has a sequence of numbers for each parameter, such as {'price': [10, 20]}")
        frame = _columns.Frame(list(draws), [_columns.of_array(np.asarray(values)) for values in draws.values()])
    elif _columns.is_frame(draws):
        frame = _columns.frame_of(draws)
    else:
        return whole("draws", draws, 1)
    return list(map(str, frame.headings)), frame.named(Naming())


def _number(value: Any) -> str:
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if isinstance(value, (numbers.Rational, Decimal)):
        return str(value)
    if isinstance(value, numbers.Real):
        return repr(float(value))
    raise InputError(f"a study holds numbers, text, lists and dicts, not {value!r}")


def _pairs(table: Mapping[Any, Any], depth: int) -> list[str]:
    """A dict as TOML, so that one reader checks files and dicts alike. A key whose value is None is left out."""
    return [
        f"{_toml(str(key), depth)} = {_toml(value, depth + 1)}" for key, value in table.items() if value is not None
    ]


def _toml(value: Any, depth: int) -> str:
    if depth > _DEEPEST:
        raise InputError("no study has lists and dicts that are nested this deep")
    if isinstance(value, (str, os.PathLike)):
        return json.dumps(os.fspath(value), ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, Mapping):
        return "{" + ", ".join(_pairs(value, depth)) + "}"
    if isinstance(value, (list, tuple)) or np.ndim(value) == 1:
        return "[" + ", ".join(_toml(item, depth + 1) for item in value) + "]"
    number = _number(value)
    return json.dumps(number) if "/" in number else number
