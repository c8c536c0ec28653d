"""The docs' examples run, and their tables leave nothing out."""

import re
from pathlib import Path

import pytest

from memtend import MemAgent
from memtend.cli import app
from memtend.records.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
EXAMPLES = [
    pytest.param(code, id=f"{name}:{number}")
    for name, page in sorted(PAGES.items())
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page, re.S), 1)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_example_runs_and_stores_something(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    with MemAgent("support", "memory.db") as agent:
        assert agent.agents() == ["support"]


def test_every_setting_is_documented():
    everything = "".join(PAGES.values())
    assert [key for key in Settings().flat() if "." not in key and f"`{key}`" not in everything] == []


def test_the_reference_names_every_command():
    assert [name for name in app if not name.startswith("-") and f"`{name}`" not in PAGES["cli.md"]] == []


def test_the_architecture_lists_every_package():
    table = PAGES["architecture.md"].partition("Imports point down")[0]
    names = (path.stem for path in (ROOT / "src/memtend").iterdir() if path.suffix == ".py" or any(path.glob("*.py")))
    assert [name for name in names if not name.startswith("_") and f"`{name}`" not in table] == []
