"""Letta's two Markdown layouts. tests/external has its server."""

import pytest
from foreign import tree

from memtend.tending import MarkdownFolder
from memtend.tending.stores.archives import archive_of

BEES = "- Ana keeps bees.\n"


def memory(tmp_path, files):
    folder = tmp_path / ".letta" / "agents" / "agent-1" / "memory"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def page(text, front=""):
    return f"---\ndescription: About Ana\n{front}---\n{text}"


@pytest.mark.parametrize(
    ("core", "other", "indexes"),
    [("system/human.md", "notes/misc.md", ()), ("human.md", "notes/misc.md", ("MEMORY.md", "notes/MEMORY.md"))],
)
def test_the_copy_in_the_prompt_stays_and_undo_gives_the_same_bytes(agent, tmp_path, core, other, indexes):
    files = {core: page(BEES + "- Ana rows.\n"), other: page(BEES + "- Ana sings.\n")} | dict.fromkeys(
        indexes, "# Index\n"
    )
    folder = memory(tmp_path, files)
    before, report = tree(folder), agent.tend(folder, apply=True)
    assert [(folder / name).read_text() for name in (core, other)] == [files[core], page("- Ana sings.\n")]
    assert "uncommitted" in [notice.kind for notice in report.notices]
    agent.undo(report.run_id)
    assert tree(folder) == before


def test_a_read_only_file_is_left_alone(agent, tmp_path):
    folder = memory(tmp_path, {"system/policy.md": page(BEES * 2, "read_only: true\n"), "system/human.md": page(BEES)})
    before, report = tree(folder), agent.tend(folder, apply=True, approved_by="Ana")
    assert tree(folder) == before and [notice.kind for notice in report.notices] == ["uncommitted"]


def test_other_clients_conventions_do_not_apply(tmp_path):
    long = "".join(f"- Ana owns hive {number}.\n" for number in range(300))
    source = MarkdownFolder(memory(tmp_path, {"MEMORY.md": long, "garden/MEMORY.md": BEES}))
    assert {(r.place.partition(":")[0], r.memory_id, r.prominent) for r in source.records()} == {
        ("MEMORY.md", "default", True),
        ("garden/MEMORY.md", "default", False),
    }
    assert source.documents["MEMORY.md"].limit is None
    assert archive_of("human.md", source.folder) == "human-archive.txt"
