"""Users' own jobs get the same view, limits, review and undo as the built-in ones."""

from dataclasses import replace
from datetime import datetime

import pytest
from helpers import approve_all, found, live, planned, report, statuses, unfinished, waiting

from memtend import Change, InputError, Job, Note, add, keep, retire, update


def shout(view, settings, now):
    for note in view.fresh():
        if "tea" in note.text:
            yield Change("reword", "house style", (update(note, text=note.text.replace("tea", "chai")),))


def greeting(waits):
    def plan(view, settings, now):
        yield Change("greet", "manners", (add(Note("hi", view.memory_id, "Mia greets in Welsh.", now)),), waits=waits)

    return Job("greeting", plan)


def test_a_job_runs_where_it_was_placed_and_later_jobs_see_its_result(agent):
    agent.remember("Mia drinks tea.", id="a")
    agent.add_job(Job("style", shout), after="merge")
    dry, real = agent.refine(dry_run=True), agent.refine()
    assert [job.name for job in real.jobs][3:6] == ["merge", "style", "propagation"]
    assert [change[1] for change in planned(agent, real)] == ["reword", "re_embed_notes"]
    assert planned(agent, dry) == planned(agent, real)


def test_a_rewritten_text_is_found_by_its_new_words_until_it_is_undone(make_agent):
    agent = make_agent(embedder=None).add_job(Job("style", shout))
    agent.remember("Mia drinks tea.", id="a")
    run = agent.refine()
    assert (found(agent, "chai"), found(agent, "tea")) == (["a"], [])
    agent.undo(run.run_id)
    agent.refine()
    assert (found(agent, "chai"), found(agent, "tea")) == ([], ["a"])


def test_the_views_search_shows_the_draft_and_counts_as_no_recall(make_agent):
    seen = []

    def look(view, settings, now):
        seen.extend([hit.id for hit in view.search(word)] for word in ("tea", "chai", "Welsh"))
        return ()

    agent = make_agent(embedder=None).add_job(Job("style", shout)).add_job(greeting(False)).add_job(Job("look", look))
    for name in "ab":
        agent.remember("Mia drinks tea.", id=name)
    agent.refine(dry_run=True)
    assert seen == [["a"], ["a"], ["hi"]]  # "tea" is still in the merged copy
    assert [note.recall_count for note in agent.notes()] == [0, 0]


def test_a_job_that_is_not_timed_runs_only_on_a_memory_that_changed(agent, clock):
    calls = []
    agent.add_job(Job("count", lambda view, settings, now: calls.append(len(view.fresh())) or ()))
    agent.remember("Mia rows.")
    agent.refine()
    clock.advance(days=2)
    agent.refine()
    agent.remember("Kai bakes.")
    agent.refine()
    assert calls == [1, 1]


@pytest.mark.parametrize("decision", ["waiting", "rejected", "undone"])
def test_a_new_note_is_proposed_only_once(agent, decision):
    agent.add_job(greeting(waits=True)).remember("Mia rows.")
    plan_id = agent.refine().pending[0].plan_id
    if decision == "rejected":
        agent.reject(plan_id)
    elif decision == "undone":
        approve_all(agent)
        agent.undo(plan_id)
    agent.remember("Kai bakes.")
    run = agent.refine()
    assert (run.status, run.waiting, live(agent)) == ("done", 0, ["Mia rows.", "Kai bakes."])


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize("held", ["waits", "refused"])
def test_a_change_that_is_held_takes_its_declared_dependents_with_it(agent, held, dry_run):
    def plan(view, settings, now):
        one, other = view.notes()
        first = retire("suppress_note", one, "suppressed", "noise", now, waits=True)
        yield first
        yield Change("rate", "it stands alone", (update(other, importance=1.0),), depends_on=(first.change_id,))

    agent.remember("### Next steps" if held == "refused" else "Mia rows.")
    agent.remember("Kai bakes.")
    for entry in agent.refine().pending:
        agent.reject(entry.plan_id)
    assert agent.add_job(Job("pair", plan)).refine(dry_run).changed == 0


def test_a_failure_stops_only_the_jobs_that_need_it_and_keeps_whole_changes(agent):
    def fail(view, settings, now):
        yield from shout(view, settings, now)
        raise KeyError("boom")

    agent.add_job(Job("failing", fail), after="merge").add_job(replace(greeting(False), needs=("failing",)))
    agent.remember("Mia drinks tea.")
    run = agent.refine()
    assert (unfinished(run), run.jobs[-1].status) == ({"failing": "failed"}, "skipped")
    assert (run.status, live(agent)) == ("partial", ["Mia drinks chai."])


def change(*edits, operation="edit"):
    return Change(operation, "a test", edits)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda a, b, now: "a string", "must yield Change objects"),
        (lambda a, b, now: change(), "at least one edit"),
        (lambda a, b, now: change(keep(a), operation=None), "operation must be text"),
        (lambda a, b, now: change(keep(a), operation="purge_note"), "may not purge"),
        (lambda a, b, now: change(keep(a), update(a, pinned=True)), "one note twice"),
        (lambda a, b, now: change(update(a, memory_id="other")), "not their form, id, memory_id"),
        (lambda a, b, now: change(add(Note("n", "other", "Hello there.", now))), "the memory it is reading"),
        (lambda a, b, now: change(update(a, text="")), "text: is empty"),
        (lambda a, b, now: change(update(a, kind=None)), "give kind as a note holds it"),
        (lambda a, b, now: change(update(a, at="2026-01-01")), "give at as a note holds it"),
        (lambda a, b, now: change(update(a, at=datetime(2026, 1, 1))), "give at as a note holds it"),
        (lambda a, b, now: change(update(replace(a, version=7), pinned=True)), "does not fit the view"),
        (lambda a, b, now: retire("edit", a, "merged", "a test", now, replaced_by="a"), "replaced_by"),
        (lambda a, b, now: retire("edit", a, "merged", "a test", now, keep(b), replaced_by="b"), "replaced_by"),
    ],
)
def test_a_bad_change_fails_its_job_and_not_the_cycle(agent, make, message):
    agent.add_job(Job("bad", lambda view, settings, now: [make(*view.memory.notes, now)]))
    for name in "ab":
        agent.remember("Mia rows.", id=name)
    [error] = report(agent.refine(), "bad").errors
    assert message in error.message
    assert (statuses(agent), waiting(agent)) == ({"a": "live", "b": "merged"}, [])


@pytest.mark.parametrize(
    ("job", "after", "message"),
    [
        (Job("merge", shout), None, "already a job named 'merge'"),
        (Job("style", shout), "compat", "did you mean 'compact'"),
        (Job("style", shout, needs=("decai",)), None, "did you mean 'decay'"),
        (Job("style", shout, needs=("decay",)), "merge", "must run after 'decay'"),
        (shout, None, "must be a Job"),
    ],
)
def test_a_job_that_cannot_be_placed_is_refused(agent, job, after, message):
    with pytest.raises(InputError, match=message):
        agent.add_job(job, after=after)
