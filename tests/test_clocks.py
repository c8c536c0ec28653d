"""A clock that is set back, or was ahead, changes neither what holds nor whether upkeep goes on."""

import pytest
from helpers import live, report

SAYING = {
    "one conversation": lambda agent, text, _: agent.record("chat", [{"role": "user", "content": text}]),
    "two conversations": lambda agent, text, city: agent.record(city, [{"role": "user", "content": text}]),
    "an attribute": lambda agent, _, city: agent.set_attribute("user", "home", city),
}


@pytest.mark.parametrize("seconds", [2, 3_600, 365 * 86_400])
@pytest.mark.parametrize("second", SAYING)
@pytest.mark.parametrize("first", SAYING)
def test_what_is_said_after_the_clock_was_set_back_still_wins(make_agent, clock, first, second, seconds):
    with make_agent() as earlier:
        SAYING[first](earlier, "I live in Lisbon.", "Lisbon")
    clock.advance(seconds=-seconds)
    agent = make_agent()
    SAYING[second](agent, "Actually, I moved to Porto.", "Porto")
    assert agent.entity("user").attributes["home"] == "Porto"
    agent.refine()
    assert agent.entity("user").attributes["home"] == "Porto"


def test_a_note_remembered_after_the_clock_was_set_back_is_not_taken_for_the_older(agent, clock):
    old = agent.remember("The user lives in Lisbon.")
    clock.advance(days=-1)
    new = agent.remember("The user lives in Porto.")
    agent.refine()
    assert old.when < new.when and new.text in live(agent)


def test_a_given_time_and_another_memory_keep_theirs(agent, clock):
    agent.remember("Kai bakes bread.")
    clock.advance(days=-1)
    assert agent.remember("Mia rows.", "other").when == clock.now
    assert agent.remember("Mia rows.", at=clock.now).when == clock.now
    agent.record("chat", [{"role": "user", "content": "Hello.", "at": "2020-01-01"}])
    assert agent.conversation("chat").messages[0].at.year == 2020


@pytest.mark.parametrize("ran", [True, False])
def test_a_clock_that_was_a_year_ahead_does_not_stop_the_schedule(agent, clock, ran):
    clock.advance(days=365)
    agent.schedule_refine_cycle(interval_hours=24)
    if ran:
        agent.refine_due()
    clock.advance(days=-365)
    agent.remember("Mia rows."), agent.remember("Mia rows.")
    assert report(agent.refine_due(), "merge").changes == {"merge_notes": 1}
    assert "next cycle is due at 2026-06-02" in agent.refine_due().detail


def test_a_clock_that_is_a_little_behind_does_not_repeat_a_cycle(agent, clock):
    agent.schedule_refine_cycle(interval_hours=24)
    agent.refine_due()
    clock.advance(seconds=-30)
    assert "next cycle is due" in agent.refine_due().detail
