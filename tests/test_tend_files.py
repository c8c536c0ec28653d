"""Markdown folders and the MCP memory file, as sources."""

import json
import subprocess
from datetime import UTC, datetime

import pytest
from foreign import entity, relation, tree, write_files
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend import InputError
from memtend.tending import MarkdownFolder, McpMemoryFile, RecordConflict, SourceError, check_source

PAGE = """---
name: habits
description: how we work: briefly
unknown: [1, 2]
---
<!-- keep me -->
# Notes

Deploys happen on Fridays
after the review.

- Use tabs.
- Use tabs.
  <!-- why not -->
* Tag releases.

Never do these:

1. Push to main.
2. Skip tests.
   - Even small ones.

```
- not a note
```

| a | b |
|---|---|
| 1 | 2 |

The last line has no ending."""
GRAPH = "\n".join(
    [
        entity("Ana", "Likes tea", "Likes tea", 'Says "hi" in Łódź', colour="red"),
        '{ "observations": [ "Rows",  "Sings" , "Reads" ], "name": "Bo", "type": "entity" }',
        '{"type":"future","kept":true}',
        relation("Ana", "works_at", "Acme"),
        relation("Bo", "worksAt", "Acme"),
    ]
)
SAVED_AS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text + "\n\n",
}


def page(folder, text=PAGE, name="MEMORY.md"):
    return MarkdownFolder(write_files(folder, {name: text}))


def graph(folder, text=GRAPH):
    return McpMemoryFile(write_files(folder, {"memory.json": text}) / "memory.json")


def by_text(source):
    return {record.text: record for record in source.records()}


def notices(source):
    source.records()
    return {notice.kind: notice for notice in source.notices()}


def test_a_note_is_a_bullet_or_a_paragraph(tmp_path):
    assert [(r.place, r.text) for r in page(tmp_path).records()] == [
        ("MEMORY.md:9", "Deploys happen on Fridays after the review."),
        ("MEMORY.md:12", "Use tabs."),
        ("MEMORY.md:13", "Use tabs. <!-- why not -->"),
        ("MEMORY.md:15", "Tag releases."),
        ("MEMORY.md:17", "Never do these:"),
        ("MEMORY.md:19", "Push to main."),
        ("MEMORY.md:20", "Skip tests."),
        ("MEMORY.md:21", "Even small ones."),
        ("MEMORY.md:31", "The last line has no ending."),
    ]


def test_observations_and_relations_are_notes(tmp_path):
    records = graph(tmp_path).records()
    assert [r.text for r in records][2:] == [
        'Says "hi" in Łódź',
        *("Rows", "Sings", "Reads", "Ana works at Acme", "Bo works at Acme"),
    ]
    assert records[0].category == records[2].category != records[3].category


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize(("make", "text"), [(page, PAGE), (graph, GRAPH)], ids=["markdown", "mcp"])
def test_a_file_as_people_save_it_reads_the_same_and_keeps_the_contract(tmp_path, make, text, saved):
    source = make(tmp_path / "saved", saved(text))
    before = tree(tmp_path / "saved")
    assert list(by_text(source)) == list(by_text(make(tmp_path / "clean", text)))
    check_source(source)
    assert tree(tmp_path / "saved") == before


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from([(page, PAGE), (graph, GRAPH)]), st.sampled_from(list(SAVED_AS.values())), st.data())
def test_any_order_of_retiring_and_restoring_gives_the_bytes_back(tmp_path_factory, kind, saved, data):
    folder = tmp_path_factory.mktemp("files")
    source = kind[0](folder, saved(kind[1]))
    before = tree(folder)
    ids = data.draw(st.permutations([r.id for r in source.records() if not r.pinned]))
    retired = []
    for id in ids:
        retired.append(source.get(id))
        source.retire(retired[-1])
    for record in data.draw(st.permutations(retired)):
        source.restore(record)
    assert tree(folder) == before


def test_only_the_retired_bytes_go(tmp_path):
    source = graph(tmp_path)
    for text in ("Sings", "Likes tea", "Bo works at Acme"):
        source.retire(by_text(source)[text])
    expected = GRAPH.replace('"Sings" , ', "").replace('"Likes tea",', "", 1).rpartition("\n")[0] + "\n"
    assert (tmp_path / "memory.json").read_text() == expected


def test_a_restored_line_returns_to_its_place_among_later_edits(tmp_path):
    source = page(tmp_path, "# A\n- one\n- two\n# B\n- three")
    gone = [by_text(source)[text] for text in ("two", "three")]
    for record in gone:
        source.retire(record)
    (tmp_path / "MEMORY.md").write_text("intro\n\n# A\n- one, edited\n# B\n- four\n")
    for record in gone:
        source.restore(record)
    assert (tmp_path / "MEMORY.md").read_text() == "intro\n\n# A\n- one, edited\n- two\n# B\n- three\n- four\n"


def test_an_observation_returns_after_the_server_rewrote_the_file(tmp_path):
    source = graph(tmp_path, entity("Ana", "Rows") + "\n" + entity("Bo", "Sings"))
    rows, sings = source.records()
    source.retire(rows)
    source.retire(sings)
    (tmp_path / "memory.json").write_text(entity("Cy") + "\n" + entity("Ana", "Reads"))
    source.restore(rows)
    assert (tmp_path / "memory.json").read_text() == entity("Cy") + "\n" + entity("Ana", "Rows", "Reads")
    with pytest.raises(RecordConflict, match="entity"):
        source.restore(sings)


def test_a_write_by_another_process_in_the_middle_of_ours_is_kept(tmp_path):
    source = graph(tmp_path, entity("Alder", "Tall", "Tall"))
    theirs = entity("Alder", "Tall", "Tall") + "\n" + entity("Birch")
    with pytest.raises(SourceError, match="changed while"), source.editing():
        source.retire(source.records()[0])
        (tmp_path / "memory.json").write_text(theirs)
    assert tree(tmp_path) == {"memory.json": theirs.encode()}


def test_a_failed_write_leaves_the_file_whole_and_a_good_one_keeps_its_mode(tmp_path, monkeypatch):
    source = page(tmp_path)
    (tmp_path / "MEMORY.md").chmod(0o640)
    with monkeypatch.context() as patch, pytest.raises(SourceError, match="No space"):
        patch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        source.retire(source.records()[0])
    assert tree(tmp_path) == {"MEMORY.md": PAGE.encode()}
    source.retire(source.records()[0])
    assert (tmp_path / "MEMORY.md").stat().st_mode & 0o777 == 0o640


def test_objects_that_share_a_line_are_read_with_a_warning(tmp_path):
    text = entity("Alder", "Tall") + entity("Birch", "White")
    source = graph(tmp_path, text)
    assert list(by_text(source)) == ["Tall", "White"]
    assert notices(source)["corrupt_line"].lines == ("memory.json:1",)
    assert (tmp_path / "memory.json").read_text() == text


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('{"type":"entity","name":"Bo","observations":["cut', "line 2: is not valid JSON"),
        ('{"type":"entity","name":"Bo","observations":"tea"}', "line 2: an entity needs"),
        (f"[{entity('Bo')}]", "line 2: the server keeps one object to a line"),
        ('{"type":"relation","from":"Bo"}', "line 2: a relation needs"),
    ],
)
def test_a_broken_graph_names_its_line(tmp_path, second, cause):
    with pytest.raises(InputError, match=cause):
        graph(tmp_path, entity("Ana") + "\n" + second).records()


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_has_to_be_named_and_is_kept(tmp_path, encoding):
    write_files(tmp_path, {"a.md": "- Café\n- Thé\n".encode(encoding)})
    with pytest.raises(InputError, match=r"a\.md .*is not utf-8 text.*--encoding"):
        MarkdownFolder(tmp_path).records()
    source = MarkdownFolder(tmp_path, encoding=encoding)
    source.retire(by_text(source)["Thé"])
    assert tree(tmp_path) == {"a.md": "- Café\n".encode(encoding)}


def test_links_are_not_followed(tmp_path):
    write_files(tmp_path, {"outside/secret.md": "- A secret.\n"})
    source = page(tmp_path / "memory", "- [Secret](../outside/secret.md)\n")
    (tmp_path / "memory/file.md").symlink_to(tmp_path / "outside/secret.md")
    (tmp_path / "memory/folder").symlink_to(tmp_path / "outside")
    (tmp_path / "memory/twin.md").hardlink_to(tmp_path / "memory/MEMORY.md")
    assert [record.place for record in source.records()] == ["MEMORY.md:1"]
    assert notices(source)["link_not_followed"].lines == ("file.md", "folder")


@pytest.mark.parametrize(
    ("name", "text", "day"),
    [
        ("MEMORY.md", "- Teo lives in Ghent.", None),
        ("memory/2026-01-05.md", "- Teo lives in Ghent.", 5),
        ("2026-01-05.md", "## 2026-01-06\n- Teo lives in Ghent.", 6),
        ("MEMORY.md", "## 2026-01-06\n- 2026-01-07: Teo lives in Ghent.", 7),
        ("MEMORY.md", "- [2026-01-08] Teo lives in Ghent.", 8),
        ("MEMORY.md", "- **2026-01-08**: Teo lives in Ghent.", 8),
        ("MEMORY.md", "- Teo lives in Ghent. (added 2026-01-09)", 9),
        ("teo.md", "---\ndate: 2026-01-10\n---\nTeo lives in Ghent.", 10),
        ("teo.md", "---\nmodified: 2026-01-10\n---\nTeo lives in Ghent.", 10),
        ("MEMORY.md", "## Launch on 2026-01-11\n- Teo lives in Ghent.", None),
    ],
)
def test_a_date_is_written_in_the_file_and_never_its_modification_time(tmp_path, name, text, day):
    (record,) = page(tmp_path, text, name).records()
    assert (record.text, record.at) == ("Teo lives in Ghent.", day and datetime(2026, 1, day, tzinfo=UTC))


def test_an_index_past_its_load_limit_is_reported_with_one_that_fits(tmp_path):
    lines = [f"- [Topic {n}](t{n}.md) - about {n}\n" for n in range(1, 206)]
    topics = {f"t{n}.md": f"---\ndescription: about {n}\n---\nFact {n}.\n" for n in range(1, 206)}
    source = MarkdownFolder(write_files(tmp_path, topics | {"MEMORY.md": "".join(lines)}))
    (overflow,) = notices(source).values()
    assert overflow.lines == tuple(f"MEMORY.md:{n}: {lines[n - 1].strip()}" for n in range(201, 206))
    subprocess.run(["git", "apply"], input=overflow.diff, text=True, cwd=tmp_path, check=True)
    assert notices(source) == {}
    assert (tmp_path / "MEMORY.md").read_text().endswith("".join(lines[-5:]))


def test_an_index_can_be_too_large_in_characters_or_lead_nowhere(tmp_path):
    index = "- [Gone](gone.md)\n" + f"- {'é' * 999}\n" * 26
    found = notices(MarkdownFolder(write_files(tmp_path, {"MEMORY.md": index, "lost.md": "---\nname: x\n---\nHi"})))
    assert [line.partition(": ")[0] for line in found["index_overflow"].lines] == ["MEMORY.md:26", "MEMORY.md:27"]
    assert (found["broken_link"].lines, found["unlisted_file"].lines) == (("gone.md",), ("lost.md",))


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Rows. Reads.", "- 2026-01-05: Rows. Reads.\r\n"),
        ("Sings well. Reads.", "- 2026-01-05: Sings\r\n  well. Reads.\r\n"),
        ("Rows. Sings well.", "- 2026-01-05: Rows. Sings\r\n  well.\r\n"),
    ],
)
def test_a_sentence_is_cut_out_of_a_bullet_and_put_back(tmp_path, text, left):
    whole = "- 2026-01-05: Rows. Sings\r\n  well. Reads.\r\n"
    source = page(tmp_path, whole + "- Other")
    old = source.records()[0]
    source.replace(old, new := source.rewritten(old, text))
    assert tree(tmp_path) == {"MEMORY.md": (left + "- Other").encode()}
    assert source.get(new.id).text == text
    source.replace(source.get(new.id), old)
    assert tree(tmp_path) == {"MEMORY.md": (whole + "- Other").encode()}


def test_a_sentence_is_cut_out_of_an_observation_and_put_back(tmp_path):
    source = graph(tmp_path, whole := entity("Ana", "Rows. Sings.", "Reads"))
    old = source.records()[0]
    source.replace(old, new := source.rewritten(old, "Sings."))
    assert json.loads((tmp_path / "memory.json").read_text())["observations"] == ["Sings.", "Reads"]
    source.replace(source.get(new.id), old)
    assert (tmp_path / "memory.json").read_text() == whole
