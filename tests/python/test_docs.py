"""The examples of the manual, the README and the docstrings."""

import doctest
import importlib
import pkgutil
import re
import shutil
from pathlib import Path

import pytest

import kumquat as kq

ROOT = Path(__file__).parents[2]
PAGES = ["docs/python.md", "docs/studies.md", "docs/reports.md", "README.md"]


def blocks(page: str, language: str) -> str:
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL))


@pytest.fixture(autouse=True)
def among_the_examples(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(shutil.copytree(ROOT / "docs/examples", tmp_path / "examples"))


def test_the_pages_print_what_they_show() -> None:
    text = "\n".join(blocks(page, "pycon") for page in PAGES)
    test = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, "the pages", None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(test)
    assert tried and not failed


def test_the_docstrings_print_what_they_show() -> None:
    modules = [importlib.import_module(f"kumquat.{found.name}") for found in pkgutil.iter_modules(kq.__path__)]
    results = [doctest.testmod(module) for module in [kq, *modules]]
    assert sum(result.attempted for result in results) and not any(result.failed for result in results)
