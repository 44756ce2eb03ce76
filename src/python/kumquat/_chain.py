"""A chain, the ways to make one, and `solve`."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sized
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _by_time, _columns, _edges, _frames, _groups, _matrices, _native, _question, _textbook
from ._errors import InputError, is_a, threads_of, warn, whole, whole_or_none
from ._numbers import Array, floats, one_float, text
from ._recipes import Path, Recipe, Source, Stepped, given
from ._report import Report
from ._show import Picture
from ._states import States
from ._textbook import CommunicatingClass

if TYPE_CHECKING:
    import pandas as pd

Values = Literal["probabilities", "percent", "counts", "rates"]

_DENSE_STATES = 20_000


class Chain:
    """A Markov chain, in steps or in continuous time. It never changes, and it can be pickled.

    Args:
        matrix: Nested lists (of numbers, `Fraction`s or strings such as "1/3"), an array, a SciPy sparse matrix, a
            frame of pandas, Polars or PyArrow (which means what the same table means in a file), a dict of dicts, or
            a NetworkX graph, whose undirected edges go both ways. A state with no way out is absorbing.
            `by_time` makes one that changes with time.
        states: Any hashable objects, in the order of the rows. By default the labels, or else 0, 1, 2 and so on.
        values: "probabilities", "percent", "counts" or "rates". By default each row must sum to 1 or to 100, or with
            a negative diagonal to 0.
        by_column: Columns, not rows, are the "from" states.
        by_row: Rows are the "from" states, whatever a frame's index is named.
        exit: A new absorbing state, to which what a row lacks leads.
        stay: What a row lacks stays where it is.
        drop: States to remove. Each row is scaled back to 1.
        rename: {old: new}. States that end up the same are joined.
        ends: States that are meant to have no way out, or "*" for all that have none.
        keep: Names that are states of their own, though they look like another's, a total or a missing value.
        weight: The attribute of a graph's edges that holds their numbers: by default "weight". None asks for the
            random walk, which a graph with no numbers gives anyway.

    >>> Chain([[0.5, 0.5], [0, 1]], ["tossing", "heads"]).solve().expected
    array([2.])
    """

    def __init__(
        self,
        matrix: Any,
        states: Iterable[Hashable] | None = None,
        *,
        values: Values | None = None,
        by_column: bool = False,
        by_row: bool = False,
        exit: Hashable | None = None,
        stay: bool = False,
        drop: Any = None,
        rename: Mapping[Any, Hashable] | None = None,
        ends: Any = None,
        keep: Any = None,
        weight: Hashable | None = _edges.UNNAMED,
    ) -> None:
        flags = given(
            values=values,
            by_column=by_column,
            by_row=by_row,
            exit=exit,
            stay=stay,
            drop=drop,
            rename=rename,
            ends=ends,
            keep=keep,
        )
        if isinstance(matrix, _by_time.Schedule):
            named = None if states is None else states if isinstance(states, Sized) else list(states)
            self._take(_by_time.recipe(matrix, lambda own: _matrices.recipe(own, named, flags, weight)))
        else:
            self._take(_matrices.recipe(matrix, states, flags, weight))

    def _take(self, recipe: Recipe | Source, exact: bool = False, has_start: bool = False) -> None:
        self._again: Recipe | Source | Stepped | None
        if isinstance(recipe, Source):
            base, self._warnings, self._notes, *_ = recipe.first(exact)
            self._again, self._states = recipe, States(base, {}, False, recipe.located.flags.get("order", 1) > 1)
        else:
            base, self._warnings, notes, is_derived, columns = recipe(recipe.is_exact)
            base = base.starting_at([0]) if has_start else base
            are_numbers = recipe.are_numbers or any(recipe.numeric[column] for column in columns)
            self._again = recipe.kept() if is_derived and not recipe.is_exact else None
            self._states = States(base, recipe.objects, are_numbers, recipe.has_memory)
            self._notes = [*notes, *recipe.notes]
        self._base, self._has_start = base, has_start
        warn(self._warnings)

    @classmethod
    def _of(cls, recipe: Recipe | Source, exact: bool = False, has_start: bool = False) -> Chain:
        chain = cls.__new__(cls)
        chain._take(recipe, exact, has_start)
        return chain

    @classmethod
    def from_edges(
        cls,
        rows: Any,
        states: Iterable[Hashable] | None = None,
        *,
        values: Values | None = None,
        by_column: bool = False,
        exit: Hashable | None = None,
        stay: bool = False,
        drop: Any = None,
        rename: Mapping[Any, Hashable] | None = None,
        ends: Any = None,
        keep: Any = None,
        columns: Iterable[Hashable] | None = None,
        decimal: Literal["point", "comma"] | None = None,
        time: Hashable | None = None,
        start_time: float | None = None,
        weight: Hashable | None = _edges.UNNAMED,
    ) -> Chain:
        """A chain from (from, to, weight) triples, a frame with an edge list's header, a Series indexed by pairs, or
        a graph's `edges`.

        Repeated pairs add up, and a bare (from, to) counts once. `columns` names a frame's from, to and weight where
        its header does not show them, and `time` the column that says from when each row holds. The other keywords are
        those of `Chain` and `read`.
        """
        flags = given(
            values=values,
            by_column=by_column,
            exit=exit,
            stay=stay,
            drop=drop,
            rename=rename,
            ends=ends,
            keep=keep,
            columns=columns,
            decimal=decimal,
            time=time,
            start_time=start_time,
        )
        if flags.keys() & {"time", "start_time"} and (states is not None or not _columns.is_frame(rows)):
            raise InputError("time= names a column of a frame, whose own rows give the states")
        if _columns.is_frame(rows) or is_a(rows, "pandas", "Series"):
            return cls._of(_frames.of_edges(rows, states, flags))
        return cls._of(_edges.of_rows(rows, states, flags, weight))

    @classmethod
    def from_histories(
        cls,
        histories: Any,
        exit: Hashable | None = None,
        *,
        drop: Any = None,
        rename: Mapping[Any, Hashable] | None = None,
        ends: Any = None,
        keep: Any = None,
        columns: Iterable[Hashable] | None = None,
        order: int = 1,
    ) -> Chain:
        """A chain counted from sequences of states, or from the rows of an array or of a frame, which is a panel.

        None or NaN is a gap, which no step spans. With `exit`, a history that just stops goes on to that new state.
        `columns` names a frame's periods, in the order of time, where its header does not show them.

        With `order`, a state is a tuple of the last so many observations, or fewer at the start. Results are grouped
        by the last of them.
        """
        flags = given(exit=exit, drop=drop, rename=rename, ends=ends, keep=keep, columns=columns, order=order)
        return cls._of(_frames.of_histories(histories, flags))

    @classmethod
    def from_events(
        cls,
        frame: Any,
        id: Hashable,
        time: Hashable,
        state: Hashable,
        values: Values | None = None,
        exit: Hashable | None = None,
        *,
        drop: Any = None,
        rename: Mapping[Any, Hashable] | None = None,
        ends: Any = None,
        keep: Any = None,
        changes: bool = False,
        ties: Literal["oldest-first", "newest-first"] | None = None,
        time_format: str | None = None,
        order: int = 1,
    ) -> Chain:
        """A chain counted from an event log: a frame, and the names of its columns for who, when and the state.

        Each history is sorted by time. With values="rates", rates are fitted in the unit of the times, or by the day
        for dates. With `exit`, a history that just stops goes on to that new state. See `read` for the rest.
        """
        flags = given(
            values=values,
            exit=exit,
            drop=drop,
            rename=rename,
            ends=ends,
            keep=keep,
            changes=changes,
            ties=ties,
            time_format=time_format,
            order=order,
        )
        return cls._of(_frames.of_events(frame, [id, time, state], flags))

    @classmethod
    def from_paths(
        cls,
        frame: Any,
        path: Hashable,
        conversions: Hashable | None = None,
        nulls: Hashable | None = None,
        value: Hashable | None = None,
        count: Hashable | None = None,
        order: int = 1,
        *,
        exit: Hashable | None = None,
        drop: Any = None,
        rename: Mapping[Any, Hashable] | None = None,
        ends: Any = None,
        keep: Any = None,
    ) -> Chain:
        """A chain counted from a frame of paths, by the names of its columns.

        Args:
            path: Strings such as "search > email", or lists of states.
            conversions: How often each path converted, or whether it did. The paths then run from "(start)" to
                "(conversion)" or "(null)", and `solve(measures="attribution")` shares the conversions out.
            nulls: How often it did not.
            value: What its conversions were worth in all.
            count: How often it was seen. By default once, or as often as its conversions and nulls.
            order: A state is the last so many steps, as in `from_histories`.

        >>> paths = {"steps": ["ad > shop", "shop"], "won": [6, 3], "lost": [4, 7]}
        >>> report = Chain.from_paths(paths, "steps", "won", "lost").solve(measures="attribution")
        >>> report.to_pandas("attribution")["conversions"].round(9).to_dict()
        {'shop': 6.0, 'ad': 3.0}
        """
        numbers = {"conversions": conversions, "nulls": nulls, "value": value, "count": count}
        flags = given(order=order, exit=exit, drop=drop, rename=rename, ends=ends, keep=keep)
        return cls._of(
            _frames.of_paths(frame, path, {key: own for key, own in numbers.items() if own is not None}, flags)
        )

    @cached_property
    def states(self) -> list[Any]:
        """The states, in the order of the matrix."""
        return self._states.at(None)

    @property
    def notes(self) -> list[str]:
        """How the data was understood, such as "per cent"."""
        return list(self._notes)

    def __len__(self) -> int:
        return len(self._base)

    def __repr__(self) -> str:
        time = "rates" if self._base.has_rates else "steps"
        time += ", by time" if self._base.changes else ""
        return f"<kumquat.Chain of {len(self):,} states and {self._base.transitions:,} transitions, in {time}>"

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("states", "_other")}

    @property
    def _title(self) -> str:
        return self._again.title if isinstance(self._again, Source) else ""

    @property
    def _unit(self) -> str | None:
        return "turn" if isinstance(self._again, Source) and self._again.is_game else None

    def _form(self, exact: bool) -> _native.Chain:
        return self._base if bool(exact) == self._base.is_exact else self._other

    @cached_property
    def _other(self) -> _native.Chain:
        """The chain in the other arithmetic. Fractions come from what was given, as floats have been rounded."""
        if self._base.is_exact:
            return self._base.to_floats()
        if self._again is None:
            return self._base.to_exact()
        other = self._again(True)[0]
        if other.names(None) != self._base.names(None):
            raise InputError("in fractions this chain has other states; give exact=True to read()")
        return other.starting_at([0]) if self._has_start else other

    def solve(
        self,
        *,
        target: Any = None,
        states: Any = None,
        all: bool = False,
        start: Any = None,
        group: Any = None,
        measures: str | Iterable[str] | None = None,
        cost: Any = None,
        reward: Any = None,
        at: float | Iterable[float] | None = None,
        discount: Any = None,
        half_cycle: bool = False,
        quantiles: float | Iterable[float] | None = None,
        sensitivity: Literal["expected", "probability", "cost"] | None = None,
        top: int = 100,
        standard_errors: bool = False,
        method: str = "auto",
        tolerance: float = 1e-9,
        max_iterations: int | None = None,
        exact: bool = False,
        threads: int | None = None,
        title: str | None = None,
        unit: str | None = None,
    ) -> Report:
        """How long the chain lasts and how it ends, with a proven error bound.

        Args:
            target: Where to stop: a state, a label, a list of them, a mask, or a function that is true of them. A tuple
                is one state. {name: states} makes them groups. By default, every absorbing state.
            states: The states to report on, given in the same way. By default those that the chain starts from (in a
                game, a model or `explore`), and otherwise all that are not targets.
            all: Report on every state that is not a target.
            start: Report on one mix of states instead: {state: weight}, a vector, or "observed" for histories.
            group: Sum results by group: {name: states}, a function from a state to its group or None, or a group for
                each state. A group's name then serves in `target=` and `states=`.
            measures: By default expected, std_dev, probability and absorption. The others are conditional, cost,
                visits, quantiles, distribution, occupancy, long_run, average_cost, removal, attribution, passage and
                return_time.
                hitting_time and mttf stand for expected, fundamental for visits, and stationary and steady_state for
                long_run.
            cost: What each step (or unit of time) in a state pays: {state: x}, a Series, a vector, a function, a
                DataFrame with a column for each payoff, the name of one of the chain's rewards, a file, or a list of
                these. A key (from, to) pays on that jump, and a "from" of "*" is any other state.
            reward: Another name for `cost`.
            at: Also report what has happened by these times.
            discount: The rate at which payoffs are discounted, for each step or unit of time: 0.035 or "3.5%".
            half_cycle: Count the first and the last step's payoffs by half.
            quantiles: Add the quantiles of the time at these levels, such as [0.5, 0.95].
            sensitivity: Which transitions move this measure most, from one start; with `at=`, by the last time.
            top: How many of those to list; 0 for all.
            standard_errors: Add the sampling error of a chain that was counted.
            method: auto, gauss-seidel, jacobi, bicgstab, elimination or lu.
            tolerance: The relative error to prove.
            max_iterations: The iterations allowed for one linear system. By default, about ten seconds' worth.
            exact: Give `Fraction`s. A float of up to 15 digits stands for that decimal, and any other for the simplest
                fraction that rounds to it: 0.1 is a tenth, and 1/6 a sixth.
            threads: By default, a large job uses every core.
            title: The heading of its pictures and its page.
            unit: What a step or a unit of time is called there and in its tables, such as "month". It converts nothing.

        Raises:
            InputError: The question is wrong, or past a limit.
            Refused: No answer could be proven.
        """
        if (states is not None) + (start is not None) + bool(all) > 1:
            raise InputError("states=, start= and all=True each say what to report on; give one")
        if reward is not None and cost is not None:
            raise InputError("reward= is another name for cost=; give one")
        known, cost = self._states, reward if cost is None else cost
        groups, targets = ({}, None) if group is None and target is None else _groups.with_targets(known, group, target)
        asked = _question.Asked(
            targets,
            _groups.picked(known, groups, "states", states) if groups else known.picked("states", states),
            bool(all),
            _groups.named(groups) if groups else None,
            list(groups),
            None if start is None else _question.mix(known, start),
            None if measures is None else _question.names("measures", measures),
            [] if cost is None else _question.payoffs(known, cost),
            [] if at is None else floats(at, "at"),
            None if discount is None else discount if isinstance(discount, str) else text(discount, "discount="),
            bool(half_cycle),
            None if quantiles is None else floats(quantiles, "quantiles"),
            sensitivity,
            whole("top", top, 0),
            bool(standard_errors),
            method or "auto",
            one_float(tolerance, "tolerance"),
            whole_or_none("max_iterations", max_iterations, 0),
            None if threads is None else threads_of(threads),
            title,
            unit,
        )
        answer = self._form(exact).solve(asked)
        warn(answer.warnings)
        report = Report(self, asked, exact, answer)
        if unit is not None:
            # A unit that cannot be used is refused now, and not when the report is first shown.
            answer.text(report._captions(), 0)
        return report

    def stationary(self, *, exact: bool = False, tolerance: float = 1e-9) -> Array:
        """The stationary distribution, in the order of `states`. The chain must have one closed class.

        >>> Chain([[0.5, 0.5], [1, 0]]).stationary().round(3)
        array([0.667, 0.333])
        """
        native = self._form(exact)
        if native.closed_class_count() != 1:
            raise InputError(
                "this chain has several closed classes, so its long run depends on where it starts; "
                'see classes(), and solve(measures="long_run")'
            )
        asked = _question.Asked(target=[], states=[0], groups=[], measures=["long_run"], tolerance=tolerance)
        answer = native.solve(asked)
        warn(answer.warnings)
        return Report(self, asked, exact, answer).long_run[0]  # type: ignore[no-any-return]

    def passage_times(self, *, exact: bool = False, tolerance: float = 1e-9) -> Array:
        """The mean first passage time from each state to each, in the order of `states`.

        It is 0 from a state to itself, and infinite where the other may never be reached.
        """
        asked = _question.Asked(target=[], all=True, measures=["passage"], tolerance=tolerance)
        return Report(self, asked, exact, self._form(exact).solve(asked)).passage

    def classes(self) -> list[CommunicatingClass]:
        """The communicating classes, in the order of their first states. The chain is irreducible if there is one.

        >>> Chain({"a": {"b": 1}, "b": {"c": 1}, "c": {"b": 1}}).classes()[1]
        CommunicatingClass(size=2, states=['b', 'c'], closed=True, period=2)
        """
        return _textbook.classes(self._states)

    def plot(self) -> Picture:
        """The graph of a chain of up to 40 states, with its classes, as `kumquat describe --plot` draws it."""
        return Picture(_native.graph(self._base, self._title))

    def step(self, length: Any) -> Chain:
        """The chain whose step is `length` of this one's steps, or of its units of time, such as 3, 0.5 or "1/12".

        A fraction of a step goes through the matrix's logarithm. A negative rate there is set to 0, as `notes` then
        says, and it is refused if that moves a probability by over 0.01. Bounds are for the new chain.

        >>> Chain([[0.81, 0.19], [0, 1]]).step(1 / 2).to_pandas().round(9).loc[0].tolist()
        [0.9, 0.1]
        """
        again, stepped, known = Stepped(self._form, text(length, "the step")), Chain.__new__(Chain), self._states
        stepped._base, _, notes, *_ = again(False)
        stepped._states = States(stepped._base, known.objects, known.are_numbers, known.have_memory)
        stepped._again, stepped._has_start = again, self._has_start
        stepped._warnings, stepped._notes = self._warnings, [*self._notes, *notes]
        return stepped

    def simulate(
        self,
        start: Any,
        steps: int,
        paths: int = 1,
        seed: int | np.random.Generator | None = None,
        *,
        target: Any = None,
        times: bool = False,
        threads: int | None = None,
    ) -> Any:
        """Random paths, as an array of `paths` × (`steps` + 1) places in `states`. Nothing here is proven.

        Args:
            start: A state, {state: weight}, a vector, or "observed" for histories.
            steps: With rates these are jumps. For the state at even times, simulate `chain.step(length)`.
            seed: The same one gives the same paths, on any number of threads.
            target: Where a path ends, and then stays. By default, in an absorbing state.
            times: Give (places, times), with the time at which each state was entered.

        >>> Chain([[0, 1], [1, 0]]).simulate(0, 3)
        array([[0, 1, 0, 1]])
        """
        return _textbook.simulate(self._states, start, steps, paths, seed, target, bool(times), threads)

    def to_scipy(self) -> Any:
        """The stochastic matrix, in which an absorbing state has a loop of 1, or with rates the generator, as a
        `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        return csr_array(self._compressed(), shape=(len(self), len(self)))

    def to_pandas(self) -> pd.DataFrame:
        """The same matrix as a DataFrame, with the "from" states as its index."""
        import pandas as pd

        if len(self) > _DENSE_STATES:
            raise InputError(f"{len(self)} states is past the limit of {_DENSE_STATES} for a table; use to_scipy()")
        values, columns, offsets = self._compressed()
        matrix = np.zeros((len(self), len(self)))
        matrix[np.repeat(np.arange(len(self)), np.diff(offsets)), columns] = values
        states = pd.Index(self.states, tupleize_cols=False)
        return pd.DataFrame(matrix, states, states.copy(), copy=False)

    def _compressed(self) -> tuple[Any, Any, Any]:
        values, columns, offsets = self._form(False).to_sparse()
        return np.frombuffer(values), np.frombuffer(columns, np.int32), np.frombuffer(offsets, np.int32)

    def write(self, path: Path, *, format: str | None = None, states: Any = None, exact: bool = False) -> None:
        """Writes the chain as `kumquat dump` does. An existing file is only replaced by a whole new one.

        Args:
            path: A name that ends in `.gz` is gzipped, and a `.tra` file gets its `.lab` file beside it.
            format: csv, mtx, drn, tra or dot. By default the extension decides, or else csv.
            states: The states to label `init`, as the start that PRISM and Storm need.
            exact: Write fractions.
        """
        chain, starts = self._form(exact), self._states.picked("states", states)
        warn((chain.starting_at(starts) if starts else chain).write(os.path.expanduser(path), format))
