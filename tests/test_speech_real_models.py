"""Updates as people word them, with the default embedder and judge."""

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
