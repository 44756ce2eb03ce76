"""A report as plain data, which is how it is pickled: the process that receives it does not solve again."""

from __future__ import annotations

from copy import copy
from functools import cached_property

from . import _native
from ._numbers import Column
from ._show import Captions

# The rows that a report shows of itself.
SHOWN = 30


class Sent:
    """Stands in for `_native.Report`, but for pictures and files."""

    def __init__(self, answer: _native.Report, captions: Captions) -> None:
        self.error_bound, self.guarantees, self.proof = answer.error_bound, answer.guarantees, answer.proof
        self.states, self.last_row, self.groups = answer.states, answer.last_row, answer.groups
        self.endings, self.parts = answer.endings, answer.parts
        self.times, self.warnings = answer.times, answer.warnings
        self._arrays = {key: answer.array(*key) for key in answer.contents}
        self._json = answer.rows()
        self._text, self._listings = answer.text(captions, SHOWN), answer.listings(captions, SHOWN)
        self._tables = [answer.table(by_time) for by_time in ([False, True] if self.times else [False])]

    @cached_property
    def _rows(self) -> list[str]:
        return self._json.split("\n")

    def row(self, row: int) -> str:
        return self._rows[row]

    def array(self, measure: str, by_time: bool) -> tuple[Column, list[int]] | None:
        found = self._arrays.get((measure, by_time))
        return found and (copy(found[0]), found[1])

    def table(self, by_time: bool) -> tuple[list[str], Column]:
        headings, values = self._tables[by_time]
        return headings, copy(values)

    def listings(self, captions: Captions, rows: int) -> list[tuple[list[str], list[list[str]], int]]:
        return self._listings

    def text(self, captions: Captions, rows: int) -> str:
        return self._text
