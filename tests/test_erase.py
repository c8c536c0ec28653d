"""Erased means gone: from the file's bytes, reports, history and exports, and for good."""

import json

import pytest
from helpers import between_plan_and_apply, file_bytes, found, live, report, sql, statuses, waiting

from memtend import Change, Job, Note, NotFoundError, add
from memtend.store.database import Database

WORD = "zyqxuv"
SECRET = f"Mia hides a {WORD} upstairs."
WAYS = {
    "note": {"note_id": "s1"},
    "conversation": {"memory_id": "mia", "conversation_id": "private"},
    "memory": {"memory_id": "mia"},
}
each_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)


@pytest.fixture
def agent(make_agent):
    """The notes here cite conversations that are not stored."""
    return make_agent(memory_consolidation={"refine_verify": False})


def traces(agent, db):
    """Where the secret word still is."""
    notes = [note for name in agent.memories() for note in agent.notes(name)]
    runs = agent.refine_runs()
    places = {
        "file": file_bytes(db).decode("latin-1"),
        "notes": notes,
        "runs": [runs, [agent.changes(run.run_id) for run in runs], agent.pending()],
        "export": list(agent.export()),
        "recall": [agent.recall(WORD, name) for name in agent.memories()],
    }
    return [place for place, content in places.items() if WORD in repr(content).lower()]


def write_secrets(agent):
    for name in ("s1", "s2"):
        agent.remember(SECRET, "mia", id=name, source="private", metadata={"hint": WORD})
    for name in ("k1", "k2"):
        agent.remember("Kai bakes.", "kai", id=name)


def load(agent, tmp_path, *rows):
    (tmp_path / "in.jsonl").write_text("".join(row if isinstance(row, str) else json.dumps(row) + "\n" for row in rows))
    return agent.import_files(tmp_path / "in.jsonl")


def summarizer(waits):
    def plan(view, settings, now):
        if sources := [note for note in view.notes() if note.id == "s1"]:
            summary = Note("sum", view.memory_id, f"In short: {sources[0].text}", now, derived_from=("s1",))
            yield Change("summarize", "it matters", (add(summary),), waits=waits)

    return Job("summarizer", plan)


@each_way
@pytest.mark.parametrize("auto_apply", [True, False])
def test_no_trace_is_left_anywhere(make_agent, db, way, auto_apply):
    agent, other = make_agent(memory_consolidation={"auto_apply": auto_apply}), make_agent()
    write_secrets(agent)
    agent.pin("s1")
    agent.refine(dry_run=True)
    agent.refine()
    assert traces(other, db) == ["file", "notes", "runs", "export", "recall"]
    assert agent.erase(**way, by="ana").erased[0] == "s1"
    if "s2" in statuses(agent, "mia"):  # not merged yet, so a note of its own
        assert (way, auto_apply) == (WAYS["note"], False)
        agent.erase(note_id="s2")
    assert traces(agent, db) == traces(other, db) == []
    assert WORD not in repr(agent.history("s1"))
    assert (agent.history("s1")[-1].operation, agent.history("s1")[-1].approver) == ("erase", "ana")
    assert sql(db, "SELECT count(*) FROM vectors") == [(2,)]
    assert found(agent, "bakes", "kai")[0] in ("k1", "k2")


def test_a_long_note_among_many_leaves_no_page_behind(agent, db, tmp_path):
    rows = [{"text": f"Parcel {number} arrived."} for number in range(600)]
    load(agent, tmp_path, *rows[:300], {"text": f"{SECRET} " * 2000, "id": "s1"}, *rows[300:])
    agent.pin("s1")
    agent.erase(note_id="s1")
    assert WORD.encode() not in file_bytes(db)
    assert len(found(agent, "parcel", k=1000)) == 600


@each_way
@pytest.mark.parametrize("dry_run", [False, True])
def test_an_erasure_in_the_middle_of_a_cycle_leaves_no_trace(agent, db, way, dry_run):
    write_secrets(agent)
    agent.add_job(summarizer(waits=False))
    between_plan_and_apply(agent, lambda: (agent.erase(**way), statuses(agent, "mia") and agent.erase(note_id="s2")))
    run = agent.refine(dry_run)
    assert WORD not in repr(run)
    assert traces(agent, db) == []
    agent.refine()
    assert (agent.notes("mia"), live(agent, "kai")) == ([], ["Kai bakes."])


@pytest.mark.parametrize("dry_run", [False, True])
def test_an_id_that_is_erased_and_used_again_during_a_cycle_is_another_note(agent, db, dry_run):
    def meanwhile():
        agent.erase("mia")
        agent.remember("Mia rows.", "mia", id="s1")
        agent.remember("Mia has a twin.", "mia", id="s2")

    write_secrets(agent)
    between_plan_and_apply(agent, meanwhile)
    agent.refine(dry_run)
    assert live(agent, "mia") == ["Mia rows.", "Mia has a twin."]
    assert traces(agent, db) == []


def test_an_erasure_during_a_cycle_does_not_stop_changes_to_other_notes(agent):
    write_secrets(agent)
    agent.remember(SECRET, "kai", id="k3")
    between_plan_and_apply(agent, lambda: agent.erase(note_id="k3"))
    agent.refine(memory_id="kai")
    assert statuses(agent, "kai") == {"k1": "live", "k2": "merged"}


@pytest.mark.parametrize("during", [False, True], ids=["after the cycle", "during the cycle"])
def test_an_error_that_quotes_the_note_is_erased_too(agent, db, during):
    def fail(view, settings, now):
        raise ValueError(f"cannot read {view.notes()[0].text}")

    write_secrets(agent)
    agent.add_job(Job("failing", fail))
    if during:
        between_plan_and_apply(agent, lambda: agent.erase("mia"))
    agent.refine(memory_id="mia")
    if not during:
        agent.erase("mia")
    assert traces(agent, db) == []
    assert [error.message for error in report(agent.refine_runs()[0], "failing").errors] == ["ValueError"]


@pytest.mark.parametrize("during", [False, True], ids=["after the cycle", "while it is judged"])
def test_no_cached_verdict_outlives_its_note(agent, judge, db, during):
    agent.remember("I row on Sundays", id="a")
    agent.remember("On Sundays I go rowing", id="b")
    compare = judge.compare
    if during:
        judge.compare = lambda pairs: (agent.erase(note_id="a"), compare(pairs))[1]
    agent.refine()
    assert judge.pairs
    if not during:
        agent.erase(note_id="a")
    assert sql(db, "SELECT * FROM verdicts") == []


@each_way
@pytest.mark.parametrize("state", ["applied", "waiting", "previewed"])
def test_what_was_derived_from_the_text_goes_with_it(agent, db, way, state):
    agent.remember(SECRET, "mia", id="s1", source="private")
    agent.add_job(summarizer(waits=state == "waiting")).refine(dry_run=state == "previewed")
    agent.erase(**way)
    assert (traces(agent, db), agent.notes("mia"), agent.pending()) == ([], [], [])


def test_a_later_cycle_does_not_derive_an_erased_note_again(agent):
    agent.remember(SECRET, id="s1")
    agent.add_job(summarizer(waits=False)).refine()
    agent.erase(note_id="sum")
    agent.remember("Mia rows.", id="new")
    assert agent.refine().status == "done"
    assert statuses(agent) == {"s1": "live", "new": "live"}


@pytest.mark.parametrize("ending", ["kept", "undone", "erased during"])
def test_a_quote_that_was_passed_from_copy_to_copy_is_erased(agent, db, tmp_path, ending):
    def erase():
        agent.erase(conversation_id="private")

    quoted = {"text": "Mia rows.", "id": "c", "sources": [{"conversation_id": "private", "quote": SECRET}]}
    load(agent, tmp_path, {"text": "Mia rows.", "id": "b"}, quoted)
    runs = [agent.refine()]
    agent.remember("Mia rows.", id="a", pinned=True)
    if ending == "erased during":
        between_plan_and_apply(agent, erase)
    runs.append(agent.refine())
    for run in reversed(runs) if ending == "undone" else ():
        assert len(agent.undo(run.run_id).done) == 1
    if ending != "erased during":
        erase()
    assert traces(agent, db) == []
    assert list(statuses(agent)) == ["b", "a"]


def test_a_copy_from_another_conversation_takes_the_erased_survivors_place(agent):
    for name in "ab":
        agent.remember("Mia rows.", id=name, source=f"chat-{name}")
    agent.refine()
    erasure = agent.erase(conversation_id="chat-a")
    assert (erasure.erased, erasure.restored, found(agent, "rows")) == (["a"], ["b"], ["b"])
    assert agent.erase(conversation_id="chat-a").erased == []
    with pytest.raises(NotFoundError, match="'chat-z'"):
        agent.erase(conversation_id="chat-z")


def test_erasing_a_word_for_word_copy_takes_its_survivor_too(agent):
    write_secrets(agent)
    agent.refine()
    assert agent.erase(note_id="s2").erased == ["s1", "s2"]


def test_erasing_one_side_of_a_conflict_withdraws_the_plan(agent):
    agent.remember("Mia lives in Paris.", id="a")
    agent.remember("Mia lives in Berlin.", id="b")
    plan_id = agent.refine().pending[0].plan_id
    agent.erase(note_id="b")
    assert (waiting(agent), agent.approve(plan_id).done) == ([], [])
    assert statuses(agent) == {"a": "live"}


@each_way
def test_neither_an_import_nor_an_undo_brings_it_back(agent, make_agent, db, tmp_path, way):
    write_secrets(agent)
    run = agent.refine()
    backup = list(agent.export())
    agent.erase(**way)
    assert [change.detail for change in agent.undo(run.run_id).skipped] == ["its text was erased"]
    assert load(agent, tmp_path, *backup, {"text": SECRET.upper(), "memory_id": "mia"}).erased == 3
    assert traces(agent, db) == []
    moved = make_agent(db=tmp_path / "moved.db")
    load(moved, tmp_path, *agent.export())
    load(moved, tmp_path, *backup)
    assert traces(moved, tmp_path / "moved.db") == []


def test_the_next_cycle_finishes_an_erasure_that_was_cut_short(agent, db, monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    write_secrets(agent)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Database, "scrub", interrupt)
        agent.erase("mia")
    assert traces(agent, db) == ["file"]
    agent.refine()
    assert traces(agent, db) == []
