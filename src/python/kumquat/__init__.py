"""How long until it ends, and how does it end? Markov chains, solved with a proven error bound.

>>> import kumquat as kq
>>> chain = kq.Chain({"trial": {"paid": 0.5, "gone": 0.5}, "paid": {"paid": 0.9, "gone": 0.1}})
>>> report = chain.solve(at=[12])
>>> round(report["trial"]["expected"], 9)
6.0

A `Chain` comes from a matrix, edges, histories, a file (`read`) or a function (`explore`), and `Chain.solve` gives a
`Report`. `check` answers properties in PCTL, CSL, LTL or CTL, `study` compares strategies on a cohort, and `query`
asks about a board game. Bad input raises `InputError`, and an answer that cannot be proven raises `Refused`.
"""

from ._by_time import by_time
from ._chain import Chain
from ._check import Result, Results, check
from ._errors import InputError, KumquatWarning, Refused
from ._game import Outlook, query
from ._native import VERSION
from ._report import Report
from ._show import Picture
from ._sources import explore, read
from ._study import StudyReport, study
from ._textbook import CommunicatingClass

__version__ = VERSION

__all__ = [
    "Chain",
    "CommunicatingClass",
    "InputError",
    "KumquatWarning",
    "Outlook",
    "Picture",
    "Refused",
    "Report",
    "Result",
    "Results",
    "StudyReport",
    "by_time",
    "check",
    "explore",
    "query",
    "read",
    "study",
]
