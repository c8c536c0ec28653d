"""The compact job brings vectors in line with text."""

import pytest
from fakes import FakeEmbedder
from helpers import approve_all, found, report, sql, unfinished


def vectors(db):
    """Each stored vector's embedder and dimensions, by note."""
    rows = sql(db, "SELECT id, embedder, length(vectors.data) / 4 FROM vectors JOIN notes ON key = note_key")
    return {note_id: (embedder, dimensions) for note_id, embedder, dimensions in rows}


@pytest.mark.parametrize("new", [("old", 3), ("new", 4), ("new", 3)], ids=["size", "name", "both"])
def test_another_embedders_vector_is_never_compared_and_is_replaced(make_agent, db, new):
    note = make_agent(embedder=FakeEmbedder("old", 4)).remember("Kai collects stamps.", id="m1")
    agent = make_agent(embedder=FakeEmbedder(*new))
    assert found(agent, "unrelated words altogether", as_of="2030-01-01") == []
    assert found(agent, "stamps", as_of="2030-01-01") == ["m1"]
    assert report(agent.refine(), "compact").changes == {"re_embed_notes": 1}
    assert (agent.notes(), vectors(db)) == ([note], {"m1": new})


def test_a_vector_that_is_cut_short_is_replaced(make_agent, db):
    make_agent().remember("Kai collects stamps.", id="m1")
    sql(db, "UPDATE vectors SET data = substr(data, 1, 10)")
    assert report(make_agent().refine(), "compact").changes == {"re_embed_notes": 1}
    assert vectors(db) == {"m1": ("fake-embedder", 256)}


def test_a_cycle_refreshes_up_to_its_limit_and_reembed_does_the_rest(make_agent, db):
    plain = make_agent(embedder=None, memory_consolidation={"max_vectors": 2})
    for text in ("Mia rows.", "Kai bakes.", "Zoe sings.", "Ida swims.", "Leo paints."):
        plain.remember(text)
    agent = make_agent()
    job = report(agent.refine(), "compact")
    assert (job.status, job.changes, job.remaining) == ("partial", {"re_embed_notes": 2}, 3)
    assert [agent.reembed(), agent.reembed(), len(vectors(db))] == [3, 0, 5]


def test_notes_are_compared_once_they_have_vectors(make_agent, judge):
    pair = "Yara rows on Sundays.", "On Sundays Yara goes rowing."
    judge.agree(*pair)
    for text in pair:
        make_agent(embedder=None).remember(text)
    agent = make_agent()
    agent.refine()
    agent.refine()
    assert len(agent.notes(status="live")) == 1


@pytest.mark.parametrize("drop", [True, False])
def test_suppressed_vectors_go_only_if_asked_and_a_restored_note_gets_one_again(agent, db, drop):
    agent.with_refine_cycle(drop_suppressed_vectors=drop).remember("### Next steps", id="junk")
    agent.refine()
    approve_all(agent)
    agent.refine()
    assert ("junk" not in vectors(db)) == drop
    agent.restore("junk")
    agent.refine()
    assert "junk" in vectors(db)


@pytest.mark.parametrize("options", [{"embedder": None}, {"memory_consolidation": {"refine_compact": False}}])
def test_it_is_skipped_when_turned_off_or_without_an_embedder(make_agent, db, options):
    make_agent(embedder=None).remember("Mia rows.")
    run = make_agent(**options).refine()
    assert (run.status, report(run, "compact").status, vectors(db)) == ("done", "skipped", {})


def test_a_failing_embedder_is_reported_and_the_work_stays_due(make_agent, embedder):
    make_agent(embedder=None).remember("Mia rows.")
    agent, embedder.error = make_agent(), RuntimeError("out of memory")
    assert unfinished(agent.refine()) == {"compact": "failed"}
    embedder.error = None
    assert agent.refine().changed == 1
