"""The cycle: its report, dry runs, limits, failures, and writes that race with it."""

import json

import pytest
from helpers import between_plan_and_apply, live, planned, report, sql, statuses, unfinished

from memtend import Change, Job, NotFoundError, update
from memtend.jobs.merge.folding import Folding

NAMES = ["Yara", "Omar", "Lena", "Theo"]  # with more, the fake embedder puts no rewording among a note's neighbours


def rewordings(agent, judge, names=NAMES, memory_id=None):
    """For each name, two notes that only the judge can call duplicates."""
    for name in names:
        pair = f"{name} rows on Sundays.", f"On Sundays {name} goes rowing."
        judge.agree(*pair)
        for text in pair:
            agent.remember(text, memory_id)


def messy(make_agent, judge):
    agent = make_agent()
    rewordings(agent, judge, NAMES[:3])
    for _ in range(3):
        agent.remember("Kai collects stamps.")
        agent.remember("Ida keeps bees.", "other")
        agent.remember("Kai lost a glove.", kind="episodic", at="2025-01-01")
    agent.remember("Mia lives in Paris.", at="2026-01-01")
    agent.remember("Mia lives in Berlin.", at="2026-02-01")
    agent.remember("### Next steps")
    make_agent(embedder=None).remember("Zoe tunes pianos.")
    return agent


def test_the_report_lists_the_jobs_in_order_and_is_stored(make_agent, judge, clock):
    run = messy(make_agent, judge).refine()
    order = """verify entities stated_facts merge propagation summarize toolbox skill_staleness promotion skill_review
    persona_learning compact decay retention"""
    assert [job.name for job in run.jobs] == order.split()
    assert [(job.name, job.status, job.changes, job.waiting) for job in run.jobs if job.changes or job.waiting] == [
        ("merge", "done", {"merge_notes": 9, "supersede_note": 1}, 0),
        ("compact", "done", {"re_embed_notes": 1}, 0),
        ("decay", "done", {"decay_note": 1}, 0),
        ("retention", "done", {}, 1),
    ]
    assert run.run_id.startswith("refine-")
    assert (run.status, run.trigger, run.changed, run.waiting, run.tokens) == ("done", "manual", 12, 1, 0)
    assert run.started_at == run.finished_at == clock.now
    assert [(entry.kind, entry.job, entry.summary) for entry in run.pending] == [
        ("retention", "retention", "1 suppress_note")
    ]
    [line] = [item for item in report(run, "merge").items if item.startswith("supersede_note (applied)")]
    assert line.index('"Mia lives in Paris."') < line.index('"Mia lives in Berlin."')
    assert json.loads(json.dumps(run.to_dict()))["changed"] == 12
    later = make_agent().refine()
    assert make_agent().refine_runs() == [later, run]


@pytest.mark.parametrize("limits", [{}, {"max_changes": 2}, {"max_judge_passes": 2}, {"auto_apply": False}], ids=str)
def test_a_dry_run_plans_exactly_what_the_real_run_does(make_agent, judge, limits):
    agent = messy(make_agent, judge).configure(memory_consolidation=limits)
    for _ in range(12):
        dry, again = agent.refine(dry_run=True), agent.refine(dry_run=True)
        asked = len(judge.pairs)
        real = agent.refine()
        assert planned(agent, dry) == planned(agent, again) == planned(agent, real)
        assert [job.remaining for job in dry.jobs] == [job.remaining for job in real.jobs]
        assert len(judge.pairs) == asked
        if real.status == "done":
            break
    assert real.status == "done"


def test_a_dry_run_stores_only_its_report_and_the_verdicts(make_agent, judge, db):
    agent = messy(make_agent, judge)
    tables = ["notes", "vectors", "note_terms", "memories WHERE seq > 0", "cursors", "refusals", "markers", "marks"]
    before = [sql(db, f"SELECT * FROM {table}") for table in tables]
    run = agent.refine(dry_run=True)
    assert [sql(db, f"SELECT * FROM {table}") for table in tables] == before
    assert agent.pending() == []
    assert [entry for note in agent.notes() for entry in agent.history(note.id)] == []
    assert agent.refine_runs() == [run]
    assert report(run, "merge").changes == {"would_merge_notes": 9, "would_supersede_note": 1}
    assert report(run, "retention").changes == {"planned_suppress_note": 1}
    assert [entry.plan_id for entry in run.pending] == [None]


@pytest.mark.parametrize("days", [0, 2])
def test_a_cycle_over_an_unchanged_store_calls_no_model(make_agent, judge, embedder, clock, days):
    agent = messy(make_agent, judge)
    agent.refine()
    agent.refine()  # looks at the note that had no vector before
    agent.recall("stamps")
    clock.advance(days=days)
    judge.error = embedder.error = AssertionError("a model was called")
    run = make_agent().refine()
    assert (run.status, run.changed) == ("done", 0)


def test_a_new_note_costs_no_verdict_on_the_old_ones(agent, judge):
    rewordings(agent, judge, NAMES[:3])
    agent.refine()
    judge.pairs.clear()
    rewordings(agent, judge, ["Ravi"])
    assert agent.refine().changed == 1
    assert judge.pairs
    assert all("Ravi" in text for pair in judge.pairs for text in pair)


def test_the_change_limit_holds_over_all_memories_and_the_rest_follows(make_agent):
    agent = make_agent(memory_consolidation={"max_changes": 2})
    for memory_id in ["a"] * 4 + ["b"] * 3:
        agent.remember("Mia rows.", memory_id)
    runs = [agent.refine() for _ in range(3)]
    assert [(run.status, run.changed, report(run, "merge").remaining) for run in runs] == [
        ("partial", 2, 3),
        ("partial", 2, 1),
        ("done", 1, 0),
    ]
    assert live(agent, "a") == live(agent, "b") == ["Mia rows."]


def test_the_judge_limit_holds_and_later_cycles_finish_without_asking_twice(make_agent, judge):
    agent = make_agent(memory_consolidation={"max_judge_passes": 2})
    rewordings(agent, judge)
    runs = [report(agent.refine(), "merge") for _ in range(8)]
    assert runs[0].remaining > 0
    assert max(run.judge_passes for run in runs) == 2
    assert (runs[-1].status, len(live(agent))) == ("done", len(NAMES))
    assert len(judge.pairs) == len(set(judge.pairs))


def test_a_cycle_after_a_partial_one_looks_only_at_what_was_left_or_is_new(make_agent, judge, monkeypatch):
    agent = make_agent(memory_consolidation={"max_judge_passes": 2})
    agent.remember("The staging database listens on port 5432.")
    rewordings(agent, judge, NAMES[:3])
    assert agent.refine().status == "partial"
    new = agent.remember("Mia keeps bees.")
    fresh, start = set(), Folding.__init__
    monkeypatch.setattr(
        Folding, "__init__", lambda self, group, *rest: fresh.update(group.fresh) or start(self, group, *rest)
    )
    reopened = make_agent()
    while reopened.refine().status == "partial":
        pass
    assert new.id in fresh
    assert agent.notes()[0].id not in fresh
    assert len(live(agent)) == 5


def test_updates_that_were_left_over_follow_in_later_cycles(make_agent):
    agent = make_agent(memory_consolidation={"max_changes": 1})
    for name in NAMES[:3]:
        agent.remember(f"{name} lives in Lisbon.", at="2025-01-01")
        agent.remember(f"{name} lives in Porto.", at="2025-06-01")
    assert [agent.refine().status for _ in range(3)] == ["partial", "partial", "done"]
    assert live(agent) == [f"{name} lives in Porto." for name in NAMES[:3]]


def test_a_failed_judge_is_reported_and_its_work_stays_due(agent, judge):
    rewordings(agent, judge, ["Yara"])
    judge.error = TimeoutError("no answer")
    run = agent.refine()
    merge = report(run, "merge")
    assert (run.status, merge.status, merge.remaining) == ("partial", "failed", 2)
    assert [error.message for error in merge.errors] == ["TimeoutError: no answer"]
    assert unfinished(run) == {"merge": "failed"}
    assert len(live(agent)) == 2
    judge.error = None
    assert report(agent.refine(), "merge").changes == {"merge_notes": 1}


@pytest.mark.parametrize("verdict", [(1.7, 0.0), (float("nan"), 0.0), (0.99,), "yes"])
def test_an_unusable_verdict_is_a_failure_and_is_not_cached(agent, judge, db, verdict):
    rewordings(agent, judge, ["Yara"])
    judge.script, judge.default = {}, verdict
    assert report(agent.refine(), "merge").status == "failed"
    assert sql(db, "SELECT * FROM verdicts") == []


def test_a_changed_setting_makes_the_next_cycle_look_at_everything_again(agent, judge):
    rewordings(agent, judge, ["Yara"])
    judge.script, judge.default = {}, (0.35, 0.0)
    assert agent.refine().waiting == 0
    run = agent.configure(memory_consolidation={"propose_confidence": 0.3}).refine()
    assert (run.changed, run.waiting) == (0, 1)


def test_one_job_or_one_memory_runs_alone_and_leaves_the_rest_due(agent):
    for memory_id in "aabb":
        agent.remember("Mia rows.", memory_id)
    assert [job.name for job in agent.refine(jobs=["retention", "decay"]).jobs] == ["decay", "retention"]
    assert planned(agent, agent.refine(jobs="merge", memory_id="b"))[0][0] == "b"
    assert [change[0] for change in planned(agent, agent.refine())] == ["a"]
    with pytest.raises(NotFoundError, match="no memory 'c'"):
        agent.refine(memory_id="c")


def test_writes_between_plan_and_apply_survive_and_the_outdated_merge_is_reported(agent):
    def meanwhile():
        agent.remember("Mia has a twin.")
        agent.correct("m2", "Mia drinks mate.")

    for name in ("m1", "m2"):
        agent.remember("Mia drinks rooibos.", id=name)
    between_plan_and_apply(agent, meanwhile)
    run = agent.refine()
    assert live(agent) == ["Mia drinks rooibos.", "Mia has a twin.", "Mia drinks mate."]
    assert (run.changed, agent.note("m1").mentions) == (0, 1)
    [item] = report(run, "merge").items
    assert item.startswith("merge_notes (skipped)")
    assert "m2 was edited since planning" in item


def test_a_note_written_during_a_cycle_is_seen_by_the_next(agent):
    agent.remember("Mia rows.", id="a")
    between_plan_and_apply(agent, lambda: agent.remember("Mia rows.", id="b"))
    assert [agent.refine().changed for _ in range(2)] == [0, 1]


def test_being_recalled_is_no_edit(agent):
    for name in "ab":
        agent.remember("Mia rows.", id=name)
    between_plan_and_apply(agent, lambda: (agent.recall("Mia"), agent.flush()))
    agent.refine()
    assert statuses(agent) == {"a": "live", "b": "merged"}
    assert agent.note("a").recall_count == 1


def test_a_skipped_change_takes_its_dependents_with_it_and_both_are_planned_again(agent):
    for name in "ab":
        agent.remember("Mia lives in Paris.", id=name, at="2026-01-01")
    agent.remember("Mia lives in Berlin.", id="c", at="2026-02-01")
    between_plan_and_apply(agent, lambda: (agent.pin("b"), agent.unpin("b")))
    assert [(c.operation, c.state, c.detail) for c in agent.changes(agent.refine().run_id)] == [
        ("merge_notes", "skipped", "b was edited since planning"),
        ("supersede_note", "skipped", "it builds on a change that was not applied"),
    ]
    agent.refine()
    assert statuses(agent) == {"a": "superseded", "b": "merged", "c": "live"}


def test_an_interrupted_cycle_is_reported_and_frees_its_lease(agent):
    def interrupt():
        raise KeyboardInterrupt

    for name in "ab":
        agent.remember("Mia rows.", id=name)
    between_plan_and_apply(agent, interrupt)
    with pytest.raises(KeyboardInterrupt):
        agent.refine()
    agent.refine()
    assert [(run.status, run.changed) for run in agent.refine_runs()] == [("done", 1), ("failed", 0)]


def test_a_stored_run_opens_with_jobs_that_this_agent_lacks(make_agent):
    def rate(view, settings, now):
        return [Change("rate", "it matters", (update(note, importance=1.0),)) for note in view.fresh()]

    agent = make_agent().add_job(Job("rating", rate))
    agent.remember("Mia rows.")
    agent.refine()
    assert report(make_agent().refine_runs()[0], "rating").changes == {"rate": 1}
