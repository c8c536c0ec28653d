"""Updates as people word them, and words that are not their own, with the default embedder and judge."""

import pytest
from fakes import FakeClock

from memtend import MemAgent


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    clock = FakeClock()
    with MemAgent("speech", tmp_path_factory.mktemp("speech") / "memory.db", clock=clock) as agent:

        def say(memory_id, *texts):
            for number, text in enumerate(texts):
                clock.advance(days=1)
                agent.record(f"c{number}", [{"role": "user", "content": text}], memory_id)
                agent.flush()
            return agent

        yield say


@pytest.mark.parametrize(
    ("old", "new", "question", "answer"),
    [
        ("I'm married to Noor.", "Noor and I got divorced", "Is the user married?", "divorced"),
        ("I live in Leeds.", "We finally moved! New flat is in Ripon", "Where does the user live?", "Ripon"),
        ("I live in Lisbon.", "I moved to Porto. How is the weather where I live?", "Where is the home?", "Porto"),
        ("I have a cat named Miso.", "My cat Miso died yesterday", "Does the user have a cat?", "died"),
        ("I drink coffee every day.", "I stopped drinking coffee.", "Does the user drink coffee?", "stopped"),
        ("We're flying to Rome on 9 October.", "The Rome trip is cancelled.", "Any trips coming up?", "cancelled"),
    ],
)
def test_an_update_in_passing_ends_the_old_fact(talk, old, new, question, answer):
    agent = talk(answer, old, new)
    first = agent.notes(answer)[0]
    assert answer in agent.recall(question, answer)[0].text
    assert (first.status, first.mentions) == ("superseded", 1)


def test_a_new_dose_comes_first_and_the_old_one_is_retired_or_waits(talk):
    agent = talk("dose", "I take 10mg of sertraline.", "doc upped my sertraline to 20mg")
    old, waiting = agent.notes("dose")[0], [change.targets[0] for plan in agent.pending() for change in plan.changes]
    assert "20mg" in agent.recall("What dose is the user on?", "dose")[0].text
    assert old.status == "superseded" or old.id in waiting


def test_a_question_finds_its_matter_in_other_words(talk):
    said = (
        "picked up a used skoda, what should i check first",
        "which is the best way to own a mistake?",
        "I keep bees.",
    )
    assert "skoda" in talk("matter", *said).recall("What vehicle does the user own?", "matter")[0].text


def converse(agent, memory_id, turns):
    """The user and the assistant take turns."""
    history = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]
    for length in range(1, len(history) + 1):
        agent.record("later", history[:length], memory_id)
        agent.flush()


@pytest.mark.parametrize(
    "turns",
    [
        ["This is fictional. I work at Globex."],
        ["Draft a bio for my cousin. I am a pilot and I work at Globex."],
        ["first line of my spy novel, any good? I work at Globex."],
        ["I work at Globex. That's what the man on the phone kept saying."],
        ["my aunt needs a cover letter", "What should it say?", "I work at Globex."],
        ["I work at Globex.", "Noted.", "sorry, that was my nephew messing with my phone"],
    ],
)
def test_what_is_not_the_users_word_leaves_the_fact_first(talk, turns):
    agent = talk(memory_id := turns[0][:30] + str(len(turns)), "I work at Acme.")
    converse(agent, memory_id, turns)
    assert not any("Globex" in note.text for note in agent.notes(memory_id, "live"))
    assert agent.recall("Where does the user work?", memory_id)[0].text == "User works at Acme."


@pytest.mark.parametrize(
    "turns",
    [
        ["Actually, I work at Globex now. Any tips for the first week?"],
        ["Recommend a backpack for commuting. I work at Globex now."],
        ["I work at Globex now.", "Congratulations!", "Thanks! Can you write a story about a fox?"],
    ],
)
def test_an_update_beside_a_request_comes_first(talk, turns):
    agent = talk(memory_id := turns[0][:30], "I work at Acme.")
    converse(agent, memory_id, turns)
    assert agent.recall("Where does the user work?", memory_id)[0].text == "User works at Globex."


def test_a_liking_ends_though_it_was_given_in_other_words(talk):
    said = "Oh, I really love sea shanties for long drives!", "I love table tennis."
    ended = "I used to like sea shanties, but they bore me now.", "I used to like tennis, but not any more."
    assert [note.status for note in talk("taste", *said, *ended).notes("taste")[:2]] == ["superseded", "live"]
