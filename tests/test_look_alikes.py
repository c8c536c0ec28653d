"""A note that only looks like the one that news is of waits for a person, whatever comes later."""

import pytest
from fakes import FakeTrainedJudge
from helpers import live, waiting
from test_trained_judge import EverythingAlike

from memtend import Job, retire
from memtend.models.relation_model import Odds
from memtend.records.change import keep
from memtend.records.operations import SUPERSEDE

JUNO, MOSS = "Juno eats chicken kibble.", "Moss eats chicken kibble."
SALMON, LAMB, BEEF = (f"Switched her to {food} kibble." for food in ("salmon", "lamb", "beef"))


def odds(pair):
    share = 0 if set(pair) == {JUNO, MOSS} else 0.995 if MOSS in pair else 0.999
    return Odds(0, share / 2, 0, share / 2)


@pytest.fixture
def agent(make_agent):
    judge = FakeTrainedJudge()
    judge.weigh = lambda pairs: list(map(odds, pairs))
    agent = make_agent(judge=judge, embedder=EverythingAlike())
    for month, text in enumerate([JUNO, MOSS, SALMON], 1):
        agent.remember(text, id=text, at=f"2026-0{month}-01")
    return agent


@pytest.mark.parametrize("later", [[SALMON], [LAMB, BEEF]], ids=["the news again", "further news"])
def test_later_news_does_not_settle_it(agent, later):
    agent.refine(jobs="merge")
    for month, text in enumerate(later, 4):
        agent.remember(text, id=None if text == SALMON else text, at=f"2026-0{month}-01")
        agent.refine(jobs="merge")
    news = list(dict.fromkeys([SALMON, *later]))
    assert set(live(agent)) == {MOSS, *news}
    assert [change.targets[0] for change in waiting(agent)] == [MOSS, *news[:-1]]


def test_it_waits_if_the_limit_of_changes_puts_it_off(agent):
    agent.configure(memory_consolidation={"max_changes": 1})
    for _ in range(3):
        agent.refine(jobs="merge")
    assert live(agent) == [MOSS, SALMON]
    assert [change.targets[0] for change in waiting(agent)] == [MOSS]


def test_no_job_passes_its_own_waiting_update(agent):
    def plan(view, settings, now):
        juno, moss, salmon = view.notes()
        for winner, waits in ((moss, True), (salmon, False)):
            yield retire(SUPERSEDE, juno, "superseded", "a test", now, keep(winner), replaced_by=winner.id, waits=waits)

    agent.add_job(Job("own", plan)).refine(jobs="own")
    assert len(live(agent)) == 3 and len(waiting(agent)) == 1
