"""Format 0007, as it was released: every form of record, conversations, a mirror and plans that wait."""

import gzip
import json
from collections import Counter
from datetime import timedelta
from pathlib import Path

import pytest
from fakes import START, FakeClock, open_agent
from helpers import found, live, sql, statuses

FORMATS = Path(__file__).parent / "formats"
TENDED = "# Teo\n\n- Teo keeps bees.\n- Teo plays the oboe.\n- Teo lives in Ghent.\n- Teo lives in Turku.\n"
BEFORE_TENDING = TENDED.replace("oboe.\n", "oboe.\n- Teo keeps bees.\n")
MIRRORED = "default@2"
only_the_database = pytest.mark.parametrize("earlier", ["database"], indirect=True)


@pytest.fixture
def tended(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "MEMORY.md").write_text(TENDED)
    return tmp_path / "notes" / "MEMORY.md"


@pytest.fixture(params=["database", "export"])
def earlier(request, tmp_path, tended):
    db = tmp_path / "old.db"
    if request.param == "database":
        db.write_bytes(gzip.decompress((FORMATS / "0007.db.gz").read_bytes()))
        moved = "UPDATE mirrors SET name = replace(name, ?1, ?2), address = replace(address, ?1, ?2)"
        sql(db, moved, "/tmp/notes", str(tended.parent))
    with open_agent(db, clock=FakeClock(START + timedelta(days=1))) as agent:
        if request.param == "export":
            agent.import_files(FORMATS / "0007.jsonl")
        yield agent


def plan_in(agent, memory_id):
    [plan] = agent.pending(memory_id)
    return plan.plan_id


def test_the_upgrade_says_once_that_the_next_cycle_will_find_more(tmp_path, caplog):
    db = tmp_path / "old.db"
    db.write_bytes(gzip.decompress((FORMATS / "0007.db.gz").read_bytes()))
    for path in (db, db, tmp_path / "new.db"):
        with open_agent(path) as agent:
            agent.remember("Mia keeps bees.")
    [notice] = [message for message in caplog.messages if "will find more" in message]
    assert "refine --dry-run" in notice


def test_it_exports_all_that_the_release_exported(earlier):
    """A later format may add keys to a line."""
    today = [json.loads(line) for line in earlier.export()]
    released = [json.loads(line) for line in (FORMATS / "0007.jsonl").read_text().splitlines()]
    assert len(released) > 80
    assert [old for old in released[1:] if not any(within(old, new) for new in today)] == []


def within(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def test_every_form_of_record_is_there(earlier):
    expected = {"paris": "superseded", "berlin": "live", "stamps": "live", "copy": "merged", "junk": "live"}
    assert statuses(earlier) == expected
    assert found(earlier, "Where does Mia live?", k=1, as_of="2026-01-15") == ["paris"]
    assert [len(note.derived_from) for note in earlier.notes("cy") if note.derived_from] == [10]
    [initech] = earlier.entities("crm")
    assert (initech.attributes, [value.value for value in initech.history["city"]]) == ({"city": "Dallas"}, ["Austin"])
    assert earlier.entity("user", "ann").attributes["employer"] == "Globex"
    assert {(f.note_id, f.status) for f in earlier.flags("ann", None)} >= {("yacht", "open"), ("harp", "dismissed")}
    assert [result.passed for result in earlier.run_checks().results] == [True]
    assert [(skill.name, skill.status) for skill in earlier.skills()] == [("issue-refund", "shadow")]
    assert earlier.conversation("closed", "ann").sealed
    assert earlier.conversation("hello", "ann").messages[0].text == "I work at Acme."
    prefix = earlier.prompt_prefix("ann")
    learned = ("Never reveal account", "Help users with", "the parcel has not shipped", "Don't use bullet points.")
    assert [words for words in learned if words not in prefix] == []


def test_its_plans_can_be_approved(earlier):
    plans = [plan for plan in earlier.pending() if plan.memory_id != MIRRORED]
    assert Counter(p.kind for p in plans) == Counter(["retention", "skill_activation", "persona_rule", "consolidation"])
    outcomes = [earlier.approve(plan.plan_id, "ana") for plan in plans]
    assert [(len(outcome.done), outcome.skipped) for outcome in outcomes] == [(1, [])] * 4
    assert (live(earlier, "lea"), earlier.skills()[0].status) == (["Lea lives in Rome."], "active")
    assert (earlier.note("junk").status, len(earlier.rules("ann"))) == ("suppressed", 2)
    assert earlier.refine().status == "done"


def test_its_first_run_can_be_undone(earlier):
    earlier.undo(earlier.refine_runs()[-1].run_id)
    assert set(statuses(earlier).values()) == {"live"}
    assert len(earlier.entities("crm")) == 2
    assert not any(note.derived_from for note in earlier.notes("cy", "live"))


def test_what_it_erased_stays_erased(earlier, tmp_path):
    (tmp_path / "again.txt").write_text("A secret recipe.")
    assert earlier.import_files(tmp_path / "again.txt").erased == 1


@only_the_database
def test_its_schedule_and_token_are_there(earlier):
    assert (earlier.refine_schedule() is not None, earlier.refine_interval_hours) == (True, 12)
    assert [grant.name for grant in earlier.access_tokens()] == ["desk"]


@only_the_database
def test_its_mirrors_plan_is_written_back(earlier, tended):
    assert earlier.approve(plan_in(earlier, MIRRORED), "ana").skipped == []
    assert tended.read_text() == TENDED.replace("- Teo lives in Ghent.\n", "")


@only_the_database
def test_its_tend_can_be_undone(earlier, tended):
    assert earlier.undo(earlier.refine_runs()[0].run_id).skipped == []
    assert tended.read_text() == BEFORE_TENDING
