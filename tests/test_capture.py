"""What follows a live turn, the `stated_facts` job, and sealing."""

import json
import logging
import threading

import pytest
from helpers import approve_all, file_bytes, live, report, waiting

from memtend.errors import InputError, NotFoundError
from memtend.jobs.stated_facts import placing
from memtend.language.speech import extract
from memtend.store import conversations
from memtend.testing import ScriptedModel

LISBON, PORTO = "User lives in Lisbon", "User lives in Porto."


def user(text, **more):
    return {"role": "user", "content": text, **more}


def say(agent, text, conversation="c1", memory_id=None, **more):
    length = sum(c.length for c in agent.conversations(memory_id) if c.id == conversation)
    agent.record(conversation, [user(text, **more), {"role": "assistant", "content": f"ok {length}"}], memory_id)
    agent.flush()


def recalled(agent, query="Where does the user live?", **options):
    return [hit.text for hit in agent.recall(query, **options)]


@pytest.fixture
def quiet(make_agent):
    """With capture off, only the cycle reads."""
    return lambda **options: make_agent(memory_consolidation={"capture": False, **options.pop("tuning", {})}, **options)


@pytest.mark.parametrize("old", [LISBON, "Lives in Lisbon.", "The user is based in Lisbon", "I live in Lisbon"])
def test_a_correction_changes_the_very_next_recall(agent, judge, old):
    note = agent.remember(old, category="profile")
    agent.record("c1", [user("Actually, I moved to Porto")])
    assert recalled(agent) == [PORTO]
    assert agent.note(note.id).status == "superseded"
    assert not agent.refine_runs() and not judge.pairs


def test_a_fact_keeps_its_words_message_and_time(agent):
    agent.record(
        "c1", [{"role": "assistant", "content": "Hi"}, user("Hello! I work at Acme. Any tips?", at="2026-01-05")]
    )
    [note] = agent.notes()
    [source] = note.sources
    assert (source.conversation_id, source.message, source.quote) == ("c1", 1, "I work at Acme.")
    assert (note.at.date().isoformat(), note.trust) == ("2026-01-05", "user")


def test_only_the_user_states_facts(agent):
    roles = ("system", "assistant", "tool")
    agent.record("c1", [{"role": role, "content": "I live in Porto."} for role in roles])
    agent.refine()
    assert agent.notes() == []


def test_the_earlier_value_still_answers_for_its_time(agent):
    say(agent, "I live in Lisbon.", at="2026-01-01")
    say(agent, "I moved to Porto.", at="2026-03-01")
    assert recalled(agent, as_of="2026-02-01") == [f"{LISBON}."]


def test_an_old_conversation_does_not_beat_a_newer_value(agent, tmp_path):
    agent.remember("User lives in Porto")
    old = {"id": "old", "messages": [user("I live in Lisbon. I love jazz.", at="2020-01-01")]}
    say(agent, "I've gone off jazz.")
    (tmp_path / "old.jsonl").write_text(json.dumps(old))
    agent.import_files(tmp_path / "old.jsonl")
    agent.refine()
    assert live(agent) == ["User lives in Porto", "I've gone off jazz."]
    assert recalled(agent, as_of="2021-01-01")[0] == f"{LISBON}."


@pytest.mark.parametrize("protection", [{"pinned": True}, {"trust": "host"}])
def test_the_hosts_value_does_not_give_way(agent, protection):
    agent.remember(LISBON, **protection)
    say(agent, "I moved to Porto.")
    assert live(agent) == [LISBON]


def test_a_fact_said_again_raises_its_count_once(agent):
    history = [user("I keep bees. I'm vegan."), {"role": "assistant", "content": "Nice"}]
    agent.record("c1", history)
    agent.record("c1", history)
    say(agent, "As I said, I keep bees. And I am vegan!", "c2")
    agent.refine()
    assert [(note.text, note.mentions) for note in agent.notes(status="live")] == [
        ("I keep bees.", 2),
        ("User is vegan.", 2),
    ]
    assert not agent.refine().changed


def test_many_valued_attributes_add_up(agent):
    for text in (
        "I like pizza.",
        "I like sushi.",
        "I'm allergic to nuts.",
        "I'm allergic to bees.",
        "I like table tennis.",
    ):
        say(agent, text)
    say(agent, "I don't like tennis.")
    assert {note.status for note in agent.notes()} == {"live"}


@pytest.mark.parametrize(
    ("old", "correction"),
    [
        ("User loves opera", "I used to like opera, but not any more."),
        ("User dislikes olives", "I really love olives now."),
        ("User is allergic to peanuts", "Turns out I'm not allergic to peanuts."),
        ("User works at Acme", "I left Acme last week."),
        ("User's name is Sam", "My name is actually Samira."),
        ("User is vegetarian", "I went vegan."),
        ("User's rent is $900", "My rent is now $1,100."),
        (LISBON, "I do not live in Lisbon."),
    ],
)
def test_retractions_and_corrections_act_at_once(agent, old, correction):
    note = agent.remember(old)
    say(agent, correction)
    assert agent.note(note.id).status == "superseded"
    assert len(live(agent)) == 1


@pytest.mark.parametrize(
    ("old", "said"),
    [
        ("User lives in Lisbon and keeps bees", "I moved to Porto."),
        (LISBON, "I live in Portugal."),
        ("User likes tea and coffee", "I no longer like coffee."),
        ("User works at Acme", "I also work at Globex."),
        ("User works as a nurse", "I'm a photographer."),
    ],
)
def test_a_doubtful_replacement_waits_with_the_newer_first(agent, clock, old, said):
    note = agent.remember(old)
    clock.advance(days=1)
    say(agent, said)
    [change] = waiting(agent)
    assert change.targets[0] == note.id
    assert recalled(agent, old)[1:] == [old]


@pytest.mark.parametrize("other", ["Ana lives in Lisbon", "User's sister lives in Lisbon", "User was born in Lisbon"])
def test_other_facts_are_left_alone(agent, other):
    agent.remember(other)
    say(agent, "I moved to Porto.")
    assert live(agent) == [other, PORTO]
    assert not agent.pending()


def test_a_denial_with_nothing_to_end_is_not_stored_later_either(agent):
    say(agent, "I do not live in Porto.")
    assert agent.notes() == []
    say(agent, "I moved to Porto.")
    agent.refine()
    assert [note.text for note in agent.notes()] == [PORTO]


def test_just_kidding_brings_the_true_value_back(agent):
    say(agent, "I live in Lisbon.")
    say(agent, "I'm allergic to nuts. And I moved to Atlantis.")
    say(agent, "Haha, just kidding!")
    agent.refine()
    assert live(agent) == [f"{LISBON}.", "User is allergic to nuts."]


def test_named_speakers_keep_their_own_values(agent):
    agent.record("c1", [user("I live in Oslo.", name="Bo"), user("I live in Rome.", name="Ann")])
    say(agent, "I moved to Turku.", name="Bo")
    assert live(agent) == ["Ann lives in Rome.", "Bo lives in Turku."]
    assert {e.name: e.attributes["home"] for e in agent.entities()} == {"Bo": "Turku", "Ann": "Rome"}


def test_memories_do_not_mix(agent):
    agent.remember(LISBON, "a")
    say(agent, "I moved to Porto.", memory_id="b")
    assert (live(agent, "a"), live(agent, "b")) == ([LISBON], [PORTO])


def test_an_undone_capture_is_not_made_again(agent):
    note = agent.remember(LISBON)
    say(agent, "I moved to Porto.")
    agent.undo(agent.history(note.id)[-1].change_id, by="ana")
    agent.refine()
    assert live(agent) == [LISBON]


def test_reflection_rates_facts_and_marks_episodes(agent):
    say(agent, "I'm allergic to nuts. I like jazz. I got married last week. I saw Dune yesterday.")
    say(agent, "That answer was way too long.")
    rated = [(note.importance, "significant" in note.data) for note in agent.notes()]
    assert rated == [(0.9, False), (0.5, False), (0.7, True), (0.4, False), (0.7, True)]


def test_a_failed_capture_is_logged_without_content_and_left_to_the_cycle(agent, monkeypatch, caplog):
    def fail(*args, **options):
        raise RuntimeError("I live in Porto")

    with monkeypatch.context() as patch, caplog.at_level(logging.WARNING):
        patch.setattr(placing.Placing, "changes", fail)
        say(agent, "I live in Porto.")
    assert "capture failed with RuntimeError" in caplog.text
    assert "Porto" not in caplog.text
    agent.refine()
    assert live(agent) == [PORTO]


def test_a_failing_embedder_loses_no_correction(agent, embedder):
    agent.remember(LISBON)
    embedder.error = RuntimeError("gone")
    say(agent, "I moved to Porto.")
    assert live(agent) == [PORTO]


def test_recall_waits_only_briefly_and_close_waits_for_all(make_agent, monkeypatch):
    agent = make_agent(memory_consolidation={"capture_wait_seconds": 0.01})
    go, changes = threading.Event(), placing.Placing.changes
    monkeypatch.setattr(placing.Placing, "changes", lambda *args: changes(*args) if go.wait(20) else ())
    agent.record("c1", [user("I live in Porto.")])
    assert recalled(agent) == []
    go.set()
    agent.close()
    assert live(make_agent()) == [PORTO]


def test_a_value_that_repeats_a_plain_note_shows_on_the_entity(agent, clock):
    agent.remember("User lives in Lisbon")
    clock.advance(days=1)
    say(agent, "I live in Lisbon.")
    assert (live(agent), agent.entity("user").attributes) == (["User lives in Lisbon"], {"home": "Lisbon"})
    clock.advance(days=1)
    agent.record("later", [user("I moved to Porto.")])
    moved = agent.entity("user")
    assert (moved.attributes, [old.value for old in moved.history["home"]]) == ({"home": "Porto"}, ["Lisbon"])


def test_a_dry_run_shows_what_the_cycle_adds(quiet):
    agent = quiet()
    say(agent, "I live in Lisbon.")
    say(agent, "I moved to Porto.")
    preview = agent.refine(dry_run=True)
    assert agent.notes() == []
    assert sum(report(preview, "stated_facts").changes.values()) == 2
    assert sum(report(agent.refine(), "stated_facts").changes.values()) == 2
    assert live(agent) == [PORTO]


def test_without_auto_apply_the_cycles_facts_wait(quiet):
    agent = quiet(tuning={"auto_apply": False})
    agent.remember(LISBON)
    say(agent, "I moved to Porto.")
    agent.refine()
    agent.refine()
    assert (live(agent), len(waiting(agent))) == ([LISBON], 1)
    approve_all(agent)
    assert live(agent) == [PORTO]


def test_what_the_limit_leaves_is_read_by_the_next_cycles(quiet):
    agent = quiet(tuning={"max_changes": 2})
    say(agent, "I like tea. I like jazz. I like chess.")
    say(agent, "I like maps. I like owls.", "c2")
    assert report(agent.refine(), "stated_facts").remaining
    agent.refine()
    agent.refine()
    assert len(live(agent)) == 5


def test_each_message_of_a_long_conversation_is_read_a_fixed_number_of_times(agent, monkeypatch):
    read = []
    message = conversations._message
    monkeypatch.setattr(conversations, "_message", lambda row: read.append(row) or message(row))
    totals = []
    for turn in range(120):
        agent.record("c1", [user(f"I own bike {turn}." if turn % 5 == 0 else f"Tell me about topic {turn}.")])
        agent.flush()
        totals.append(len(read))
    assert 0 < totals[119] - totals[79] <= totals[79] - totals[39]


def test_a_long_conversation_gets_one_bounded_summary(make_agent):
    tuning = {"conversation_compact_after": 8, "conversation_keep_recent": 4, "conversation_summary_characters": 200}
    agent = make_agent(memory_consolidation=tuning)
    say(agent, "I live in Lisbon. Plan the Zanzibar offsite for 12 people.")
    assert agent.conversation_summary("c1") is None
    for turn in range(9):
        say(agent, f"What about item {turn}?")
    summary = agent.conversation_summary("c1")
    assert summary.data["through"] == 16
    assert "User: Plan the Zanzibar offsite for 12 people." in summary.text
    assert "Lisbon" not in summary.text
    assert len(summary.text) < 300
    assert len(agent.notes()) == 2


def test_sealing_keeps_facts_and_a_summary_and_drops_the_rest(quiet, db):
    agent = quiet()
    secret = {"role": "tool", "content": "xylophone-dump"}
    agent.record("c1", [user("I live in Lisbon."), secret, user("I moved to Porto. Plan a trip to Zanzibar.")])
    agent.seal("c1")
    agent.seal("c1")
    summary = agent.conversation_summary("c1")
    assert live(agent) == [PORTO, summary.text]
    assert "Zanzibar" in summary.text
    assert "Lisbon" not in summary.text
    assert agent.conversation("c1").messages == ()
    assert b"xylophone" not in file_bytes(db)
    with pytest.raises(InputError, match="sealed"):
        agent.record("c1", [user("More")])
    with pytest.raises(NotFoundError):
        agent.seal("c2")


def test_erasing_a_conversation_leaves_nothing_of_it(agent, db):
    say(agent, "I live in Quixotia. Plan a trip to Zanzibar.", name="Wilhelmina")
    agent.seal("c1")
    agent.erase(conversation_id="c1")
    agent.refine()
    assert not any(word in file_bytes(db) for word in (b"quixotia", b"zanzibar", b"wilhelmina"))


def proposing(text, quote):
    return ScriptedModel(by_task={"stated_facts": {"items": [{"text": text, "quote": quote, "message": 1}]}})


@pytest.fixture
def deaf(monkeypatch):
    """The classifier takes nothing for lasting."""
    monkeypatch.setattr(extract, "LASTS", 2)


def test_the_model_adds_what_the_classifier_misses(quiet, judge, deaf):
    judge.default = (0.99, 0.0)
    model = proposing("User works night shifts.", "Night shifts are what I do")
    agent = quiet(background_model=model)
    say(agent, "Night shifts are what I do for a living.")
    agent.refine(jobs=["stated_facts"])
    agent.refine(jobs=["stated_facts"])
    [note] = agent.notes()
    assert (note.text, note.sources[0].quote) == (
        "User works night shifts.",
        "Night shifts are what I do for a living.",
    )
    assert len(model.asked("stated_facts")) == 1


@pytest.mark.parametrize(
    ("said", "quote"),
    [
        ("I do not live in Porto.", "live in Porto"),
        ("I do not live in Porto.", "I live in Porto"),
        ("Porto is not where I live.", "Porto"),
        ("Hello. Should I live in Porto?", "I live in Porto"),
        ("I want to live in Porto.", "live in Porto"),
        ("Her brother lives in Porto, near me.", "lives in Porto"),
        ('Bo wrote "I live in Porto". It is odd.', "I live in Porto"),
        ("Home is where I feel well.", "Home is where I feel well."),
        ("It is a fine day.", "You live in Porto"),
        ("It is a fine day.", ""),
    ],
)
def test_no_unsupported_fact_lands_whatever_the_model_and_the_judge_say(quiet, judge, said, quote):
    judge.default = (0.99, 0.0)
    agent = quiet(background_model=proposing(PORTO, quote))
    agent.record("c1", [user(said), {"role": "assistant", "content": "You live in Porto."}])
    agent.refine(jobs=["stated_facts"])
    assert PORTO not in [note.text for note in agent.notes()]


def test_the_judge_refuses_a_quote_that_does_not_say_it(quiet, deaf):
    agent = quiet(background_model=proposing(PORTO, "Porto appeals to me"))
    say(agent, "Porto appeals to me.")
    run = agent.refine(jobs=["stated_facts"])
    assert agent.notes() == []
    assert report(run, "stated_facts").counts == {"unsupported_model_facts": 1}


def test_a_failed_answer_is_reported_and_the_work_stays_due(quiet, judge, clock, deaf):
    judge.default = (0.99, 0.0)
    good = {"items": [{"text": "Owns a canoe", "quote": "That canoe belongs to me"}]}
    agent = quiet(background_model=ScriptedModel('{"items":[{"text":"Speaks Wel', good, tokens=500))
    say(agent, "I'm vegan. That canoe belongs to me.")
    failed = report(agent.refine(jobs=["stated_facts"]), "stated_facts")
    assert (failed.tokens, bool(failed.errors), bool(failed.remaining)) == (500, True, True)
    assert live(agent) == ["User is vegan."]
    clock.advance(days=1)
    agent.refine(jobs=["stated_facts"])
    assert live(agent) == ["User is vegan.", "User owns a canoe."]


def test_a_later_figure_in_other_words_ranks_first_and_both_stay(agent):
    say(agent, "My best time in the 5K run is 27:12 at last.", at="2026-01-01")
    say(agent, "I hope to beat my best 5K run time of 25:50 in the park.", "c2", at="2026-02-01")
    say(agent, "My daughter has 3 goldfish at home.", "c3", at="2026-01-01")
    say(agent, "My son has 5 goldfish at home.", "c4", at="2026-02-01")
    assert "25:50" in recalled(agent, "What is my best time in the 5K run?", k=1)[0]
    assert "daughter" in recalled(agent, "How many goldfish has my daughter at home?")[0]
    assert len(live(agent)) == 4
