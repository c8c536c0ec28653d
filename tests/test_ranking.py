"""The trained order of recall among what people said, with the default embedder and no judge to retire anything."""

import pytest

from memtend import MemAgent
from memtend.turns import reranking

CHANGES_ELSEWHERE = (
    "We swapped the sofa for two armchairs.",
    "I've gone over to decaf now.",
    "Choir has moved to Thursdays from now on.",
    "My brother switched jobs again, he's at Boeing now.",
)
SUPPLIERS = "All our timber comes from Ashdown Sawmill.", "Fell out with them, we get the timber from Larkin's now."


@pytest.fixture
def agent(tmp_path, clock):
    with MemAgent("ranking", tmp_path / "memory.db", clock=clock, judge=None) as agent:
        yield agent


@pytest.fixture
def say(agent, clock):
    def say(*texts):
        for text in texts:
            clock.advance(days=3)
            agent.record(clock.now.isoformat(), [{"role": "user", "content": text}])
            agent.flush()

    return say


def texts(agent, question, **options):
    return [hit.text for hit in agent.recall(question, **options)]


def test_an_update_comes_first_and_the_earlier_fact_stays_in_reach(agent, say):
    say(SUPPLIERS[0], *CHANGES_ELSEWHERE[:2], SUPPLIERS[1], *CHANGES_ELSEWHERE[2:])
    hits = agent.recall("Who supplies the user's wood?")
    assert "Larkin" in hits[0].text
    assert any("Ashdown" in hit.text for hit in hits[1:3])
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert 0 < hits[-1].score <= hits[0].score <= 1


def test_the_last_of_several_updates_comes_first(agent, say):
    say("I pay $40 a month for my gym membership.", CHANGES_ELSEWHERE[1], "The gym put it up to $48.")
    say(CHANGES_ELSEWHERE[2], "Gym's gone up again, it's $55 now.", CHANGES_ELSEWHERE[3])
    assert "$55" in texts(agent, "How much does the user pay a month for the gym membership?")[0]


def test_later_changes_to_other_things_do_not_bury_a_fact(agent, say):
    say("I'm left-handed, so which scissors should I get?", *CHANGES_ELSEWHERE)
    assert "left-handed" in texts(agent, "Which is the user's dominant hand?")[0]


def test_as_of_gives_what_had_been_said_by_then(agent, say, clock):
    say(SUPPLIERS[0], CHANGES_ELSEWHERE[0])
    then = clock.now
    say(SUPPLIERS[1])
    found = texts(agent, "Who supplies the user's wood?", as_of=then)
    assert "Ashdown" in found[0]
    assert "Larkin" not in " ".join(found)


def test_a_forgotten_update_leads_nowhere(agent, say):
    say(*SUPPLIERS, CHANGES_ELSEWHERE[0])
    agent.forget(agent.recall("Larkin's")[0].id)
    found = " ".join(texts(agent, "Who supplies the user's wood?", k=2))
    assert "Ashdown" in found
    assert "Larkin" not in found


def test_a_remembered_note_is_found_by_its_identifier_among_speech(agent, say):
    agent.remember("Error E4012 means that the licence has run out.")
    agent.remember("Error E4013 means that the disk is full.")
    say(*CHANGES_ELSEWHERE)
    assert "licence" in texts(agent, "E4012")[0]


def test_rows_beyond_those_that_are_weighed_are_still_found(agent, say, monkeypatch):
    say(*SUPPLIERS, *CHANGES_ELSEWHERE)
    everything = texts(agent, "Who supplies the user's timber now?")
    monkeypatch.setattr(reranking, "_BEST", 2)
    found = texts(agent, "Who supplies the user's timber now?")
    assert "Larkin" in found[0]
    assert sorted(found) == sorted(everything)


@pytest.mark.parametrize("query", ["?", "the", "user", "🙂", "木材"])
def test_a_query_with_no_telling_word_gives_plain_scores(agent, say, query):
    say(*SUPPLIERS, "👍 👍 👍 👍")
    assert all(0 < hit.score <= 1 for hit in agent.recall(query))


def test_a_remembered_update_comes_first_before_any_cycle(agent, clock):
    for text in ("Deploys go to Heroku.", "Deploys now go to Render.", "Deploys need two approvals."):
        clock.advance(minutes=5)
        agent.remember(text)
    assert texts(agent, "Where do deploys go?")[:2] == ["Deploys now go to Render.", "Deploys go to Heroku."]
