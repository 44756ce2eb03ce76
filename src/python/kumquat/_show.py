"""What a notebook shows."""

from __future__ import annotations

import os
from html import escape
from typing import NamedTuple

from . import _native


class Captions(NamedTuple):
    """What a report is shown with."""

    title: str
    unit: str | None
    notes: list[str]
    warnings: list[str]


class Picture:
    """An SVG picture, which shows itself in a notebook. Its text is `svg`."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the picture to an `.svg` file."""
        _native.write_picture(os.path.expanduser(path), self.svg)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<kumquat.Picture: save(path) writes it as SVG>"


def table(headings: list[str], rows: list[list[str]], caption: str = "") -> str:
    """HTML in which every cell stays text. The first cell heads its row."""

    def cells(tag: str, texts: list[str]) -> str:
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    body = "".join(f"<tr>{cells('th', row[:1])}{cells('td', row[1:])}</tr>" for row in rows)
    return f"<table><thead><tr>{cells('th', headings)}</tr></thead><tbody>{body}</tbody></table>{paragraph(caption)}"


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""
