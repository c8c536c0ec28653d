"""What an earlier format stored opens whole. The files in formats/ were written by the code of their day."""

import gzip
from pathlib import Path

import pytest
from fakes import open_agent
from helpers import approve_all, found, statuses

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=["database", "export"])
def earlier(request, tmp_path):
    if request.param == "database":
        (tmp_path / "old.db").write_bytes(gzip.decompress((FORMATS / "0001.db.gz").read_bytes()))
    with open_agent(tmp_path / "old.db") as agent:
        if request.param == "export":
            agent.import_files(FORMATS / "0001.jsonl")
        yield agent


def test_notes_settings_and_history_are_there(earlier):
    expected = {"paris": "superseded", "berlin": "live", "stamps": "live", "copy": "merged", "junk": "live"}
    assert (statuses(earlier), statuses(earlier, "other")) == (expected, {"bees": "live"})
    assert found(earlier, "Where does Mia live?", k=1, as_of="2026-01-15") == ["paris"]
    assert (earlier.note("paris").metadata, earlier.memory_consolidation["undo_days"]) == ({"app": "crm"}, 120)


def test_its_plan_can_be_approved_and_its_run_undone(earlier):
    [run] = earlier.refine_runs()
    assert [change.targets for change in approve_all(earlier)] == [("junk",)]
    earlier.undo(run.run_id)
    assert set(statuses(earlier).values()) == {"live"}
    assert earlier.refine().status == "done"


def test_what_it_erased_stays_erased(earlier, tmp_path):
    (tmp_path / "again.txt").write_text("A secret recipe.")
    assert earlier.import_files(tmp_path / "again.txt").erased == 1
