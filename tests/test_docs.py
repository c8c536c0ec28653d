"""The docs' examples run, and their tables leave nothing out."""

import re
from pathlib import Path

import pytest

from memtend import MemAgent
from memtend.cli import app
from memtend.records.settings import Settings

ROOT = Path(__file__).parent.parent
PATHS = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in PATHS if path.parent.name != "tutorials"}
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


def test_one_page_has_every_setting_with_its_default_and_its_place():
    rows = re.findall(r"^\| `([a-z_]+)`( †)? \| `([^`]+)`", PAGES["settings.md"], re.M)

    def spelled(value):
        return (
            f"{value:g}" if isinstance(value, float) else str(value) if isinstance(value, str) else str(value).lower()
        )

    assert sorted((key, bool(mark), default) for key, mark, default in rows) == sorted(
        (key, key in Settings.model_fields, spelled(value))
        for key, value in Settings().flat().items()
        if "." not in key
    )


def test_links_lead_to_a_file_and_a_heading():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    dead = []
    for path in PATHS:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.S)
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = path.parent / name if name else path
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(f"{path.name}: {name}#{anchor}")
    assert dead == []


def test_the_reference_names_every_command():
    assert [name for name in app if not name.startswith("-") and f"`{name}`" not in PAGES["cli.md"]] == []


def test_the_architecture_lists_every_package():
    table = PAGES["architecture.md"].partition("Imports point down")[0]
    names = (path.stem for path in (ROOT / "src/memtend").iterdir() if path.suffix == ".py" or any(path.glob("*.py")))
    assert [name for name in names if not name.startswith("_") and f"`{name}`" not in table] == []
