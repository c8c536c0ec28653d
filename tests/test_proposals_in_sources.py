"""Proposals about Markdown, graphs and tables: previewed as a diff, kept between runs, and undone to the byte."""

import json
import re
from pathlib import Path

import pytest
from foreign import entity, relation, sqlite_file, tree, write_files
from helpers import file_bytes, sql

from memtend.jobs.proposals.wording import fault
from memtend.records.proposal import Proposal, read_proposals
from memtend.testing import ScriptedModel

MEMORY = """# Larder

## Rules
- Deploy from `main`.
- Keep the Kessler account while the appeal is open.
- Seed the database with scripts/seed.sh before a demo.

## Spring
- Oona took over billing.
- The pantry page has a spinner.

## Habits
- Never deploy on Fridays.
- The linter is, for what it is worth, Ruff.

```sh
larder build
larder ship
```
"""
NEWS = "# Legal\n\n- The Kessler appeal was rejected.\n"


@pytest.fixture
def folder(tmp_path, judge):
    judge.default = (0.0, 0.0)
    return write_files(tmp_path / "theirs", {"MEMORY.md": MEMORY, "legal.md": NEWS})


def citing(agent, source, **options):
    """Makes citations from the work, as a model would."""
    excerpts = {one.id.rpartition("@")[0]: one for one in agent.work(source, **options).excerpts}

    def cite(place):
        file, _, lines = place.partition(":")
        first = next(line for line in excerpts[file].lines if line.startswith(lines.partition("-")[0] + "| "))
        return {"id": f"{excerpts[file].id}:{lines}", "quote": first.partition("| ")[2]}

    def proposal(action, *targets, because=(), **more):
        evidence = [cite(one) if isinstance(one, str) else one for one in because]
        return {"action": action, "targets": [*map(cite, targets)], "evidence": evidence, "reason": "So it is."} | more

    return proposal


def appeal(make):
    return make("retire", "MEMORY.md:5", because=["legal.md:3"], kind="outdated")


def proposed(report):
    return sorted((f.kind, f.place, f.action) for f in report.findings if f.proposed_by)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_every_action_is_previewed_written_after_approval_and_undone(agent, folder, ending):
    write_files(folder, {"MEMORY.md": MEMORY.replace("\n", ending)})
    before, make = tree(folder), citing(agent, folder)
    proposals = [
        appeal(make),
        make("move", "MEMORY.md:8-10"),
        make("merge", "MEMORY.md:4", "MEMORY.md:13", wording="- Deploy from `main`, but never deploy on Fridays."),
        make("rewrite", "MEMORY.md:14", wording="- The linter is Ruff."),
        make("flag", "MEMORY.md:18", kind="passing_state"),
    ]
    assert len(agent.propose(proposals, "m", folder, dry_run=True).of("would_wait")) == 4
    assert proposed(agent.tend(folder)) == []
    receipt = agent.propose(proposals, "m", folder, apply=True)
    assert [verdict.fate for verdict in receipt.verdicts] == ["waiting"] * 4 + ["noted"] and tree(folder) == before
    assert len(proposed(agent.tend(folder))) == 6
    report = agent.tend(folder, apply=True, approved_by="ana")
    assert report.diff == receipt.diff and not report.of(None, "skipped")
    left = tree(folder)["MEMORY.md"].decode().replace(ending, "\n")
    assert "## Rules\n- Deploy from `main`, but never deploy on Fridays.\n- Seed" in left
    assert "## Spring ([archived](MEMORY-archive.md))\n\n## Habits\n- The linter is Ruff.\n\n```sh" in left
    for id in report.undo:
        assert not agent.undo(id).skipped
    assert tree(folder) == before
    assert proposed(agent.tend(folder)) == [("passing_state", "MEMORY.md:18", "read")]


def test_a_move_may_cite_lines_that_move_before_it(agent, folder):
    make = citing(agent, folder)
    agent.propose(
        [make("move", "MEMORY.md:8-10"), make("move", "MEMORY.md:12-19", because=["MEMORY.md:9"])], "m", folder
    )
    assert [action for *_, action in proposed(agent.tend(folder, apply=True, approved_by="ana"))] == ["written"] * 2


def test_a_proposal_follows_its_lines_and_lapses_with_its_evidence(agent, folder):
    make = citing(agent, folder)
    agent.propose([appeal(make)], "m", folder)
    write_files(folder, {"MEMORY.md": MEMORY.replace("## Rules\n", "## Rules\n- Sign each tag.\n")})
    assert "has changed since" in agent.propose([appeal(make)], "m", folder).verdicts[0].detail
    assert proposed(report := agent.tend(folder)) == [("outdated", "MEMORY.md:6", "review")]
    write_files(folder, {"legal.md": NEWS.replace("rejected", "adjourned")})
    before = tree(folder)
    assert agent.approve(report.of("outdated")[0].plan_id, "ana").skipped and tree(folder) == before
    assert proposed(agent.tend(folder)) == []


def test_what_a_person_rejects_stays_rejected(agent, folder):
    proposal = appeal(citing(agent, folder))
    agent.reject(agent.propose([proposal], "m", folder).verdicts[0].plan_id, "ana")
    assert agent.propose([proposal], "m", folder).verdicts[0].detail == "a person has turned this down"
    assert proposed(agent.tend(folder)) == []


def test_the_copy_of_a_merge_goes_only_once_the_wording_is_there(agent, folder):
    wording = "- Deploy from `main`, but never deploy on Fridays."
    merge, before = citing(agent, folder)("merge", "MEMORY.md:4", "MEMORY.md:13", wording=wording), tree(folder)
    (verdict,) = agent.propose([merge], "m", folder).verdicts
    assert agent.approve(verdict.change_ids[1], "ana").skipped and tree(folder) == before


def test_the_wording_of_a_merge_is_undone_only_with_its_copies(agent, folder):
    wording = "- Deploy from `main`, but never deploy on Fridays."
    merge, before = citing(agent, folder)("merge", "MEMORY.md:4", "MEMORY.md:13", wording=wording), tree(folder)
    (verdict,) = agent.propose([merge], "m", folder).verdicts
    agent.approve(verdict.plan_id, "ana")
    assert agent.undo(verdict.change_ids[0]).skipped and wording.encode() in tree(folder)["MEMORY.md"]
    assert not agent.undo(verdict.plan_id).skipped and tree(folder) == before


def test_erasing_a_line_erases_the_proposals_that_cite_it(agent, folder, db):
    wording = "- Deploy from `main`; on Fridays never deploy at all."
    agent.propose([citing(agent, folder)("merge", "MEMORY.md:4", "MEMORY.md:13", wording=wording)], "m", folder)
    assert b"never deploy at all" in file_bytes(db)
    agent.erase(note_id=next(note.id for note in agent.notes() if note.text == "Never deploy on Fridays."))
    assert proposed(agent.tend(folder)) == [] and b"never deploy at all" not in file_bytes(db)


def test_a_sure_duplicate_needs_no_person_but_needs_apply(agent, folder):
    write_files(folder, {"legal.md": NEWS + "- The court sits in Bonn.\n- The court sits in Bonn.\n"})
    copy = citing(agent, folder)("retire", "legal.md:5", because=["legal.md:4"], kind="duplicate")
    before = tree(folder)
    assert agent.propose([copy], "m", folder).of("would_apply") and tree(folder) == before
    assert agent.propose([copy], "m", folder, apply=True).of("applied")
    assert tree(folder)["legal.md"].count(b"Bonn") == 1


def test_refusals_name_their_cause(agent, folder, tmp_path):
    write_files(folder, {"keys.md": "- The staging password is hunter2-Zq81x.\n"})
    repo = write_files(tmp_path / "repo", {"scripts/seed.sh": "echo seeded in Bonn", ".env": "NAME=a secret name"})
    make = citing(agent, folder, repo=repo)

    def dead(**evidence):
        return make("retire", "MEMORY.md:6", because=[evidence], kind="dead_reference")

    beyond = make("move", "MEMORY.md:8")
    beyond["targets"][0]["id"] += "-99"
    bad = {
        "part of the section at lines 8-11": make("move", "MEMORY.md:8-9"),
        "part of the code block": make("retire", "MEMORY.md:17", kind="passing_state"),
        "names nothing": beyond,
        "holds a credential": make("move", "keys.md:1"),
        "loses": make("rewrite", "MEMORY.md:6", wording="- Seed the database before a demo."),
        "is in the repository": dead(id="missing:scripts/seed.sh"),
        "does not name": dead(id="missing:scripts/other.sh"),
        "the quote is not in": dead(id="repo:scripts/seed.sh", quote="echo seeded in Paris"),
        "outside the repository": dead(id="repo:../theirs/legal.md"),
        "ignored": dead(id="repo:.env", quote="a secret name"),
    }
    good = dead(id="repo:scripts/seed.sh", quote="echo seeded in Bonn")
    receipt = agent.propose([*bad.values(), good], "m", folder, repo=repo)
    for cause, verdict in zip(bad, receipt.verdicts, strict=False):
        assert verdict.fate == "refused" and cause in verdict.detail
    assert receipt.verdicts[-1].fate == "waiting" and "hunter2" not in json.dumps(receipt.to_dict())


def test_a_keep_or_a_larger_proposal_takes_the_place_of_a_finding(agent, folder):
    write_files(folder, {"legal.md": f"{NEWS}\n## Links\n- See [[court-dates]].\n\n## Sources\n- See [[case-law]].\n"})
    assert [(q.id.rpartition(":")[2], q.kind) for q in agent.work(folder).questions] == [
        ("6", "dead_reference"),
        ("9", "dead_reference"),
    ]
    make = citing(agent, folder)
    agent.propose([make("keep", "legal.md:6"), make("retire", "legal.md:8-9", kind="passing_state")], "m", folder)
    report = agent.tend(folder)
    assert [(finding.place, finding.proposed_by) for finding in report.findings] == [("legal.md:8-9", "m")]
    assert [one.lines for one in report.notices if one.kind == "kept"] == [("legal.md:6: proposed by m: So it is",)]


def test_a_graphs_observations_and_entities(agent, tmp_path, judge):
    judge.default = (0.0, 0.0)
    lines = [
        entity("Robert Vane", "Waits for his visa", "His visa came in May"),
        entity("Bob", "Plays the oboe", createdAt="2026-01-02"),
    ]
    file = (
        write_files(tmp_path / "theirs", {"g.jsonl": "\n".join([*lines, relation("Bob", "knows", "Ines")])}) / "g.jsonl"
    )
    before, make = file.read_bytes(), citing(agent, file)
    done = make("retire", "g.jsonl:1.1", because=["g.jsonl:1.2"], kind="finished_task")
    assert len(agent.propose([done, make("merge", "g.jsonl:1", "g.jsonl:2")], "m", file).of("waiting")) == 2
    report = agent.tend(file, apply=True, approved_by="ana")
    person, link = map(json.loads, file.read_text().splitlines())
    assert person["observations"][:2] == ["His visa came in May", "Plays the oboe"] and link["from"] == "Robert Vane"
    for id in report.undo:
        agent.undo(id)
    assert file.read_bytes() == before


def test_a_table_takes_proposals_that_outlast_a_preview(agent, tmp_path, judge):
    judge.default = (0.0, 0.0)
    rows = "(1, 'Keep the Kessler account while the appeal is open.'), (2, 'The Kessler appeal was rejected.')"
    path = sqlite_file(
        tmp_path / "t.db", f"CREATE TABLE m (id INTEGER PRIMARY KEY, text TEXT); INSERT INTO m VALUES {rows}"
    )
    old, new = ({"id": one.id, "quote": one.lines[0][2:]} for one in agent.work(path).excerpts)
    proposal = {"action": "retire", "kind": "outdated", "targets": [old], "evidence": [new], "reason": "It is over."}
    (verdict,) = agent.propose([proposal], "m", path).verdicts
    assert [finding.proposed_by for finding in agent.tend(path).findings] == ["m"]
    agent.approve(verdict.plan_id, "ana")
    assert sql(path, "SELECT id FROM m") == [(2,)]
    agent.undo(verdict.plan_id)
    assert sql(path, "SELECT id FROM m") == [(1,), (2,)]


def test_audit_asks_only_a_model_that_it_is_given_and_tend_the_agents_own(make_agent, folder):
    def answer(request):
        ids = {id.partition("@")[0]: id for id in re.findall(r"^= (\S+)", request.prompt, re.M)}
        old = {"id": f"{ids['MEMORY.md']}:5", "quote": "while the appeal is open"}
        new = {"id": f"{ids['legal.md']}:3", "quote": "appeal was rejected"}
        good = {"action": "retire", "kind": "outdated", "targets": [old], "evidence": [new], "reason": "It is over."}
        return {"proposals": [good, good | {"evidence": [new | {"quote": "appeal was withdrawn"}]}]}

    agent = make_agent(background_model=(model := ScriptedModel(answer)))
    assert proposed(agent.audit(folder)) == [] and agent.work(folder) and model.requests == []
    for report in (agent.audit(folder, background_model=model), agent.tend(folder), agent.tend(folder)):
        assert proposed(report) == [("outdated", "MEMORY.md:5", "review")]
    assert len(model.requests) == 2 and "1 did not" in report.notices[0].message
    failed = agent.audit(folder, background_model=ScriptedModel("no JSON"))
    assert failed.errors and failed.remaining


def test_the_skills_example_has_the_right_shape():
    skill = (Path(__file__).parent.parent / "plugins/claude-code/skills/tend-memory/SKILL.md").read_text("utf-8")
    proposals = read_proposals(json.loads(re.search(r"<<'EOF'\n(.*?)\nEOF", skill, re.S)[1]))
    assert proposals and all(isinstance(one, Proposal) for one in proposals)
    merge = next(one for one in proposals if one.action == "merge")
    assert fault([f"- {target.quote}" for target in merge.targets], merge.wording) is None
