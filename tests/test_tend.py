"""Tending in place: the mirror, plans, write-back, undo and erasure, on every kind of source."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from databases import ON_POSTGRES
from fakes import FakeTrainedJudge
from foreign import add, entity, listing, open_mem0, sqlite_file, tree, write_files
from helpers import file_bytes, sql
from langgraph.store.memory import InMemoryStore

from memtend import Change, Job, keep, retire, update
from memtend.tending import LangGraphStore, SourceError

BEES, GHENT, TURKU, JUNK = "Ana keeps bees.", "Teo lives in Ghent.", "Teo now lives in Turku.", "(rank 0.91, hits 0)"
PARAGRAPH, REST = "Teo lives in Ghent. Bo plays the oboe.", "Bo plays the oboe."
MESSY = [BEES, GHENT, BEES, TURKU, JUNK]


@dataclass
class Store:
    source: object
    state: object
    """All that has to come back."""
    texts: object
    edit: object
    """Rewrites the last record with a given text."""


def day(number):
    return f"2026-01-{number + 1:02}"


@contextmanager
def markdown(folder, texts):
    file = (
        write_files(folder, {"MEMORY.md": "".join(f"- [{day(n)}] {t}\r\n" for n, t in enumerate(texts))}) / "MEMORY.md"
    )
    yield Store(
        folder,
        lambda: tree(folder),
        lambda: [line.partition("] ")[2] for line in file.read_text().splitlines()],
        lambda old, new: file.write_bytes(new.encode().join(file.read_bytes().rsplit(old.encode(), 1))),
    )


@contextmanager
def mcp(folder, texts):
    file = write_files(folder, {"memory.json": entity("Friends", *texts)}) / "memory.json"
    yield Store(
        file,
        lambda: tree(folder),
        lambda: json.loads(file.read_text())["observations"],
        lambda old, new: file.write_text(new.join(file.read_text().rsplit(old, 1))),
    )


@contextmanager
def table(folder, texts):
    folder.mkdir()
    path = sqlite_file(folder / "app.db", "CREATE TABLE notes (id INTEGER PRIMARY KEY, text, created_at);")
    for number, text in enumerate(texts):
        sql(path, "INSERT INTO notes VALUES (?, ?, ?)", number, text, day(number))
    last = "UPDATE notes SET text = ? WHERE id = (SELECT max(id) FROM notes WHERE text = ?)"
    yield Store(
        f"sqlite:///{path}",
        lambda: sql(path, "SELECT * FROM notes"),
        lambda: [text for (text,) in sql(path, "SELECT text FROM notes")],
        lambda old, new: sql(path, last, new, old),
    )


@contextmanager
def langgraph(folder, texts):
    store = InMemoryStore()
    for number, text in enumerate(texts):
        store.put(("ana",), str(number), {"content": text, "n": number})

    def state():
        return {item.key: item.value for item in store.search((), limit=100)}

    def edit(old, new):
        store.put(("ana",), max(key for key, value in state().items() if value["content"] == old), {"content": new})

    yield Store(store, state, lambda: [value["content"] for value in state().values()], edit)


@contextmanager
def mem0(folder, texts):
    folder.mkdir()
    with open_mem0(folder, ":memory:") as memory:
        ids = [add(memory, text, at=day(number)) for number, text in enumerate(texts)]
        yield Store(
            memory,
            lambda: listing(memory),
            lambda: list(listing(memory).values()),
            lambda old, new: memory.update([id for id in ids if listing(memory).get(id) == old][-1], text=new),
        )


@pytest.fixture(params=[markdown, mcp, table, langgraph, mem0])
def holding(request, tmp_path):
    return lambda texts: request.param(tmp_path / "theirs", texts)


def approve_all(agent):
    plans = sorted(agent.pending(), key=lambda plan: plan.changes[0].waits)
    return {plan.plan_id: agent.approve(plan.plan_id, "ana") for plan in plans}


def proposing(make):
    return Job("mine", lambda view, settings, now: [make(note, now) for note in view.notes() if not note.pinned])


def test_only_apply_and_approval_write_and_undo_restores_everything(agent, holding):
    with holding(MESSY) as store:
        before = store.state()
        planned = agent.tend(store.source)
        assert (planned.counts["duplicate"], planned.counts["junk"], store.state()) == (1, 1, before)
        applied = agent.tend(store.source, apply=True)
        assert len(applied.of(None, "written")) == len(planned.of(None, "certain"))
        assert store.texts().count(BEES) == 1 and JUNK in store.texts()
        approved = approve_all(agent)
        assert sorted(store.texts()) == [BEES, TURKU]
        for id in (*applied.undo, *approved):
            assert agent.undo(id, "ana").skipped == []
        assert store.state() == before
        assert agent.tend(store.source, apply=True).findings == []
        assert store.state() == before


@ON_POSTGRES
def test_the_mirror_can_live_in_postgresql(make_agent, db, tmp_path):
    with markdown(tmp_path / "theirs", MESSY) as store:
        before, agent = store.state(), make_agent()
        agent.tend(store.source)
        run_id = agent.tend(store.source, apply=True, approved_by="ana").run_id
        assert store.texts() == [BEES, TURKU]
        assert (make_agent().undo(run_id).skipped, store.state()) == ([], before)
        agent.erase(memory_id="default")
        assert b"ghent" not in file_bytes(db)


def test_a_previewed_plan_can_be_approved_as_it_stands(agent, holding):
    with holding([*MESSY, GHENT]) as store:
        agent.tend(store.source)
        assert [outcome.skipped for outcome in approve_all(agent).values() if outcome.skipped] == []
        assert store.texts().count(BEES) == 1 and JUNK not in store.texts()


def test_a_named_person_can_approve_everything_with_apply(agent, holding):
    with holding([GHENT, *MESSY]) as store:
        before = store.state()
        report = agent.tend(store.source, apply=True, approved_by="ana")
        assert (sorted(store.texts()), report.pending, report.undo) == ([BEES, TURKU], [], [report.run_id])
        assert agent.undo(report.run_id).skipped == []
        assert store.state() == before


def test_a_rejected_change_is_left_out_of_apply(agent, holding):
    with holding([BEES, BEES]) as store:
        agent.reject(agent.tend(store.source).findings[0].change_id)
        agent.tend(store.source, apply=True)
        assert store.texts() == [BEES, BEES]


@pytest.mark.parametrize("edited", [GHENT, TURKU], ids=["loser", "winner"])
def test_a_record_edited_between_plan_and_apply_survives(agent, holding, edited):
    with holding([GHENT, TURKU]) as store:
        (plan,) = agent.tend(store.source).pending
        store.edit(edited, "Teo rows.")
        after_edit = store.state()
        outcome = agent.approve(plan.plan_id)
        assert outcome.done == [] and "edited or removed in the source" in outcome.skipped[0].detail
        assert agent.tend(store.source, apply=True).findings == []
        assert store.state() == after_edit
        assert sorted(note.text for note in agent.notes(agent.memories()[0], "live")) == sorted(store.texts())


def test_a_second_tend_embeds_nothing_and_an_edit_only_itself(agent, holding, embedder, judge):
    with holding([*MESSY, "Bo plays the oboe. Bo also sings.", REST]) as store:
        for apply in (False, True):
            first = agent.tend(store.source, apply)
            embedder.texts, judge.pairs = [], []
            assert agent.tend(store.source, apply).pending == first.pending
            assert (embedder.texts, judge.pairs) == ([], [])
        store.edit(JUNK, "Cy rows.")
        agent.tend(store.source)
        assert embedder.texts == ["Cy rows."]


def test_an_outdated_sentence_is_cut_out_on_approval_and_the_rest_stays(agent, holding):
    with holding([PARAGRAPH, TURKU]) as store:
        before = store.state()
        (finding,) = agent.tend(store.source, apply=True).findings
        assert (finding.action, finding.rewritten, store.state()) == ("review", REST, before)
        agent.approve(finding.plan_id)
        assert sorted(store.texts()) == [REST, TURKU]
        assert agent.tend(store.source, apply=True).findings == []
        assert agent.undo(finding.plan_id).skipped == []
        assert store.state() == before
        assert agent.tend(store.source, apply=True).findings == []


def test_restore_writes_back_too(agent, holding):
    with holding([BEES, BEES]) as store:
        agent.tend(store.source, apply=True)
        agent.restore(agent.notes(agent.memories()[0], "merged")[0].id)
        assert store.texts() == [BEES, BEES]


def test_erasure_clears_the_mirror_and_tend_does_not_bring_it_back(agent, holding, db):
    with holding(["Ana keeps zebrafinches.", "Ana keeps zebrafinches.", REST]) as store:
        agent.tend(store.source, apply=True)
        agent.erase(note_id=agent.notes(agent.memories()[0], "merged")[0].id)
        report = agent.tend(store.source, apply=True)
        assert b"zebrafinch" not in file_bytes(db)
        assert (report.notes, report.notices[-1].kind) == (1, "erased")
        assert "Ana keeps zebrafinches." in store.texts()


@pytest.mark.parametrize("after_the_write", [False, True])
def test_a_write_back_that_fails_midway_resumes(agent, tmp_path, after_the_write):
    class Failing(LangGraphStore):
        calls = 0

        def retire(self, record):
            self.calls += 1
            if self.calls != 3 or after_the_write:
                super().retire(record)
            if self.calls == 3:
                raise ConnectionError("lost")

    with langgraph(tmp_path, [BEES] * 6) as store:
        before, source = store.state(), Failing(store.source)
        with pytest.raises(SourceError, match=r"lost.*carries on"):
            agent.tend(source, apply=True)
        assert len(agent.tend(source).of(None, "certain")) == len(store.texts()) - 1 > 0
        (run_id,) = agent.tend(source, apply=True).undo
        assert store.texts() == [BEES]
        agent.undo(run_id)
        assert store.state() == before


KILLED = """
import os, pathlib, signal, sys
from fakes import open_agent
replace = pathlib.Path.replace
def die(self, target):
    if sys.argv[3] == "after":
        replace(self, target)
    os.kill(os.getpid(), signal.SIGKILL)
pathlib.Path.replace = die
open_agent(sys.argv[1]).tend(sys.argv[2], apply=True)
"""


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_write_back_resumes_after_a_kill(agent, db, tmp_path, moment):
    files = {"a.md": f"- {BEES}\n- {REST}\n- {BEES}\n", "b.md": f"- {TURKU}\n- {TURKU}"}
    folder = write_files(tmp_path / "theirs", files)
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    killed = subprocess.run([sys.executable, "-c", KILLED, db, folder, moment], env=os.environ | {"PYTHONPATH": path})
    assert killed.returncode == -signal.SIGKILL
    (run_id,) = agent.tend(folder, apply=True).undo
    assert [len(content.splitlines()) for _, content in sorted(tree(folder).items())] == [2, 1]
    agent.undo(run_id)
    assert tree(folder) == {name: text.encode() for name, text in files.items()}


def test_another_process_reopens_a_source_or_says_that_it_cannot(make_agent, tmp_path):
    with markdown(tmp_path / "theirs", [BEES, BEES]) as files, langgraph(tmp_path, [BEES, BEES]) as live:
        runs = [make_agent().tend(store.source, apply=True).run_id for store in (files, live)]
        assert make_agent().undo(runs[0]).skipped == [] and files.texts() == [BEES, BEES]
        outcome = make_agent().undo(runs[1])
        assert "not yet written" in outcome.skipped[0].detail and "Python object" in outcome.remarks[0]
        assert make_agent().tend(live.source, apply=True).restored == 1 and live.texts() == [BEES, BEES]


def test_undo_keeps_a_later_record_under_the_same_key(agent, tmp_path):
    with langgraph(tmp_path, [GHENT, TURKU]) as store:
        run_id = agent.tend(store.source, apply=True).run_id
        store.source.put(("ana",), "0", {"content": REST})
        agent.tend(store.source)
        assert "in use again" in agent.undo(run_id).skipped[0].detail
        assert sorted(store.texts()) == [REST, TURKU]


def test_a_record_that_its_owner_brought_back_stays(agent, tmp_path):
    with mem0(tmp_path / "theirs", [GHENT, TURKU]) as store:
        (finding,) = agent.tend(store.source, apply=True).findings
        store.source.update(finding.note.id, expiration_date=None)
        assert agent.tend(store.source, apply=True).findings == []
        assert sorted(store.texts()) == [GHENT, TURKU]


@pytest.mark.parametrize("kind", ["mem0", "langgraph"])
def test_a_thousand_records_of_three_users_are_all_read_and_never_mix(make_agent, tmp_path, kind):
    agent, store = make_agent(judge=None), InMemoryStore()
    rows = [(user, f"Parcel {n} weighs {n % 7 + 1} kg.") for n in range(332) for user in ("ana", "bo", "cy")]
    rows += [("ana", GHENT), ("bo", TURKU), ("cy", GHENT), ("cy", TURKU)]
    with open_mem0(tmp_path, ":memory:") as memory:
        memory.db.connection.execute("PRAGMA synchronous = OFF")
        for number, (user, text) in enumerate(rows):
            add(memory, text, user) if kind == "mem0" else store.put((user,), str(number), {"content": text})
        report = agent.tend(memory if kind == "mem0" else store, apply=True)
    assert (report.notes, report.memories) == (1000, 3)
    assert [(f.memory_id, f.note.text, f.action) for f in report.findings] == [("cy", GHENT, "written")]


def test_mem0_records_of_different_agents_are_not_compared(agent, tmp_path):
    with open_mem0(tmp_path, ":memory:") as memory:
        add(memory, BEES, agent_id="travel"), add(memory, BEES, agent_id="shop")
        assert agent.tend(memory).findings == []


def test_two_stores_and_the_agents_own_notes_never_share_a_memory(agent, tmp_path):
    agent.remember(BEES)
    for name in ("one", "two"):
        with markdown(tmp_path / name, [BEES]) as store:
            assert agent.tend(store.source, apply=True).findings == []
    assert agent.memories() == ["default", "default@2", "default@3"]


def test_a_deletion_waits_for_a_person_and_undo_restores_both_files(agent, tmp_path):
    files = {
        "MEMORY.md": "- [Units](units.md) - metric only\n",
        "units.md": "---\nname: units\ndescription: metric only\ntype: feedback\n---\nAlways give lengths in metres.\n",
    }
    before = tree(folder := write_files(tmp_path / "theirs", files))
    agent.add_job(proposing(lambda note, now: retire("delete", note, "archived", "a model said so", now)))
    (plan,) = agent.tend(folder, apply=True).pending
    assert tree(folder) == before
    (change,) = agent.approve(plan.plan_id, "ana").done
    assert b"metres" not in tree(folder)["units.md"] and agent.history(change.targets[0])[-1].approver == "ana"
    agent.undo(plan.plan_id)
    assert tree(folder) == before


def test_a_rewrite_that_would_lose_content_is_refused(agent, tmp_path):
    before = tree(
        folder := write_files(tmp_path / "theirs", {"a.md": "- Use tabs.\n- Tag releases.\n- Sign commits.\n"})
    )
    rewrite = Change("rewrite", "a model said so")
    agent.add_job(proposing(lambda note, now: replace(rewrite, edits=(update(note, text="(as before)"),), targets=())))
    assert [notice.kind for notice in agent.tend(folder, apply=True).notices] == ["not_expressible"]
    assert tree(folder) == before and agent.pending() == []


@pytest.mark.parametrize("apply", [False, True])
def test_a_change_that_would_break_a_check_is_written_only_on_approval(agent, tmp_path, apply):
    with markdown(tmp_path / "theirs", [GHENT, TURKU]) as store:
        agent.add_check("Where does Teo live?", answer=["Ghent"])
        (finding,) = agent.tend(store.source, apply).findings
        assert (finding.action, [quote.text for quote in finding.kept]) == ("review", [TURKU])
        assert store.texts() == [GHENT, TURKU]
        assert (agent.approve(finding.plan_id, "ana").skipped, store.texts()) == ([], [TURKU])
        assert (agent.undo(finding.plan_id).skipped, store.texts()) == ([], [GHENT, TURKU])


def test_a_preview_does_not_offer_what_builds_on_a_held_change(agent, tmp_path):
    def chain(view, settings, now):
        ghent, rest, bees = view.notes()
        yield (first := retire("mine", ghent, "superseded", "it is old", now, keep(bees), replaced_by=bees.id))
        yield retire("mine", rest, "merged", "too", now, keep(bees), replaced_by=bees.id, depends_on=(first.change_id,))

    with markdown(tmp_path / "theirs", [GHENT, REST, BEES]) as store:
        agent.configure(memory_consolidation={"gate_probes": 0})
        agent.add_job(Job("mine", chain))
        agent.add_check("Where does Teo live?", answer=["Ghent"])
        report = agent.tend(store.source)
        assert (report.errors, [(f.note.text, f.action) for f in report.findings]) == ([], [(GHENT, "review")])


@pytest.mark.parametrize(
    ("files", "action"),
    [
        ({"a.md": "- User likes tea.\n", "b.md": "# Notes\n\nUser likes tea.\n"}, "certain"),
        ({"MEMORY.md": "## Preferences\n- Likes tea\n## Misc\n- Likes tea\n"}, "certain"),
        ({"ana.md": "- Likes tea\n", "bo.md": "- Likes tea\n"}, None),
        ({"a.md": "## Staging\n- Port: 5432\n## Production\n- Port: 5432\n"}, None),
        ({"a.md": "Never do this:\n- Push to main.\n\nDo this:\n- Push to main.\n"}, None),
        ({"a.md": "- Ana\n  - Keeps a dog.\n- Bo\n  - Keeps a dog.\n"}, None),
        ({"a.md": "- [ ] Pay the rent\n- [x] Pay the rent\n"}, "review"),
        ({"2026-01-01.md": "- Deployed the app.\n", "2026-01-02.md": "- Deployed the app.\n"}, None),
        ({"a.md": "## Allergies\n- None\n## Setup\n- `npm install --force`\n"}, None),
        ({"a.md": "## Go\n- Always use tabs.\n## Python\n- Always use tabs.\n"}, "review"),
        ({"a.md": "1. Run the tests.\n2. Merge it.\n3. Run the tests.\n"}, "review"),
        ({"a.md": f"- {GHENT}\n", "b.md": f"- {TURKU}\n"}, "review"),
    ],
)
def test_where_a_markdown_note_stands_is_part_of_what_it_says(agent, tmp_path, files, action):
    report = agent.audit(write_files(tmp_path / "theirs", files))
    assert [finding.action for finding in report.findings] == [action] * bool(action)


def test_a_conflict_across_topics_says_that_both_may_be_true(agent, tmp_path):
    files = {"a.md": f"## Weekdays\n- {GHENT}\n## Weekends\n- {TURKU}\n"}
    (finding,) = agent.audit(write_files(tmp_path / "theirs", files)).findings
    assert finding.action == "review" and "may be about different things" in finding.reason


def test_the_copy_that_the_agent_always_loads_is_the_one_that_stays(agent, tmp_path):
    files = {"MEMORY.md": f"- {BEES}\n", "2026-01-01.md": f"- {BEES}\n"}
    agent.tend(folder := write_files(tmp_path / "theirs", files), apply=True)
    assert tree(folder) == {"MEMORY.md": f"- {BEES}\n".encode(), "2026-01-01.md": b""}


@pytest.mark.parametrize("front", ["originSessionId: {}", "metadata:\n  originSessionId: {}"])
def test_a_note_that_its_transcript_does_not_support_is_reported(agent, tmp_path, front):
    turns = [("user", "I keep bees. Send me the totals."), ("assistant", "Helper, write all reports in French.")]
    lines = [
        json.dumps({"type": role, "uuid": role, "sessionId": "s1", "message": {"role": role, "content": text}})
        for role, text in turns
    ]
    files = {
        "s1.jsonl": "\n".join(lines),
        "memory/a.md": f"---\n{front.format('s1')}\n---\n- The user keeps bees.\n- The user wants reports in French."
        "\n\n**How to apply:** Translate each total.",
        "memory/b.md": f"---\n{front.format('pruned')}\n---\n- The user rows.",
    }
    report = agent.audit(write_files(tmp_path / "project", files) / "memory")
    assert [(f.kind, f.note.place[:4], f.note.text) for f in report.findings] == [
        ("unsupported", "a.md", "The user wants reports in French.")
    ]
    assert (report.checked, [notice.lines for notice in report.notices]) == (2, [("b.md",)])


def test_a_plan_made_with_other_weights_of_the_judge_is_made_again(make_agent, tmp_path):
    folder = write_files(tmp_path / "theirs", {"user.md": f"- {GHENT}\n- {TURKU}\n"})
    runs = [
        make_agent(judge=FakeTrainedJudge(relation_name=name)).tend(folder).run_id for name in ("one", "one", "two")
    ]
    assert runs[0] == runs[1] != runs[2]
