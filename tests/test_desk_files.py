"""Changes to mirrors at the desk: where each would land, and a file's findings as diffs."""

import html
import re
import shutil

import pytest
from foreign import entity, sqlite_file, tree, write_files
from helpers import waiting
from pages import click, every_page, links, signed_in, words
from test_proposals_in_sources import MEMORY, NEWS, appeal, citing


@pytest.fixture
def client(agent):
    with signed_in(agent) as client:
        yield client


@pytest.fixture
def folder(agent, tmp_path, judge):
    """Three proposals for one file, and a repeat in another."""
    judge.default = (0.0, 0.0)
    twice = "# Office\n\n- The printer is on floor two.\n- The printer is on floor two.\n"
    folder = write_files(tmp_path / "theirs", {"MEMORY.md": MEMORY, "legal.md": NEWS, "office.md": twice})
    make = citing(agent, folder)
    rewrite = make("rewrite", "MEMORY.md:14", wording="- The linter is Ruff.")
    agent.propose([appeal(make), make("move", "MEMORY.md:8-10"), rewrite], "a-model", folder)
    return folder


def changed(response):
    """The number and text of each line that goes, and the text of each that comes. Other files are left out."""
    own = re.sub("<details>.*?</details>", "", response.text, flags=re.S)
    rows = re.findall(r'<div class="line (?:old|new)"><span>(\d*)</span>.*?class="text">(.*?)</(?:del|ins)>', own)
    return [
        (int(number) if number else "+", html.unescape(re.sub("</?mark>", "", text))) for number, text in rows if text
    ]


def test_a_card_says_which_file_and_line_as_the_file_stands_now(client, folder):
    def places():
        return sorted(re.findall(r"\S+\.md, lines? [\d–]+", words(client.get("/review"))))

    assert places() == ["MEMORY.md, line 14", "MEMORY.md, line 5", "MEMORY.md, lines 8–10", "office.md, line 4"]
    assert f"Markdown folder {folder}" in words(client.get("/review"))
    click(client, client.get("/review/files"), "Approve")
    assert places() == ["MEMORY.md, line 13", "MEMORY.md, lines 7–9", "office.md, line 4"]


def test_a_fix_reads_as_the_edit_that_it_makes(client, folder):
    page = words(client.get("/review"))
    assert "Before - The linter is, for what it is worth, Ruff. After - The linter is Ruff." in page
    assert "Moves to MEMORY-archive.md ## Spring" in page and "pinned" not in page
    assert 'legal.md: "' in page and "md:3" not in page  # an approval would move that line


def test_looking_shows_each_group_as_a_diff_and_writes_nothing(client, folder):
    before, page = tree(folder), client.get("/review/files")
    assert changed(page) == [
        (5, "- Keep the Kessler account while the appeal is open."),
        (8, "## Spring"),
        (9, "- Oona took over billing."),
        (10, "- The pantry page has a spinner."),
        ("+", "## Spring ([archived](MEMORY-archive.md))"),
        (14, "- The linter is, for what it is worth, Ruff."),
        ("+", "- The linter is Ruff."),
    ]
    assert "Creates MEMORY-archive.md" in words(page) and words(page).count("Proposed by a-model") == 3
    other = client.get(next(address for address in links(page) if address.endswith("file=office.md")))
    assert changed(other) == [(4, "- The printer is on floor two.")]
    every_page(client.app.state.desk.agent)
    assert tree(folder) == before


def test_a_group_is_approved_by_itself_and_undone_to_the_byte(client, agent, folder):
    before = tree(folder)
    toast = click(client, client.get("/review/files"), "Approve", 2)
    assert tree(folder) == before | {"MEMORY.md": MEMORY.replace(", for what it is worth,", "").encode()}
    assert len(waiting(agent)) == 3
    click(client, toast, "Undo")
    assert tree(folder) == before


def test_all_of_a_file_leaves_the_other_files(client, agent, folder):
    before = tree(folder)
    toast = click(client, client.get("/review/files"), "Approve all 3")
    assert "Approved 3 changes. Retired 3 in" in toast.text and tree(folder)["office.md"] == before["office.md"]
    assert not re.search("Kessler|Oona|worth", (folder / "MEMORY.md").read_text())
    assert changed(client.get("/review/files")) == [(4, "- The printer is on floor two.")]
    click(client, toast, "Undo")
    assert tree(folder) == before


@pytest.mark.parametrize("tend_between", [False, True])
def test_a_rejected_proposal_can_be_reopened_and_written(client, agent, folder, tend_between):
    toast = click(client, client.get("/review/files"), "Reject")
    if tend_between:
        agent.tend(folder)
    click(client, toast, "Undo")
    if tend_between:
        agent.tend(folder)
    assert "Approved 3 changes" in click(client, client.get("/review/files"), "Approve all 3").text
    assert "Kessler" not in (folder / "MEMORY.md").read_text()


def test_what_is_past_a_load_limit_moves_after_the_other_fixes(client, agent, tmp_path):
    lines = [f"- Shelf {number} holds crate {number * 7}." for number in range(199)]
    folder = write_files(tmp_path / "long", {"MEMORY.md": "\n".join(["# Store", *lines, *lines[:3], "- Last.", ""])})
    twin = shutil.copytree(folder, tmp_path / "twin")
    agent.tend(twin, apply=True, approved_by="ana")
    agent.tend(folder)
    assert "fix_index_overflow" in {change.operation for change in waiting(agent)}
    page = client.get("/review/files")
    click(client, page, re.search(r">(Approve all \d+)<", page.text)[1])
    assert tree(folder) == tree(twin)


def test_an_edited_line_or_a_lost_folder_is_explained(client, folder):
    write_files(folder, {"MEMORY.md": MEMORY.replace("Ruff", "Flake8")})
    for path in ("/review", "/review/files"):
        assert "lines were edited or removed since planning" in words(client.get(path))
    assert "Approve all 2" in words(client.get("/review/files"))
    shutil.rmtree(folder)
    for path in ("/review", "/review/files", "/cycles"):
        assert "source cannot be read" in words(client.get(path))


def test_a_credential_shows_in_no_diff(client, agent, tmp_path):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    twice = "- Never use <b>tabs</b>.\n" * 2
    agent.tend(write_files(tmp_path / "keys", {"notes.md": f"- The deploy token is {key}\n{twice}"}))
    assert changed(client.get("/review/files"))[:2] == [
        (1, "- The deploy token is ********"),
        ("+", "- The deploy token is [secret]"),
    ]
    assert "<b>tabs" not in client.get("/review/files").text
    assert [address for address, page in every_page(agent).items() if key in page] == []


def test_a_graph_shows_the_observation_that_goes(client, agent, tmp_path):
    said = ["Keeps bees", *(f"Owns hive {number}" for number in range(40)), "Keeps bees"]
    lines = [entity("Ben", "Plays the oboe"), entity("Mara", *said)]
    agent.tend(write_files(tmp_path / "graph", {"memory.jsonl": "\n".join(lines)}) / "memory.jsonl")
    assert "memory.jsonl, line 2" in words(client.get("/review"))
    assert "Keeps bees" in html.unescape("".join(re.findall("<mark>(.*?)</mark>", client.get("/review/files").text)))


def test_a_card_for_a_table_names_the_record(client, agent, tmp_path):
    rows = "insert into memories values (1, 'Ben keeps bees.'), (2, 'Ben keeps bees.')"
    agent.tend(sqlite_file(tmp_path / "theirs.db", "create table memories (id integer primary key, text text);" + rows))
    page = words(client.get("/review"))
    assert re.search(r"Record \d .*theirs\.db", page) and "By file" not in page


def test_offers_of_fixes_are_not_listed_as_notes(client, agent, folder):
    for query in ("status=all", "q=linter", "q=linter&status=all", "as_of=2030-01-01"):
        page = client.get(f"/memory?{query}")
        assert words(page).count("The linter") == 1 and "id=fix-" not in page.text
    offer = next(change.targets[0] for change in waiting(agent) if change.proposed_by)
    page = words(client.get("/memory/note", params={"memory": "default", "id": offer}))
    assert "Fix Memory default" in page and "Erase" not in page
    agent.remember("Oil the hinge.", "own", id="fix-1", category="fix-list")
    assert "Oil the hinge" in words(client.get("/memory?memory=own"))
