"""Who did what, and what became of a cycle's changes: on the desk, in the terminal and in Python."""

import json

import pytest
from desks import desk_of
from helpers import live, report, sql, waiting
from pages import click

from memtend import Job, retire
from memtend.cli.diff import show_change
from memtend.cli.report import show_run


@pytest.fixture
def desk(agent):
    with desk_of(agent) as desk:
        yield desk


@pytest.fixture
def printed(capsys):
    def read(show, what):
        show(what)
        return " ".join(capsys.readouterr().out.split())

    return read


def copies(agent, number, memory_id=None):
    for locker in [*range(number)] * 2:
        agent.remember(f"Locker {locker} holds the spare keys.", memory_id)


def waiting_merges(agent, number):
    agent.configure(memory_consolidation={"auto_apply": False})
    copies(agent, number)
    assert agent.refine().waiting == number


def test_an_undo_is_not_put_down_to_the_approver(agent, desk, clock, printed):
    waiting_merges(agent, 1)
    assert "Approved 1 change" in desk.press("/review", "Approve", by="ana")
    assert len(live(agent)) == 1
    clock.advance(hours=1)
    agent.pin(agent.remember("Mia rows.").id, by="cy")
    clock.advance(days=1)
    assert "Undid 1 change" in desk.press("/cycles", "Undo", by="bo")
    assert len(live(agent)) == 3

    latest, earlier = desk.cards("/review/history")
    assert "Undone by bo 2 Jun 2026, 13:00 UTC" in latest and "approved by ana on 1 Jun 2026, 12:00 UTC" in latest
    assert "by cy" in earlier
    [change] = agent.changes(agent.refine_runs()[0].run_id)
    assert (change.approver, change.at.day, change.undone_by, change.undone_at) == ("ana", 1, "bo", clock.now)
    for line in (printed(show_change, change), change.describe()):
        assert "approved by ana, undone by bo on 2026-06-02 13:00 UTC" in line


def test_an_undone_automatic_cycle_names_who_undid_it(agent, desk, clock, printed):
    copies(agent, 2)
    agent.refine()
    clock.advance(days=1)
    desk.press("/review/history", "Undo", by="bo")
    assert "Partly undone by bo on 2 Jun 2026" in desk.read("/cycles")
    desk.press("/cycles", "Undo this cycle", by="cy")
    assert "Undone by bo and cy, last on 2 Jun 2026" in desk.read("/cycles")
    assert all("applied by a cycle on 1 Jun" in card for card in desk.cards("/review/history"))
    [run] = agent.refine_runs()
    assert (run.since.undone, run.since.undone_by, run.since.undone_at) == (2, ["bo", "cy"], clock.now)
    assert "2 undone by bo and cy on 2026-06-02" in printed(show_run, run)


@pytest.mark.parametrize("kept_as", ["export", "earlier export", "earlier database"])
def test_who_undid_is_kept_and_is_found_in_earlier_formats(make_agent, db, clock, tmp_path, kept_as):
    with make_agent() as agent:
        copies(agent, 2)
        run_id = agent.refine().run_id
        clock.advance(days=1)
        agent.undo(agent.changes(run_id)[0].change_id, "bo")
        before, lines = agent.changes(run_id), [json.loads(line) for line in agent.export()]
    if kept_as == "earlier database":
        for column in ("undone_by", "undone_at"):
            sql(db, f"ALTER TABLE changes DROP COLUMN {column}")
        sql(db, "UPDATE memtend_version SET version_num = '0011'")
        later = make_agent()
    else:
        for change in (line["change"] for line in lines if "change" in line and kept_as == "earlier export"):
            del change["undone_by"], change["undone_at"]
        (tmp_path / "all.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        later = make_agent("copy")
        later.import_files(tmp_path / "all.jsonl")
    assert later.changes(run_id) == before
    assert [(change.undone_by, change.undone_at) for change in before] == [("bo", clock.now), (None, None)]


def test_erasing_a_memory_takes_its_owners_name_from_an_undo(agent):
    copies(agent, 1, "mia@example.org")
    agent.undo(agent.refine().run_id, "mia@example.org")
    agent.erase(memory_id="mia@example.org")
    assert "mia@" not in "".join(agent.export())


def test_a_cycle_counts_what_was_approved_as_changed(agent, desk, printed):
    waiting_merges(agent, 3)
    assert "0 changed 3 waiting" in desk.read("/cycles")
    for label in ("Approve", "Approve", "Reject"):
        desk.press("/review", label)
    page = desk.read("/cycles")
    assert "2 changed 1 rejected" in page and "changed, 2 on approval 2 waiting 0" in page
    [run] = agent.refine_runs()
    assert (run.since.approved, run.since.rejected, run.since.waiting) == (2, 1, 0)
    line = printed(show_run, run)
    assert "2 changed (2 on approval), 0 waiting, 1 rejected" in line and "3 waiting" not in line


def test_an_idle_cycle_does_not_say_that_all_is_well_while_changes_wait(agent, desk):
    waiting_merges(agent, 1)
    agent.refine()
    assert "Earlier findings still wait" in desk.read("/cycles")


@pytest.mark.parametrize("how", ["False alarm", "Resolved", "lapses"])
def test_a_closed_flag_shows_its_note(agent, desk, printed, how):
    note = agent.remember("Mia owns a yacht.", source="lost")
    agent.verify_notes()
    [flag] = agent.flags()
    if how == "lapses":
        agent.correct(note.id, "Mia owns a canoe.")
        agent.refine()
    else:
        desk.press("/review/flags", how)
    closing = agent.history(flag.flag_id)[-1]
    card = desk.cards("/review/history")[0]
    assert card.startswith("Flag ") and flag.detail in card
    for shown in (card, printed(show_change, closing), closing.describe()):
        assert note.text in shown and note.id not in shown
    agent.erase(note_id=note.id)
    assert "yacht" not in desk.read("/review/history") + str(agent.history(flag.flag_id))


def test_closing_a_flag_can_be_taken_back_from_its_toast(agent, desk):
    agent.remember("Mia owns a yacht.", source="lost")
    agent.verify_notes()
    [flag] = agent.flags()
    toast = click(desk.client, desk.client.get("/review/flags"), "False alarm")
    assert agent.flags() == []
    assert "Undid 1 change" in click(desk.client, toast, "Undo").text
    assert agent.flags() == [flag]


def test_an_offer_to_erase_is_listed_though_its_note_is_out_of_recall(agent, desk):
    for text in ("I live in Oslo.", "Please forget that I live in Oslo."):
        agent.record("chat", [{"role": "user", "content": text}])
        agent.flush()
    assert live(agent) == []
    cards = desk.cards("/review/flags")
    assert len(cards) == len(agent.flags()) == agent.browse.review_counts().flags > 0
    assert all("asked to have it forgotten" in card and "Oslo" in card and "note-" not in card for card in cards)


def test_history_and_flags_keep_to_the_chosen_memory(agent, desk):
    for user in ("mia", "teo"):
        agent.remember(f"{user} owns a yacht.", user, source="lost")
    agent.verify_notes()
    for path in ("/review/history", "/review/flags"):
        [card] = desk.cards(f"{path}?memory=teo")
        assert "teo owns" in card and len(desk.cards(path)) == 2


def test_a_report_lists_a_flag_in_words_that_erasure_reaches(agent, desk, printed):
    agent.set_attribute("Mara", "office", "Rotterdam", "ann", at="2024-03-01")
    note = agent.remember("Send Mara's parcels to her office in Rotterdam.", "ann")
    agent.set_attribute("Mara", "office", "Ghent", "ann", at="2025-02-01")
    run, [flag] = agent.refine(), agent.flags()
    for shown in (desk.read("/cycles"), printed(show_run, run), *report(run, "propagation").remarks):
        assert f'lagged "{note.text}" because it still says' in shown
        assert flag.flag_id not in shown and note.id not in shown
    assert "parcels" not in str(agent.browse.reports("someone else", 1))
    agent.erase(note_id=note.id)
    assert "parcels" not in desk.read("/cycles") + str(agent.refine_runs()) + "".join(agent.export())


@pytest.mark.parametrize("id", [None, "a", "it"])
def test_why_a_change_was_skipped_names_the_note_by_its_words(agent, desk, printed, id):
    note = agent.remember("Box 1 is in the attic.", id=id)

    def plan(view, settings, now):
        yield retire("suppress_note", note, "suppressed", "a test", now, waits=True)

    agent.add_job(Job("proposing", plan)).refine(jobs="proposing")
    [change] = waiting(agent)
    agent.pin(note.id)
    toast = desk.press("/review", "Approve")
    [skipped] = agent.changes(change.run_id)
    for shown in (toast, desk.read("/review/history"), printed(show_change, skipped)):
        assert '"Box 1 is in the attic." was edited since planning' in shown
    assert skipped.why.startswith("a test; ")


def test_a_held_change_names_its_check_by_the_question(agent, desk):
    check = agent.add_check("Where does Dana live?", expect=agent.remember("Dana lives in Oslo.", at="2026-01-05"))
    agent.remember("Dana lives in Turku.", at="2026-03-01")
    agent.refine()
    [card] = desk.cards("/review")
    assert 'it breaks the check "Where does Dana live?"' in card and check.id not in card
