"""The examples in the docstrings, the manual and examples/ all run."""

import doctest
import importlib
import pkgutil
import re
import runpy
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import covey as cv
from covey.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(cv.__path__, "covey.")
    if "__main__" not in module.name
]


def test_docstrings():
    outcomes = [doctest.testmod(importlib.import_module(name)) for name in ["covey", *MODULES]]
    assert sum(outcome.failed for outcome in outcomes) == 0
    assert sum(outcome.attempted for outcome in outcomes) > 20


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for language, code in re.findall(r"```(python|console)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^\$ covey (.*)", code, re.MULTILINE):
            assert main(shlex.split(line, comments=True)) == 0
    plt.close("all")
    prose = re.sub(r"```.*?```", "", text, flags=re.DOTALL)
    for link in re.findall(r"\]\((?!http)([^)#]+)", prose):
        assert (page.parent / link).exists()


def test_the_reference_is_complete():
    reference = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in cv.__all__ if f"`{name}" not in reference] == []


def test_textbook_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples/textbook.py"), run_name="__main__")
    assert "genie: adjusted Rand index 1.00" in capsys.readouterr().out
    assert (tmp_path / "textbook.png").exists()
