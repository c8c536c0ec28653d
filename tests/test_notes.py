"""Writing, correcting, pinning and restoring notes, and refusing bad arguments."""

from datetime import UTC, date, datetime

import pytest
from helpers import found, live, statuses

from memtend import InputError, ModelError, NotFoundError, Source


def test_a_note_reads_back_whole_after_a_restart(make_agent, clock):
    note = make_agent().remember(
        "Mia drinks rooibos.",
        "mia",
        kind="episodic",
        category="food",
        at="2026-03-01T09:30:00+02:00",
        source="chat-1",
        importance=0.9,
        pinned=True,
        trust="host",
        metadata={"tags": ["tea", "🍵"]},
        id="n1",
    )
    assert make_agent().notes("mia") == [note]
    assert (note.id, note.kind, note.category, note.trust, note.pinned) == ("n1", "episodic", "food", "host", True)
    assert (note.at, note.recorded_at) == (datetime(2026, 3, 1, 7, 30, tzinfo=UTC), clock.now)
    assert (note.sources, note.metadata) == ((Source("chat-1"),), {"tags": ["tea", "🍵"]})


@pytest.mark.parametrize("at", ["1970-01-01", "1970-01-01T00:00:00Z", date(1970, 1, 1), datetime(1970, 1, 1)])
def test_a_time_without_a_zone_is_utc(agent, at):
    note = agent.remember("Mia was born.", at=at)
    assert agent.note(note.id).at == datetime(1970, 1, 1, tzinfo=UTC)


def test_tool_output_is_trusted_less_than_the_user(agent):
    assert agent.remember("Mia rows.").trust == "user"
    assert agent.remember("exit 0", category="tool_output").trust == "inferred"


def test_remembering_an_id_again_is_a_retry_and_never_an_overwrite(agent):
    first = agent.remember("Mia rows.", id="n1")
    assert agent.remember("Mia rows.", id="n1") == first
    with pytest.raises(InputError, match="correct that note instead"):
        agent.remember("Mia sails.", id="n1")
    assert agent.notes() == [first]


def test_a_correction_shows_in_the_next_recall_and_in_the_history(agent):
    old = agent.remember("Mia lives in Paris.", category="home", pinned=True)
    new = agent.correct(old.id, "Mia lives in Lyon.", by="ana")
    assert found(agent, "Paris") == [new.id]
    assert (new.category, new.pinned) == ("home", True)
    assert (agent.note(old.id).status, agent.note(old.id).replaced_by) == ("superseded", new.id)
    assert [(c.operation, c.approver, c.targets) for c in agent.history(old.id)] == [
        ("correct", "ana", (old.id, new.id))
    ]


def test_editing_a_retired_note_points_to_its_replacement(agent):
    old = agent.remember("Mia lives in Paris.")
    new = agent.correct(old.id, "Mia lives in Lyon.")
    with pytest.raises(InputError, match=f"correct {new.id}"):
        agent.correct(old.id, "Mia lives in Nice.")
    with pytest.raises(InputError, match=f"pin {new.id}"):
        agent.pin(old.id)


def test_an_edit_that_changes_nothing_is_not_journalled(agent):
    agent.remember("Mia rows.", id="n1")
    for edit in (agent.unpin, agent.pin, agent.pin, agent.restore, agent.unpin):
        edit("n1")
    assert [change.operation for change in agent.history("n1")] == ["pin", "unpin"]


def test_a_restored_copy_is_live_and_is_not_merged_again(agent):
    for name in "ab":
        agent.remember("Mia rows.", id=name)
    agent.refine()
    assert [note.id for note in agent.notes(status="merged")] == ["b"]
    assert agent.restore("b", by="ana").replaced_by is None
    assert agent.refine().changed == 0
    assert statuses(agent) == {"a": "live", "b": "live"}


def test_an_id_that_two_memories_share_needs_the_memory_named(agent):
    agent.remember("Mia rows.", "mia", id="n1")
    agent.remember("Kai sails.", "kai", id="n1")
    with pytest.raises(InputError, match="name the memory"):
        agent.pin("n1")
    agent.pin("n1", memory_id="kai")
    assert [agent.note("n1", memory_id=name).pinned for name in ("mia", "kai")] == [False, True]
    assert agent.history("n1", memory_id="mia") == []


def test_a_failing_embedder_stores_nothing(agent, embedder):
    embedder.error = RuntimeError("out of memory")
    with pytest.raises(ModelError, match="out of memory"):
        agent.remember("Mia rows.")
    assert live(agent) == []


def nested(depth):
    return {"a": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": " \n"}, "text: is empty"),
        ({"text": None}, "text is missing"),
        ({"text": b"bytes"}, "must be text, not bytes"),
        ({"text": "a\0b"}, "NUL"),
        ({"text": "\ud83d"}, "surrogate"),
        ({"text": "x" * 100_001}, "the limit is 100,000"),
        ({"kind": "semantik"}, "did you mean 'semantic'"),
        ({"trust": "hots"}, "did you mean 'host'"),
        ({"importance": 1.5}, "importance"),
        ({"importance": float("nan")}, "importance"),
        ({"at": "last Tuesday"}, "write it as 2026-03-01"),
        ({"at": "9999-01-01"}, "past the year"),
        ({"memory_id": ""}, "memory_id: is empty"),
        ({"metadata": ["a"]}, "must be an object"),
        ({"metadata": {"a": object()}}, "plain JSON"),
        ({"metadata": nested(40)}, "nested more than 32"),
    ],
)
def test_a_bad_note_is_refused_with_the_reason(agent, arguments, message):
    with pytest.raises(InputError, match=message):
        agent.remember(**{"text": "Mia rows."} | arguments)
    assert agent.memories() == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda agent: agent.recall(""), "the query is empty"),
        (lambda agent: agent.recall("tea", k=0), "k must be"),
        (lambda agent: agent.recall("tea", kind="episode"), "did you mean 'episodic'"),
        (lambda agent: agent.recall("tea", as_of="soon"), "is not a time"),
        (lambda agent: agent.notes(status="supersded"), "did you mean 'superseded'"),
        (lambda agent: agent.note(None), "note_id must be text"),
        (lambda agent: agent.refine(jobs=["merg"]), "did you mean 'merge'"),
        (lambda agent: agent.approve_rule("fragments", "ana"), "did you mean 'fragment'"),
        (lambda agent: agent.erase(), "say what to erase"),
        (lambda agent: agent.erase(note_id="a", conversation_id="b"), "say what to erase"),
    ],
)
def test_a_bad_argument_names_the_nearest_right_one(agent, call, message):
    with pytest.raises(InputError, match=message):
        call(agent)


@pytest.mark.parametrize(
    "method",
    ["note", "pin", "unpin", "restore", "history", "approve", "reject", "undo", "changes", "erase", "reembed"],
)
def test_an_unknown_id_is_named_in_the_error(agent, method):
    with pytest.raises(NotFoundError, match="'nope'"):
        getattr(agent, method)("nope")
