"""To-dos and reports of a moment among an agent's own notes: proposed, and never applied."""

import pytest


def proposed(agent, *notes):
    for number, text in enumerate(notes):
        agent.remember(text, id=f"m{number}", at=f"2026-03-0{number + 1}")
    agent.refine(jobs=["decay", "retention"])
    assert {note.status for note in agent.notes()} == {"live"}
    return {change.targets: change.rule for plan in agent.pending() for change in plan.changes}


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Dev server running on port 4100 (PID 7731)", "status_report"),
        ("HEARTBEAT_OK", "status_report"),
        ("No changes since the last check.", "status_report"),
        ('Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3', "status_report"),
        ("TODO: send the draft to Oona by March 9", "passed_plan"),
        ("Reminder: call the supplier tomorrow", "passed_plan"),
        ("TODO: renew the lease by 2026-09-01", None),
        ("TODO: add CSV export", None),
        ("Remember to water the ferns on Fridays.", None),
        ("Remember to run the linter before every commit.", None),
        ("Oona has a dentist appointment on March 9.", None),
        ("The PID file is kept in /var/run/larder.", None),
        ("The contract promises an uptime of 99.9%.", None),
        ("Reply HEARTBEAT_OK if nothing needs attention.", None),
        ("Oona wants no new dependencies in the core package.", None),
        ("Exit code 3 means that the config is missing.", None),
        ("Teo is currently working at a bakery in Ghent.", None),
        ('Traceback (most recent call last):\n  File "a.py"\nKeyError: 3\nThis means the cache is stale.', None),
    ],
)
def test_what_had_its_day_is_proposed_and_what_lasts_is_not(agent, text, rule):
    assert proposed(agent, text) == ({("m0",): rule} if rule else {})


@pytest.mark.parametrize(
    ("task", "later", "done"),
    [
        ("[ ] Install the gh CLI", "Installed the gh CLI and logged in.", True),
        ("Need to send the contract to Oona.", "Teo sent the contract to Oona.", True),
        ("[ ] Install the gh CLI", "Installed the aws CLI.", False),
        ("[ ] Install the gh CLI", "The gh CLI is not installed.", False),
        ("[ ] Install the gh CLI", "The gh CLI should be installed first.", False),
        ("[ ] Install the gh CLI", "Read how to install the gh CLI.", False),
        ("TODO: pay invoice 41", "Paid invoice 42.", False),
    ],
)
def test_a_to_do_is_finished_only_by_a_report_of_that_very_deed(agent, task, later, done):
    assert proposed(agent, task, later) == ({("m0", "m1"): "finished_task"} if done else {})


def test_an_earlier_report_finishes_nothing(agent):
    assert proposed(agent, "Rotated the signing key.", "TODO: rotate the signing key") == {}


def test_an_approval_takes_the_to_do_out_of_recall_and_can_be_undone(agent):
    proposed(agent, "[ ] Install the gh CLI", "Installed the gh CLI.")
    (plan,) = agent.pending()
    agent.approve(plan.plan_id, "ana")
    assert [hit.id for hit in agent.recall("gh CLI")] == ["m1"]
    agent.undo(plan.plan_id)
    assert agent.note("m0").status == "live"


def test_an_approval_in_advance_of_passing_states_does_not_cover_what_a_model_takes_for_a_report(agent):
    agent.approve_rule("passing_state", "ana")
    assert proposed(agent, "No changes since the last check.") == {("m0",): "status_report"}
