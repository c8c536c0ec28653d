"""Storing, sealing and erasing conversations."""

import pytest
from helpers import file_bytes, live

from memtend import InputError, NotFoundError


def turns(*texts):
    """Each text starts with u or a for its speaker, or with s for a system prompt."""
    return [{"role": {"u": "user", "a": "assistant", "s": "system"}[text[0]], "content": text} for text in texts]


@pytest.mark.parametrize(
    ("sendings", "stored"),
    [
        (["u1 a1", "u2 a2"], "u1 a1 u2 a2"),
        (["u1", "u1 a1", "u1 a1 u2 a2", "u1 a1 u2 a2", "u1 a1"], "u1 a1 u2 a2"),
        (["s1 u1 a1", "s2 u1 a1 u2 a2"], "s1 u1 a1 u2 a2"),
        (["u1 a1 u2 a2", "u2 a2 u3 a3"], "u1 a1 u2 a2 u3 a3"),
        (["u1 a1 u2 a2", "u1 a1 u2 a2b", "u1 a1 u2 a2b u3", "u1 a1 u2 a2b u3 a3"], "u1 a1 u2 a2 a2b u3 a3"),
        (["u1 a1", "u1 a2"], "u1 a1 u1 a2"),
        (["u1 a1 u2 a2", "u1", "a3"], "u1 a1 u2 a2 u1 a3"),
    ],
    ids=["new", "whole", "new prompt", "window", "regenerated", "said again", "first words again"],
)
def test_each_message_is_stored_once_however_the_history_is_sent(agent, sendings, stored):
    for sent in sendings:
        agent.record("c1", turns(*sent.split()))
    messages = agent.conversation("c1").messages
    assert [(m.index, m.text) for m in messages] == list(enumerate(stored.split()))


def test_the_same_words_at_a_later_time_are_a_new_message(agent):
    for at in ("2026-01-01", "2026-01-01", "2026-01-02"):
        agent.record("c1", [{"role": "user", "content": "yes", "at": at}])
    assert agent.conversation("c1").length == 2


@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        ({"content": "Hi"}, "has no role"),
        ({"role": "user"}, "has no content"),
        ({"role": "user", "content": 5}, "must be text"),
        ({"role": "user", "content": "Hi", "at": "soon"}, "is not a time"),
        ({"role": "user", "content": "x" * 1_000_001}, "the limit is 1,000,000"),
        ({"role": "assistant", "tool_calls": [{"id": "1"}]}, "tool call with no name"),
        ("Hi", "must be an object"),
    ],
    ids=list("abcdefg"),
)
def test_a_bad_message_is_named_and_none_is_stored(agent, bad, problem):
    with pytest.raises(InputError, match=f"message 2: .*{problem}"):
        agent.record("c1", [*turns("u1"), bad])
    assert agent.conversations() == []


def test_a_sealed_transcript_leaves_the_file(agent, db):
    agent.record("c1", turns("s the code is zanzibar", "u thanks"))
    agent.seal("c1")
    assert (agent.conversation("c1").messages, b"zanzibar" in file_bytes(db)) == ((), False)
    with pytest.raises(InputError, match="is sealed"):
        agent.record("c1", turns("u more"))


@pytest.mark.parametrize("what", [{"conversation_id": "c1"}, {"memory_id": "default"}], ids=str)
def test_erasure_follows_everything_that_came_from_a_conversation(agent, db, what):
    history = [{"role": "user", "content": "I live in Zanzibar."}, {"role": "assistant", "content": "Zanzibar, noted."}]
    agent.record("c1", history)
    agent.refine(dry_run=True)
    agent.refine()
    assert agent.erase(**what).conversations == ["c1"]
    agent.refine()
    assert (live(agent), agent.entities(), b"zanzibar" in file_bytes(db)) == ([], [], False)
    with pytest.raises(NotFoundError):
        agent.conversation("c1")
    with pytest.raises(InputError, match="was erased"):
        agent.record("c1", history)


def test_an_erased_notes_quote_leaves_the_transcript_and_is_not_sent_back_in(agent, db):
    history = [
        {"role": "user", "content": "I live in Zanzibar. What time is it?"},
        {"role": "assistant", "content": "In Zanzibar it is noon."},
    ]
    agent.record("c1", history)
    [note] = agent.notes()
    agent.erase(note_id=note.id)
    agent.record("c1", history)
    agent.refine()
    assert (live(agent), b"zanzibar" in file_bytes(db)) == ([], False)
    assert "What time is it?" in agent.conversation("c1").messages[0].text
