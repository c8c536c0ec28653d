"""A memory is checked against its repository, and an audit can be a check in CI."""

import json
import subprocess

import pytest
from foreign import tree, write_files

from memtend.errors import NotFoundError

FILES = {
    ".gitignore": "reports/\n",
    "src/shop/cart.py": "TOTAL = 'the sum of all lines in the cart'\n",
    "src/shop/pay/card.py": "",
    "tools/seed.py": "",
    "package.json": json.dumps({"scripts": {"build": "touch ran"}}),
    "Makefile": "test:\n\ttouch ran\n",
}


def dead(agent, tmp_path, text):
    repo = write_files(tmp_path / "repo", FILES)
    report = agent.audit(write_files(tmp_path / "theirs", {"notes.md": f"## Key files\n{text}\n"}), repo=repo)
    assert not (repo / "ran").exists()
    return [(finding.place, finding.reason, finding.rewritten) for finding in report.of("dead_reference")]


@pytest.mark.parametrize(
    ("text", "line", "reason", "rewritten"),
    [
        ("- `src/shop/stock.py` - stock levels", 2, "src/shop/stock.py is not in the repository", None),
        ("- Demo data: `src/seed.py`", 2, "src/seed.py is now tools/seed.py", "- Demo data: `tools/seed.py`"),
        ("- shop/pay.py - payments", 2, "shop/pay.py is now src/shop/pay/", "- src/shop/pay/ - payments"),
        ("- `npm run bundle` makes the bundle", 2, "no package.json has bundle", None),
        ("```sh\nmake test\nmake docs\n```", 4, "no Makefile has docs", None),
        (
            "```\nsrc/\n├── shop/\n│   └── cart.py\n└── admin/\n    └── a.py\n```",
            6,
            "src/admin is not in the repository",
            None,
        ),
        ("- Prices are explained in [[pricing]] and [[Notes]]", 2, "no page is named [[pricing]]", None),
    ],
)
def test_what_is_gone_is_named_and_what_has_moved_is_followed(agent, tmp_path, text, line, reason, rewritten):
    assert dead(agent, tmp_path, text) == [(f"notes.md:{line}", reason, rewritten)]


@pytest.mark.parametrize(
    "text",
    [
        "- `shop/cart.py` and `./tools/seed.py`, built by `npm run build`",
        "- `src/reports/daily.py` and `src/dist/app.py` hold the output",
        "- `/etc/shop/setup.py`, `~/src/shop/old.py` and https://example.org/src/shop/gone.py are elsewhere",
        "- `src/shop/<name>.py`, `src/shop/test_*.py` and `src/{a,b}/c.py` are patterns",
        "- Node.js reads and/or writes `upstream/lib/core.py`",
        "- [ ] Create `src/shop/refund.py`",
        "- `src/shop/legacy.py` was removed",
        "- The test is `[[ -f a ]]`",
    ],
)
def test_what_is_ignored_elsewhere_or_yet_to_come_is_not_dead(agent, tmp_path, text):
    assert dead(agent, tmp_path, text) == []


def git(repo, *words):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words], cwd=repo, check=True)


def test_the_work_tree_is_the_default_and_its_history_tells_of_a_rename(agent, tmp_path):
    repo = write_files(tmp_path / "repo", FILES | {"CLAUDE.md": "## Key files\n- `src/shop/cart.py` - totals\n"})
    for words in ("init -q", "add .", "commit -qm a", "mv src/shop/cart.py src/shop/basket.py", "commit -qm b"):
        git(repo, *words.split())
    before = (repo / "CLAUDE.md").read_bytes()
    report = agent.tend(repo / "CLAUDE.md", apply=True, approved_by="ana")
    assert (repo / "CLAUDE.md").read_bytes() == before.replace(b"cart", b"basket")
    agent.undo(*report.undo)
    assert (repo / "CLAUDE.md").read_bytes() == before


def test_a_repository_that_is_not_there_is_an_error(agent, tmp_path):
    before = tree(folder := write_files(tmp_path / "theirs", {"notes.md": "- Bo rows.\n"}))
    with pytest.raises(NotFoundError, match="no repository"):
        agent.tend(folder, repo=tmp_path / "nowhere")
    assert tree(folder) == before
