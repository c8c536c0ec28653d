"""Rot in documents: blocks, archives and load limits. Every fix is previewed, and undone to the byte."""

import os
import random
import subprocess
from datetime import UTC, datetime

import pytest
from foreign import tree, write_files

from memtend.tending import MarkdownFolder

RULES = "# Larder\n\n## Rules\n- Never push to main without a green build.\n- Use snake_case for columns.\n\n"
LOG = """## Recent changes
- Fixed the rounding of recipe quantities in the shopping list
- Added a loading spinner to the pantry page
- Refactored the barcode scanner into its own module
- Updated the README and bumped the linter

"""
STATE = "## Status check\n- Dev server running on port 4100 (PID 7731)\n- No changes since the last check\n\n"
BUILD = "## Building\n- The bundler reads `larder.toml`.\n- Images come from the asset folder.\n\n"
BUILD += "```sh\nlarder build\n```\n\n"
END = "## People\n- Oona owns the billing code.\n"


def memory(tmp_path, text, **others):
    return write_files(tmp_path / "theirs", {"MEMORY.md": text} | others)


def found(report):
    return sorted((finding.kind, finding.place) for finding in report.findings)


def clean(agent, folder):
    report = agent.tend(folder, apply=True, approved_by="ana")
    assert not report.of(None, "skipped", "review")
    return report


def undo(agent, report):
    for id in report.undo:
        assert not agent.undo(id).skipped


@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_log_moves_whole_a_state_goes_and_the_preview_is_what_happens(agent, tmp_path, start, ending):
    folder = memory(tmp_path, start + (RULES + LOG + STATE + END).replace("\n", ending))
    before, preview = tree(folder), agent.tend(folder)
    assert found(preview) == [("finished_log", "MEMORY.md:7-11"), ("passing_state", "MEMORY.md:13-15")]
    assert agent.tend(folder, apply=True).undo == [] and tree(folder) == before
    report = clean(agent, folder)
    left = RULES + "## Recent changes ([archived](MEMORY-archive.md))\n\n" + END
    assert tree(folder)["MEMORY.md"] == (start + left.replace("\n", ending)).encode()
    assert LOG.replace("\n", ending).encode() in tree(folder)["MEMORY-archive.md"]
    assert report.diff == preview.review_diff and report.loaded == preview.loaded
    assert preview.loaded.after == -(-len(tree(folder)["MEMORY.md"]) // 4) < preview.loaded.before
    assert agent.tend(folder).findings == []
    undo(agent, report)
    assert tree(folder) == before
    assert agent.tend(folder).findings == []  # what a person undid is not proposed again


def test_each_kind_is_a_group_that_another_process_can_approve(make_agent, tmp_path):
    folder = memory(tmp_path, RULES + LOG + STATE + END)
    groups = make_agent().tend(folder).groups
    assert sorted(group.summary.split(",")[0] for group in groups) == ["1 finished_log", "1 passing_state"]
    assert groups[0].tokens >= groups[1].tokens
    make_agent().approve(next(group.plan_id for group in groups if "passing" in group.summary), "ana")
    assert tree(folder) == {"MEMORY.md": (RULES + LOG + END).encode()}


def test_the_offer_of_a_fix_is_no_note_of_the_mirror(agent, tmp_path):
    assert agent.tend(memory(tmp_path, RULES + LOG + END)).counts["finished_log"]
    (name,) = agent.memories()
    lines = {line[2:] for line in (RULES + LOG + END).splitlines() if line.startswith("- ")}
    assert {note.text for note in agent.notes(name)} == lines
    assert {hit.text for hit in agent.recall("recent changes, spinner", memory_id=name)} <= lines


def test_a_repeated_section_is_one_finding(agent, tmp_path):
    before = tree(folder := memory(tmp_path, RULES + BUILD + END + "\n" + BUILD + BUILD))
    (finding,) = agent.audit(folder).findings
    assert (finding.kind, finding.action, finding.place) == ("duplicate", "certain", "MEMORY.md:18-32")
    report = agent.tend(folder, apply=True)
    assert tree(folder)["MEMORY.md"].decode() == RULES + BUILD + END + "\n"
    undo(agent, report)
    assert agent.tend(folder, apply=True).findings == [] and tree(folder) == before


def test_the_same_lines_under_another_heading_wait(agent, tmp_path):
    folder = memory(tmp_path, RULES + BUILD + BUILD.replace("Building", "Building the kiosk"))
    assert [finding.action for finding in agent.audit(folder).findings] == ["review"]


@pytest.mark.parametrize(
    "edit", [("asset folder", "CDN"), ("Building the kiosk\n", "Building the kiosk\n- Needs Qt.\n")]
)
def test_a_fix_is_skipped_if_its_lines_or_those_it_rests_on_were_edited(agent, tmp_path, edit):
    text = RULES + BUILD + BUILD.replace("Building", "Building the kiosk")
    (group,) = agent.tend(folder := memory(tmp_path, text)).groups
    before = tree(memory(tmp_path, text.replace(*edit, 1)))
    assert len(agent.approve(group.plan_id, "ana").skipped) == 1 and tree(folder) == before


@pytest.mark.parametrize("seed", range(4))
def test_fixes_can_be_made_and_undone_one_by_one_in_any_order(agent, tmp_path, seed):
    second = LOG.replace("Recent changes", "Last session").replace("the ", "our ").replace("a loading", "one")
    before = tree(folder := memory(tmp_path, RULES + LOG + STATE + BUILD + second + END + "\n" + BUILD.rstrip()))
    changes = [finding.change_id for finding in agent.tend(folder).findings]
    order = random.Random(seed)
    assert len(changes) == 4
    for step in (lambda id: agent.approve(id, "ana"), agent.undo):
        assert all(step(id).done for id in order.sample(changes, len(changes)))
    assert tree(folder) == before


def test_an_undo_keeps_what_was_written_since(agent, tmp_path):
    report = clean(agent, folder := memory(tmp_path, RULES + LOG + END))
    for name in ("MEMORY.md", "MEMORY-archive.md"):
        (folder / name).write_text((folder / name).read_text() + "- Ivo owns search.\n")
    undo(agent, report)
    assert tree(folder) == {
        "MEMORY.md": (RULES + LOG + END + "- Ivo owns search.\n").encode(),
        "MEMORY-archive.md": b"- Ivo owns search.\n",
    }


def test_a_credential_is_masked_and_not_moved_to_the_archive(agent, tmp_path):
    secret = "- Changed the database password to Zq7r7Tk2mWx9vB4n, so DB_PASSWORD=Zq7r7Tk2mWx9vB4n\n\n"
    before = tree(folder := memory(tmp_path, RULES + LOG[:-1] + secret + END))
    report = clean(agent, folder)
    assert report.counts["secret"] == report.counts["finished_log"] == 1
    assert not any(b"Zq7r7" in content for content in tree(folder).values())
    undo(agent, report)
    assert tree(folder) == before


def test_a_plan_is_passed_only_once_its_day_is(agent, tmp_path):
    plans = "## Deadlines\n- Submit the permit by May 20, 2026\n- Renew the lease by 2026-09-01\n\n"
    events = "## People\n- Oona joined on 2026-01-05.\n\n## 2026-03-02\n- [ ] Send the draft by March 9\n"
    report = agent.audit(memory(tmp_path, plans + events))
    assert found(report) == [("passed_plan", "MEMORY.md:2"), ("passed_plan", "MEMORY.md:9")]


def test_a_state_of_today_is_left_and_a_pasted_traceback_is_not(agent, tmp_path):
    output = '## Error output\n```\nTraceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3\n```\n'
    folder = memory(
        tmp_path, RULES + output, **{"2026-06-01.md": STATE, "2026-05-01.md": "# Log\n## 03:00\nHEARTBEAT_OK\n"}
    )
    assert found(agent.audit(folder)) == [("passing_state", "2026-05-01.md:2-3"), ("passing_state", "MEMORY.md:7-12")]


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("- [2026-01-05 09:30:00] - Teo rows.", (2026, 1, 5, 9, 30)),
        ("- **Jan 5, 2026:** Teo rows.", (2026, 1, 5)),
        ("# Daily log - 5 January 2026\n\n## Sport\n- Teo rows. #sport #teo", (2026, 1, 5)),
        ("---\nname: t\nmetadata:\n  modified: 2026-01-05T08:00:00Z\n---\nTeo rows. <!-- id: 7f -->", (2026, 1, 5, 8)),
    ],
)
def test_stamps_tags_and_ids_are_no_part_of_what_a_line_says(tmp_path, text, at):
    (record,) = MarkdownFolder(memory(tmp_path, text)).records()
    assert (record.text, record.at) == ("Teo rows.", datetime(*at, tzinfo=UTC))


def index(entries):
    return "".join(f"- [Topic {n}](t{n}.md) - about {n}\n" for n in range(entries))


def test_frontmatter_and_comments_do_not_count_against_the_limit_and_bytes_are_not_characters(agent, tmp_path):
    hidden = "---\nname: index\n---\n\n<!--\nkept by hand\n-->\n"
    assert not agent.audit(memory(tmp_path, hidden + index(200))).counts["index_overflow"]
    assert not agent.audit(memory(tmp_path, f"- {'é' * 20_000}\n")).counts["index_overflow"]
    assert found(agent.audit(memory(tmp_path, hidden + index(201)))) == [("index_overflow", "MEMORY.md:208")]


@pytest.mark.parametrize("client", ["index", "prose", "openclaw"])
def test_a_file_past_its_limit_is_repaired_and_loses_no_line(agent, tmp_path, client):
    words = random.Random(0)
    sections = "".join(
        f"## Supplier {n}\n- Supplier {n} has the account {words.getrandbits(1200):x}.\n\n" for n in range(70)
    )
    text = RULES + LOG + (index(230) if client == "index" else sections)
    before = tree(
        folder := memory(tmp_path, text, **{"SOUL.md": "Be kind to cooks.\n"} if client == "openclaw" else {})
    )
    report = clean(agent, folder)
    assert report.counts["index_overflow"] == report.counts["finished_log"] == 1
    after = {name: content.decode() for name, content in tree(folder).items()}
    assert len(after["MEMORY.md"]) <= 20_000 if client == "openclaw" else after["MEMORY.md"].count("\n") <= 200
    assert "(MEMORY-2.md)" in after["MEMORY.md"]
    assert set(text.splitlines()) <= set("".join(after.values()).splitlines())
    assert not agent.audit(folder).counts["index_overflow"]
    undo(agent, report)
    assert tree(folder) == before


def test_the_diff_can_be_applied_by_git(agent, tmp_path):
    report = agent.audit(folder := memory(tmp_path, RULES + LOG + STATE + END))
    subprocess.run(["git", "apply"], input=report.review_diff, text=True, cwd=folder, check=True)
    assert sorted(tree(folder)) == ["MEMORY-archive.md", "MEMORY.md"] and not agent.audit(folder).findings


def test_a_hard_link_stays_one_file_and_an_archive_is_as_private_as_its_source(agent, tmp_path):
    folder = memory(tmp_path, RULES + LOG + END)
    (folder / "MEMORY.md").chmod(0o600)
    os.link(folder / "MEMORY.md", other := tmp_path / "elsewhere.md")
    clean(agent, folder)
    assert other.samefile(folder / "MEMORY.md") and "archived" in other.read_text()
    assert (folder / "MEMORY-archive.md").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "step", ["memtend.tending.stores.files.FileSource._write", "memtend.tending.write_back.Backlog._as_retired"]
)
def test_a_rerun_after_a_kill_finishes_and_tells_how_to_undo(agent, tmp_path, monkeypatch, step):
    def killed(*_):
        raise KeyboardInterrupt

    before = tree(folder := memory(tmp_path, RULES + LOG + END))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(step, killed)
        clean(agent, folder)
    report = clean(agent, folder)
    assert tree(folder)["MEMORY-archive.md"].count(b"loading spinner") == 1
    undo(agent, report)
    assert tree(folder) == before
