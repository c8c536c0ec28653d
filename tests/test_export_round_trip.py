"""An export imports back whole, and the copy behaves as the original."""

import pytest
from helpers import approve_all, found, statuses


@pytest.fixture
def original(agent, clock):
    for name in "ab":
        agent.remember("Mia rows.", id=name, source=f"chat-{name}", metadata={"line": "one\u2028two"})
        agent.remember("Kai bakes.", "kai", id=name)
    agent.remember("Mia lives in Paris.", id="paris", at="2026-01-01")
    agent.remember("Mia lives in Berlin.", id="berlin", at="2026-02-01")
    agent.remember("Kai lost a glove.", id="glove", kind="episodic", at="2026-01-01")
    agent.remember("### Next steps", id="junk")
    agent.configure(memory_consolidation={"undo_days": 30})
    agent.approve_rule("tool_output", "ana")
    agent.refine(dry_run=True)
    agent.refine()
    clock.advance(hours=1)
    agent.restore("b", memory_id="kai")
    agent.recall("rows", k=1)
    agent.correct("berlin", "Mia lives in Bonn.")
    return agent


@pytest.fixture
def copy(original, make_agent, tmp_path):
    (tmp_path / "all.jsonl").write_text("".join(original.export()), encoding="utf-8")
    copy = make_agent(db=tmp_path / "copy.db")
    copy.import_files(tmp_path / "all.jsonl")
    return copy


def test_everything_reads_back_the_same(original, copy):
    assert list(copy.export()) == list(original.export())
    for read in ("notes", "pending", "refine_runs", "approved_rules", "memories"):
        assert getattr(copy, read)() == getattr(original, read)()
    assert (copy.settings, copy.history("berlin")) == (original.settings, original.history("berlin"))
    assert found(copy, "Mia lives", "default", 1, as_of="2026-01-15") == ["paris"]


def test_importing_it_again_adds_nothing(copy, tmp_path):
    before = list(copy.export())
    assert copy.import_files(tmp_path / "all.jsonl").added == 0
    assert list(copy.export()) == before


def test_the_copy_keeps_refusals_plans_and_undo(copy):
    first = copy.refine_runs()[0]
    run = copy.refine()
    assert (run.changed, run.waiting) == (0, 0)
    assert [change.targets for change in approve_all(copy)] == [("junk",)]
    assert copy.undo(first.run_id).skipped == []
    assert {statuses(copy)[name] for name in ("a", "b", "paris", "junk")} == {"live"}
