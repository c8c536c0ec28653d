"""More pairs than one cycle's judge passes reach."""

from itertools import islice, permutations

import pytest
from fakes import FakeJudge

from memtend.drafts import relating
from memtend.jobs.merge.group import Group

NOTES = [
    f"Ann {' '.join(words)} prefers tea." for words in permutations("really truly firmly plainly gladly".split(), 3)
]
BUDGET = {"max_judge_passes": 60}


def filled(make_agent, name, judge, count=None, **settings):
    agent = make_agent(name, judge=judge, memory_consolidation=settings)
    for number, text in enumerate(islice(NOTES, count)):
        agent.remember(text, id=f"n{number}")
    return agent


def worked_off(agent_for_a_cycle):
    """What each cycle changed, proposed and left."""
    runs = []
    while len(runs) < 30 and (not runs or runs[-1].status != "done"):
        runs.append(agent_for_a_cycle().refine(jobs="merge"))
    assert runs[-1].status == "done"
    return [(run.changed, run.waiting, run.jobs[0].remaining) for run in runs]


def test_one_process_works_it_off_as_many_would_and_relates_fewer_pairs(make_agent, monkeypatch):
    related, relate = [], relating.relate
    monkeypatch.setattr(relating, "relate", lambda pairs, questions: related.extend(pairs) or relate(pairs, questions))
    judges = FakeJudge((0.7, 0.0)), FakeJudge((0.7, 0.0))
    kept = filled(make_agent, "kept", judges[0], **BUDGET)
    filled(make_agent, "reopened", judges[1], **BUDGET)
    by_one, in_one = worked_off(lambda: kept), len(related)
    assert worked_off(lambda: make_agent("reopened", judge=judges[1])) == by_one
    assert len(by_one) > 2 and in_one < len(related) - in_one
    assert judges[0].pairs == judges[1].pairs and len(set(judges[0].pairs)) == len(judges[0].pairs)


def test_every_pair_gets_its_turn(make_agent):
    slowly, at_once = FakeJudge(), FakeJudge()
    agent = filled(make_agent, "slowly", slowly, **BUDGET)
    worked_off(lambda: agent)
    assert filled(make_agent, "at-once", at_once).refine(jobs="merge").status == "done"
    assert set(slowly.pairs) == set(at_once.pairs)


def test_notes_whose_pairs_were_all_answered_are_not_paired_again(make_agent, monkeypatch):
    agent = make_agent(judge=FakeJudge((0.7, 0.0)), memory_consolidation={"max_judge_passes": 4})
    for name in ("Ann rows", "Ben sails", "Cleo paints", "Dov cooks"):
        agent.remember(f"{name} gladly."), agent.remember(f"{name} happily.")
    first = agent.refine(jobs="merge")
    fresh, start = [], Group.__init__
    monkeypatch.setattr(Group, "__init__", lambda self, *rest: start(self, *rest) or fresh.append(self.fresh))
    assert first.status == "partial" and first.waiting == 2
    worked_off(lambda: agent)
    assert len(fresh[0]) == 4 and sum(run.waiting for run in agent.refine_runs()) == 4


def test_a_new_threshold_holds_for_what_was_related_before(make_agent):
    agent = filled(make_agent, "test", FakeJudge((0.3, 0.0)), **BUDGET)
    assert [agent.refine(jobs="merge").waiting for _ in range(2)] == [0, 0]
    agent.configure(memory_consolidation={"propose_confidence": 0.2})
    assert agent.refine(jobs="merge").waiting > 0


@pytest.mark.parametrize("answers", [1, 5])
def test_the_verdicts_before_a_judge_failed_are_kept(make_agent, answers):
    class Failing(FakeJudge):
        def compare(self, pairs):
            self.error = RuntimeError("out of memory") if len(self.pairs) >= answers else None
            return super().compare(pairs)

    failing, working = Failing(), FakeJudge()
    assert filled(make_agent, "test", failing, count=8).refine(jobs="merge").status == "failed"
    assert make_agent(judge=working).refine(jobs="merge").status == "done"
    assert len(failing.pairs) == answers and working.pairs and set(failing.pairs).isdisjoint(working.pairs)
