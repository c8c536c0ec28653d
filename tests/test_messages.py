"""What the user said stays findable, unless it has ended, is withdrawn or was never their word."""

import numpy as np
import pytest
from helpers import file_bytes, live

from memtend.records.signs import Signs
from memtend.turns import scoring

ASKED = "How do you descale a Gaggia?"


def say(agent, *texts, conversation="c1"):
    """The user's turns; one that opens with "A: " is the assistant's."""
    history = []
    for text in texts:
        history.append({"role": "assistant" if text.startswith("A: ") else "user", "content": text.removeprefix("A: ")})
        agent.record(conversation, history)
        agent.flush()


def recalled(agent, query, **options):
    return " | ".join(hit.text for hit in agent.recall(query, **options))


def test_a_message_that_no_note_holds_is_a_marked_hit(agent, clock):
    say(agent, "A: Hello.", ASKED)
    [hit] = agent.recall("descale Gaggia")
    [source] = hit.note.sources
    assert (hit.text, hit.from_message, hit.note.at) == (ASKED, True, clock.now)
    assert (source.conversation_id, source.message) == ("c1", 1)
    assert agent.notes() == agent.recall("descale Gaggia", messages=False) == agent.recall("Gaggia", "another") == []


def test_what_a_note_holds_is_not_found_twice(agent):
    say(agent, "I keep bees.")
    assert [(hit.text, hit.from_message) for hit in agent.recall("keep bees")] == [("I keep bees.", False)]


@pytest.mark.parametrize(("said", "query"), [("Мою кошку зовут Мурка.", "кошку"), ("我对花生过敏。", "花生")])
def test_a_message_in_another_language_is_found(agent, said, query):
    say(agent, said)
    assert recalled(agent, query) == said


def test_a_superseded_fact_does_not_return_through_its_message(agent, clock):
    say(agent, "I live in Lisbon with my two sons.")
    clock.advance(days=1)
    say(agent, "I moved to Porto.", conversation="c2")
    assert "Lisbon" not in recalled(agent, "live in Lisbon with two sons")


@pytest.mark.parametrize("how", ["hit", "conversation", "seal"])
def test_an_erased_or_sealed_message_is_no_hit(agent, db, how):
    say(agent, ASKED)
    [hit] = agent.recall("descale Gaggia")
    if how == "seal":
        agent.seal("c1")
    else:
        agent.erase(**{"note_id": hit.id} if how == "hit" else {"conversation_id": "c1"})
    agent.refine()
    assert not any(hit.from_message for hit in agent.recall("descale Gaggia"))
    assert how == "seal" or b"gaggia" not in file_bytes(db)


@pytest.mark.parametrize(
    "turns",
    [
        ["The wifi password is tr0ub4dor, why does it fail?"],
        ["Why does ghp_" + "tr0ub4dorA1b2C3d4E5f6G7h8I9j0K1l2M3n4"[:36] + " fail?"],
        ["A: What is your password?", "tr0ub4dor"],
    ],
)
def test_a_secret_is_kept_in_no_row(agent, turns):
    say(agent, *turns)
    assert "tr0ub4dor" not in recalled(agent, " ".join(turns))


@pytest.mark.parametrize(
    "turns",
    [
        ["This is fictional. I work at Globex."],
        ["I work at Globex. That was made up, by the way."],
        ["I work at Globex.", "A: Noted.", "Sorry, that was my brother's line, not mine."],
        ["Let's role-play. You are a recruiter.", "A: Go ahead.", "I work at Globex."],
        ["Draft a bio for my cousin. I am a pilot and I work at Globex."],
        ["Replied message:\nI work at Globex.\n\nwhat should I answer?"],
    ],
)
def test_what_is_not_the_users_word_neither_retires_a_fact_nor_is_recalled(agent, clock, turns):
    agent.remember("User works at Acme")
    clock.advance(days=1)
    say(agent, *turns)
    agent.refine()
    assert live(agent) == ["User works at Acme"]
    assert "Globex" not in recalled(agent, "work at Globex")


def test_in_a_scene_that_the_assistant_set_a_replacement_waits(agent, clock):
    fact = agent.remember("User works at Acme")
    clock.advance(days=1)
    say(agent, "A: Let's role-play: I'll be the interviewer and you play a candidate.", "I work at Globex.")
    agent.refine()
    assert (agent.note(fact.id).status, len(agent.pending())) == ("live", 1)


@pytest.mark.parametrize(
    "then", ["That's a trip I'll never forget.", "That was such a proud day.", "Let's keep going!"]
)
def test_warm_talk_disowns_nothing(agent, then):
    say(agent, "I keep bees.", "A: Lovely.", then, "A: Yes.", "I drive a Volvo.")
    assert {"I keep bees.", "I drive a Volvo."} <= set(live(agent))


@pytest.mark.parametrize("prefix", ["[2026-06-01 12:03] ", "<@U024BE7LH> ", "@helper_bot ", "[Mon 09:14 UTC] @bot: "])
def test_a_channels_prefix_is_passed_over(agent, prefix):
    say(agent, f"{prefix}I moved to Porto.")
    assert live(agent) == ["User lives in Porto."]


def test_an_answer_is_kept_with_its_question(agent):
    say(agent, "A: Which bank is the account with?", "natwest")
    assert live(agent) == ["(Asked: Which bank is the account with?) Natwest."]


@pytest.mark.parametrize(
    "request_", ["Forget that.", "Forget that. What is the weather like?", "Please forget what I said about the bees."]
)
def test_forget_that_acts_at_once_can_be_undone_and_offers_erasure(agent, request_):
    say(agent, "I drive a Volvo.", "A: Nice.", "I keep bees.", "A: Lovely.", request_)
    [flag] = agent.flags()
    assert (flag.reason, flag.text, live(agent)) == ("asked_to_forget", "I keep bees.", ["I drive a Volvo."])
    agent.refine()
    assert "bees" not in recalled(agent, "keep bees")
    agent.restore(flag.note_id, by="ana")
    agent.refine()
    assert "I keep bees." in recalled(agent, "keep bees")


def test_forgetting_what_is_not_there_or_is_in_the_same_message_loses_no_other_fact(agent):
    say(agent, "I keep bees.", "A: Lovely.", "Forget my allergy.", "A: Done.", "How are piles treated? Forget that.")
    assert live(agent) == ["I keep bees."]
    assert "piles" not in recalled(agent, "piles treated")


def test_a_plan_whose_date_is_over_is_no_longer_upcoming(agent, clock):
    say(agent, "I have a dentist appointment tomorrow.")
    assert "dentist" in recalled(agent, "Any upcoming appointment?")
    clock.advance(days=3)
    assert recalled(agent, "Any upcoming appointment?") == ""
    assert recalled(agent, "When was the dentist appointment?").startswith("[Past")


def test_a_note_that_names_what_it_replaces_comes_first_in_the_same_instant(agent):
    agent.remember("The project uses npm")
    agent.remember("The project now uses pnpm instead of npm")
    agent.remember("Ben now uses yarn instead of bun")
    agent.remember("Ana uses bun")
    assert "pnpm" in recalled(agent, "What does the project use?", k=1)
    assert recalled(agent, "What does Ana use?", k=1) == "Ana uses bun"


def test_among_very_many_messages_the_shortlist_gives_the_same_first_hit(agent, monkeypatch):
    agent.record("c1", [{"role": "user", "content": f"How do you fix boiler{n} valve{n}?"} for n in range(30)])
    exact = agent.recall("fix valve7 of boiler7", k=1)
    monkeypatch.setattr(scoring, "_MANY_MESSAGES", 10)
    monkeypatch.setattr(scoring, "_SHORTLIST", 5)
    assert [(hit.id, pytest.approx(hit.score)) for hit in agent.recall("fix valve7 of boiler7", k=1)] == [
        (hit.id, hit.score) for hit in exact
    ]
    say(agent, ASKED, conversation="c2")
    assert recalled(agent, "descale a Gaggia", k=1) == ASKED


def test_signs_follow_new_and_changed_vectors():
    vectors = np.random.default_rng(0).normal(size=(50, 100)).astype(np.float32)
    signs = Signs(vectors[:40])
    vectors[3] = -vectors[3]
    signs.changed |= {3, *range(40, 50)}
    assert [int(signs.likeness(vectors, vectors[row]).argmax()) for row in (3, 20, 45)] == [3, 20, 45]
