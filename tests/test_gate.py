"""The gate holds the changes that break a check, and only those."""

import pytest
from helpers import approve_all, found, live, planned, report, statuses, waiting

from memtend import Job
from memtend.records.change import Change, add, keep, retire
from memtend.records.note import Note

FILLER = [f"Shelf {number} holds box {number + 500}." for number in range(100, 140)]


def planting(*plans):
    """A job that yields `plan(view, now)` for each of `plans`."""
    return Job("planted", lambda view, settings, now: filter(None, (plan(view, now) for plan in plans)))


def dropping(note_id, status="suppressed", replaced_by=None):
    def plan(view, now):
        note = view.memory.get(note_id)
        kept = [keep(view.memory.get(replaced_by))] if replaced_by else []
        change = retire("drop", note, status, "it looked useless", now, *kept, replaced_by=replaced_by)
        return change if note.status == "live" else None

    return plan


def adding(note_id, text):
    return lambda view, now: Change("add", "it was heard", (add(Note(note_id, view.memory_id, text, now)),))


@pytest.fixture
def stocked(agent):
    for number, text in enumerate(FILLER):
        agent.remember(text, id=f"shelf{number}")
    agent.remember("Teo is allergic to peanuts.", id="allergy")
    return agent


def test_one_harmful_change_among_good_ones_is_held_and_the_report_names_its_check(stocked):
    for text in FILLER[:20]:
        stocked.remember(text)
    check = stocked.add_check("What is Teo allergic to?", answer="peanuts")
    stocked.add_check("What does shelf 100 hold?", expect="shelf0")
    plans = [dropping(f"shelf{number}") for number in range(20, 40)]
    stocked.add_job(planting(*plans[:7], dropping("allergy"), *plans[7:]))
    preview = stocked.refine(dry_run=True)
    assert stocked.pending() == []
    run = stocked.refine()
    assert planned(stocked, preview) == planned(stocked, run)
    assert (run.changed, run.waiting) == (40, 1)
    (held,) = waiting(stocked)
    assert held.targets[0] == "allergy"
    (line,) = [item for item in report(run, "planted").items if "held" in item]
    assert check.id in line
    assert check.question in line
    assert stocked.run_checks().passed == 2
    again = stocked.refine()
    assert (again.changed, again.waiting) == (0, 0)
    approve_all(stocked)
    assert statuses(stocked)["allergy"] == "suppressed"


def test_each_of_several_harmful_changes_is_held(stocked):
    for number in (3, 17, 18):
        stocked.add_check(f"What does shelf {100 + number} hold?", expect=f"shelf{number}")
    stocked.add_job(planting(*(dropping(f"shelf{number}") for number in range(30))))
    assert stocked.refine().changed == 27
    assert [change.targets[0] for change in waiting(stocked)] == ["shelf3", "shelf17", "shelf18"]


def test_of_two_changes_that_harm_only_together_the_second_is_held(stocked):
    stocked.remember("Peanuts make Teo ill.", id="ill")
    stocked.add_check("Teo allergic or ill?", answer="peanuts")
    stocked.add_job(planting(dropping("allergy"), dropping("ill")))
    stocked.refine()
    assert [change.targets[0] for change in waiting(stocked)] == ["ill"]


def test_a_change_that_a_later_one_makes_up_for_is_not_held(stocked):
    stocked.add_check("What is Teo allergic to?", answer="peanuts")
    stocked.add_check("What does shelf 100 hold?", expect="shelf0")
    stocked.add_job(
        planting(dropping("allergy"), dropping("shelf0"), adding("new", "Teo is very allergic to peanuts."))
    )
    stocked.refine()
    assert [change.targets[0] for change in waiting(stocked)] == ["shelf0"]


def test_a_new_note_that_brings_a_forbidden_answer_is_held_with_what_builds_on_it(stocked):
    stocked.add_check("What is Teo allergic to?", forbid_answer="nothing")
    text = "Teo is allergic to nothing."
    stocked.add_job(planting(adding("new", text), dropping("allergy", "superseded", "new")))
    preview, run = stocked.refine(dry_run=True), stocked.refine()
    assert [state for *_, state in planned(stocked, run)] == ["waiting", "skipped"]
    assert planned(stocked, preview) == planned(stocked, run)
    assert text not in live(stocked)
    assert statuses(stocked)["allergy"] == "live"


def test_a_check_that_already_failed_holds_nothing(stocked):
    stocked.add_check("What is Teo allergic to?", answer="shellfish")
    stocked.add_job(planting(dropping("allergy")))
    assert stocked.refine().waiting == 0


def test_a_merged_note_is_found_in_its_survivor(stocked):
    copy = stocked.remember("Teo is allergic to peanuts.")
    stocked.add_check("What is Teo allergic to?", expect=copy)
    assert (stocked.refine().changed, stocked.run_checks().passed) == (1, 1)


def test_removing_the_check_frees_what_it_held(agent):
    old = agent.remember("Teo lives in Ghent.", at="2026-01-01")
    check = agent.add_check("Where does Teo live?", answer="Ghent")
    agent.remember("Teo lives in Turku.", at="2026-03-01")
    assert agent.refine().waiting == 1
    agent.remove_check(check.id)
    agent.refine()
    assert (agent.note(old.id).status, agent.pending()) == ("superseded", [])


def test_a_retention_rule_approved_in_advance_is_held_too(agent, clock):
    agent.remember("The invoice total is 99.", category="tool_output", id="total")
    agent.add_check("invoice total", expect="total")
    agent.approve_rule("tool_output", "ana")
    clock.advance(days=40)
    agent.refine()
    assert [(change.operation, change.approver) for change in waiting(agent)] == [("archive_note", None)]


@pytest.mark.parametrize("survivor", ["Shelf 100 holds box 600.", "Teo keeps a shelf of books."])
def test_with_no_checks_a_merge_into_a_note_that_says_something_else_is_held(stocked, survivor):
    for drink in "tea coffee milk cocoa cider juice water soda beer wine kefir".split():
        stocked.remember(f"Teo is allergic to {drink}.")
    stocked.remember(survivor + " Really.", id="other")
    stocked.add_job(planting(dropping("allergy", "merged", "other")))
    stocked.refine(jobs="planted")
    (held,) = waiting(stocked)
    assert "no longer find" in held.reason


def test_the_gate_can_be_turned_off(stocked):
    stocked.configure(memory_consolidation={"gate": False})
    stocked.add_check("What is Teo allergic to?", answer="peanuts")
    stocked.add_job(planting(dropping("allergy")))
    assert stocked.refine().changed == 1


def test_the_gate_embeds_nothing_and_counts_no_recall(stocked, embedder):
    stocked.add_check("What is Teo allergic to?", answer="peanuts")
    stocked.remember(FILLER[0])
    embedder.texts.clear()
    assert stocked.refine().changed == 1
    stocked.run_checks()
    assert embedder.texts == []
    assert not any(note.recall_count for note in stocked.notes())
    hits = found(stocked, "What is Teo allergic to?")
    assert hits and all(hit.startswith(("shelf", "allergy")) for hit in hits)


def test_a_check_guards_only_its_own_memory(agent):
    for memory in ("ann", "bo"):
        agent.remember("Teo is allergic to peanuts.", memory, id="allergy")
    agent.add_check("allergic", "ann", expect="allergy")
    agent.add_job(planting(dropping("allergy")))
    agent.refine()
    assert (live(agent, "ann"), live(agent, "bo")) == (["Teo is allergic to peanuts."], [])
