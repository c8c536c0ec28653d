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


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings.md", [key for key in Settings().flat() if "." not in key]),
        ("cli.md", [command for command in app if not command.startswith("-")]),
    ],
)
def test_reference_names_everything(page, names):
    assert [name for name in names if f"`{name}`" not in PAGES[page]] == []
