"""A credential in a source is reported without its value, and masked only on approval."""

import json
import random

import pytest
from foreign import entity, sqlite_file, tree, write_files
from helpers import sql

from memtend.tending import MarkdownFolder
from memtend.tending.page import page
from memtend.tending.stores import markdown
from memtend.tending.stores.line_edits import LineEdit

VALUES = [f"Zq{n}r7Tk2mWx9vB4n" for n in range(8)]
KEY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
PAGE = """---
name: billing
api_key: {}
---
# Billing

- The billing database password is {}
- Ana keeps bees.
- Ana keeps bees.

```sh
export DB_PASSWORD={}
export DB_PASSWORD={}
```

| Name | URL |
|---|---|
| app | postgres://bo:{}@db.internal/app |

<!-- password: {} -->

Pasted {} by mistake."""
PEM = f"```\n-----BEGIN PRIVATE KEY-----\n{KEY}\n{KEY[::-1]}\n-----END PRIVATE KEY-----\n```\n"


def page_with(values):
    return PAGE.format(*values[:6], values[1])


def shows_a_value(report):
    shown = json.dumps(report.to_dict()) + page(report) + repr(report)
    return any(value in shown for value in (*VALUES, KEY, KEY[::-1]))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_secrets_anywhere_in_a_file_are_reported_masked_on_approval_and_undone(agent, tmp_path, ending):
    files = {"MEMORY.md": page_with(VALUES).replace("\n", ending), "keys.md": PEM.replace("\n", ending)}
    before = tree(folder := write_files(tmp_path / "theirs", files))
    report = agent.audit(folder)
    places = [finding.note.place for finding in report.of("secret", "review")]
    assert places[:7] == [f"MEMORY.md:{n}" for n in (3, 7, 12, 13, 18, 20, 22)]
    assert places[7].startswith("keys.md:") and report.counts["secret"] == 8 and not shows_a_value(report)
    first = agent.tend(folder, apply=True)
    assert all(value.encode() in tree(folder)["MEMORY.md"] for value in VALUES[:6])
    assert "-export DB_PASSWORD=********" in first.review_diff and "+export DB_PASSWORD=[secret]" in first.review_diff
    second = agent.tend(folder, apply=True, approved_by="Ana")
    masked = page_with(["[secret]"] * 6).replace("- Ana keeps bees.\n", "", 1).replace("\n", ending)
    assert tree(folder)["MEMORY.md"] == masked.encode() and KEY.encode() not in tree(folder)["keys.md"]
    assert not (shows_a_value(first) or shows_a_value(second) or agent.audit(folder).findings)
    for id in dict.fromkeys([*second.undo, *first.undo]):
        assert not agent.undo(id).skipped
    assert tree(folder) == before
    assert {finding.action for finding in agent.tend(folder).of("secret")} == {"read"}


@pytest.mark.parametrize("seed", range(5))
def test_masks_come_off_in_any_order_among_later_edits(tmp_path, seed):
    source = MarkdownFolder(write_files(tmp_path, {"a.md": PAGE.format(*VALUES[:6], "it")}))
    source.records()
    ids = [record.id for record in source.fixes()]
    made = []
    for id in random.Random(seed).sample(ids, len(ids)):
        made.append(source.get(id))
        source.retire(made[-1])

    def edited(text):
        return text.replace("# Billing", "# Bills\n\nNew.").replace("```sh\n", "```sh\nset -e\n")

    (tmp_path / "a.md").write_text(edited((tmp_path / "a.md").read_text()))
    for record in random.Random(seed + 9).sample(made, len(made)):
        source.restore(record)
    assert (tmp_path / "a.md").read_text() == edited(PAGE.format(*VALUES[:6], "it"))


def test_a_repeated_secret_is_gone_from_every_copy_after_approval(agent, tmp_path):
    line = f"- The billing database password is {VALUES[0]}\n"
    before = tree(folder := write_files(tmp_path / "theirs", {"MEMORY.md": line * 2, "SOUL.md": line}))
    report = agent.tend(folder, apply=True, approved_by="Ana")
    assert not report.of(None, "skipped") and VALUES[0] not in str(tree(folder))
    agent.undo(report.run_id)
    assert tree(folder) == before


def test_a_secret_in_a_row_or_an_observation_is_masked_and_put_back(agent, tmp_path):
    text = f"The billing database password is {VALUES[0]}"
    path = sqlite_file(tmp_path / "app.db", f"CREATE TABLE t (id, text); INSERT INTO t VALUES (1, '{text}');")
    graph = write_files(tmp_path, {"memory.json": entity("Billing", text)}) / "memory.json"
    for source, state in ((path, lambda: str(sql(path, "SELECT text FROM t"))), (graph, graph.read_text)):
        before = state()
        assert [(f.kind, f.action) for f in agent.tend(source, apply=True).findings] == [("secret", "review")]
        report = agent.tend(source, apply=True, approved_by="Ana")
        assert state() == before.replace(VALUES[0], "[secret]") and not shows_a_value(report)
        agent.undo(*report.undo)
        assert state() == before


def test_a_secret_in_a_file_that_is_only_imported_is_reported(agent, tmp_path):
    line = json.dumps({"text": f"The billing database password is {VALUES[0]}"})
    report = agent.audit(write_files(tmp_path, {"notes.jsonl": line}) / "notes.jsonl")
    assert [(f.kind, f.action) for f in report.findings] == [("secret", "read")] and not shows_a_value(report)


def test_any_finder_can_remove_a_run_of_lines(agent, tmp_path, monkeypatch):
    def output(pages):
        if "$ ls" in pages["a.md"].lines:
            yield LineEdit("a.md", range(1, 4), (), "junk", "command output", certain=True)

    monkeypatch.setattr(markdown, "FINDERS", (output,))
    before = tree(folder := write_files(tmp_path / "theirs", {"a.md": "# Log\n```\n$ ls\n```\n- Bo rows boats.\n"}))
    report = agent.tend(folder, apply=True)
    assert [(f.kind, f.action, f.note.place) for f in report.findings] == [("junk", "written", "a.md:2-4")]
    assert tree(folder) == {"a.md": b"# Log\n- Bo rows boats.\n"}
    agent.undo(report.run_id)
    assert tree(folder) == before
