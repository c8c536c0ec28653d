"""Search terms and match keys are stored, so they carry a version."""

import json
from pathlib import Path

import pytest
from helpers import found, live, sql

from memtend.language.index import index
from memtend.language.lexicon.verbs import BASE_FORM
from memtend.records.index import KEYS_VERSION, Indexed, digest

DIGESTS = {1: "431ca8d5b79e2cbf91e8", 2: "5fb1d5a39f91e38c91f2", 3: "083cbaa936e323eaa6d2"}
ROOT = Path(__file__).parent.parent
SCRIPTS = ["Zoë wohnt in Köln.", "我住在北京。", "मैं दिल्ली में रहता हूँ", "Ships on Fridays 🚀", "a=1\nb: `x/y`\n- [ ] c"]


def test_keys_do_not_change_unless_their_version_does():
    files = [ROOT / "training/pairs.jsonl", *sorted(ROOT.glob("tests/golden/*.jsonl"))]
    rows = [json.loads(line) for path in files for line in path.read_text(encoding="utf-8").splitlines()]
    texts = [row[key] for row in rows for key in ("older", "newer", "text", "user") if key in row]
    today = digest(*map(index, [*texts, *SCRIPTS, *sorted(BASE_FORM)]))
    assert DIGESTS.get(KEYS_VERSION) == today, f"raise KEYS_VERSION, and add its digest {today} to DIGESTS"


def other_index(text):
    return Indexed(["obsolete"], (digest(text), "0"))


@pytest.fixture
def as_another_release(monkeypatch):
    def switch():
        monkeypatch.setattr("memtend.agent.index", other_index)
        for module in ("memory", "rekeying"):
            monkeypatch.setattr(f"memtend.store.{module}.KEYS_VERSION", KEYS_VERSION + 1)
        return monkeypatch.undo

    return switch


def test_keys_of_another_version_are_computed_again(make_agent, as_another_release, db):
    back = as_another_release()
    other = make_agent(embedder=None)
    for memory_id in ("ann", "bo"):
        other.remember("Mia collects stamps.", memory_id, id="one")
        other.remember("Mia collects stamps", memory_id, id="two")
    assert found(other, "stamps", "bo") == []
    back()
    agent = make_agent(embedder=None)
    assert (sorted(found(agent, "stamps", "bo")), found(agent, "obsolete", "bo")) == (["one", "two"], [])
    assert [note.version for note in agent.notes("ann")] == [1, 1]
    agent.refine()
    assert len(live(agent, "ann")) == 1
    written = sql(db, "SELECT seq FROM memories ORDER BY key")
    make_agent()
    assert sql(db, "SELECT seq FROM memories ORDER BY key") == written


def test_a_write_by_a_release_that_is_still_running_is_noticed(make_agent, as_another_release):
    back = as_another_release()
    other = make_agent(embedder=None)
    other.remember("Mia collects stamps.")
    back()
    make_agent()
    back = as_another_release()
    other.remember("Mia keeps bees.", id="bees")
    back()
    assert found(make_agent(embedder=None), "bees") == ["bees"]


def test_computing_them_again_keeps_vectors_and_refusals(agent, make_agent, db, embedder):
    agent.remember("Mia collects stamps.")
    agent.remember("Mia collects stamps.")
    agent.undo(agent.refine().run_id)
    sql(db, "UPDATE memories SET keys_version = 0")
    embedder.texts.clear()
    assert (make_agent().refine().changed, embedder.texts) == (0, [])
