"""A report, the terminal, the desk and tend's findings tell of a change alike."""

import pytest
from helpers import report

from memtend.cli.diff import show_change
from memtend.web.cards import cards


def everywhere(agent, change, capsys):
    show_change(change)
    [card] = cards(agent, [change])
    return change.describe(), capsys.readouterr().out, " ".join(v.text for v in (*card.beside, *card.below))


@pytest.mark.parametrize("id", ["flag-day", "flag-0123456789abcdef", "entity-1", "check-up"])
def test_a_note_is_shown_whatever_its_id(agent, capsys, id):
    agent.remember("Mia lives in Paris.", id=id, at="2026-01-01")
    agent.remember("Mia lives in Berlin.", at="2026-03-01")
    run = agent.refine()
    [change] = agent.history(id)
    for shown in (*everywhere(agent, change, capsys), *report(run, "merge").items):
        assert shown.index("Mia lives in Paris.") < shown.index("Mia lives in Berlin.")


def test_a_flag_is_shown_by_its_note_or_its_finding_and_never_by_its_key(agent, capsys):
    agent.remember("Mia owns a yacht.", source="lost")
    agent.verify_notes()
    [flag] = agent.flags()
    agent.dismiss_flag(flag.flag_id)
    for change, words in zip(agent.history(flag.flag_id), (flag.text, flag.detail), strict=True):
        for shown in everywhere(agent, change, capsys):
            assert words in " ".join(shown.split())
            assert f"{flag.reason} {flag.flag_id}" not in shown


def test_a_restored_note_is_not_said_to_be_kept(agent, capsys):
    note = agent.remember("Mia lives in Paris.")
    agent.correct(note.id, "Mia lives in Rome.")
    agent.restore(note.id)
    line, terminal, _ = everywhere(agent, agent.history(note.id)[-1], capsys)
    assert f'restores {note.id} "{note.text}"' in line
    assert f"+ {note.text}" in terminal
