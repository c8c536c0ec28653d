"""Memories and agents never mix, and nothing leaves the machine."""

import os
import socket
import subprocess
import sys

import pytest
from helpers import found, live

from memtend import NotFoundError


def test_notes_of_two_memories_are_never_compared_or_recalled_together(agent, judge):
    texts = {
        "one": ["Kai bakes.", "Yara rows on Sundays.", "Mia lives in Paris."],
        "two": ["Kai bakes.", "On Sundays Yara goes rowing.", "Mia lives in Berlin."],
    }
    for month, (memory_id, notes) in enumerate(texts.items(), 1):
        for text in notes:
            agent.remember(text, memory_id, at=f"2026-0{month}-01")
    run = agent.refine()
    assert (run.changed, run.waiting, judge.pairs) == (0, 0, [])
    for memory_id, notes in texts.items():
        assert sorted(hit.text for hit in agent.recall("Kai Yara Mia", memory_id)) == sorted(notes)


def test_another_memorys_words_do_not_move_a_score(agent):
    agent.remember("Mia drinks tea.", "mia")
    agent.remember("Mia rows.", "mia")
    before = [hit.score for hit in agent.recall("Mia tea", "mia")]
    for _ in range(5):
        agent.remember("Tea, tea, tea.", "kai")
    assert [hit.score for hit in agent.recall("Mia tea", "mia")] == before


def test_the_same_ids_and_text_in_another_memory_are_not_erased(agent):
    for memory_id in ("one", "two"):
        for name in "ab":
            agent.remember("Mia rows.", memory_id, id=name)
    run = agent.refine()
    agent.erase("one", note_id="a")
    assert [change.memory_id for change in agent.undo(run.run_id).done] == ["two"]
    assert (live(agent, "one"), live(agent, "two")) == ([], ["Mia rows."] * 2)


def test_agents_that_share_a_database_see_nothing_of_each_other(make_agent):
    ours, theirs = make_agent("ours"), make_agent("theirs")
    ours.remember("### Next steps", id="a")
    run = ours.refine()
    assert (theirs.notes(), found(theirs, "steps"), theirs.pending(), theirs.refine_runs()) == ([], [], [], [])
    assert list(theirs.export()) == []
    for method, name in [(theirs.pin, "a"), (theirs.undo, run.run_id), (theirs.approve, run.pending[0].plan_id)]:
        with pytest.raises(NotFoundError):
            method(name)


def test_with_local_models_no_socket_is_opened(make_agent, monkeypatch):
    opened = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: opened.append(address))
    agent = make_agent()
    for _ in range(2):
        agent.remember("Mia rows.")
    assert agent.refine().changed == len(agent.recall("Mia")) == 1
    assert opened == []


TELEMETRY = """
import os, sys
from memtend.models.model_files import ModelFiles
from memtend.models.runtime import Session

class Watch:
    def find_spec(self, name, *_):
        switch = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}.get(name)
        if switch:
            print(name, os.environ.get(switch))
            raise SystemExit

sys.meta_path.insert(0, Watch())
for load in (lambda: Session(b""), lambda: ModelFiles("judge", "some/model").path("config.json")):
    try:
        load()
    except SystemExit:
        pass
"""


def test_telemetry_is_switched_off_before_a_dependency_is_imported():
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    environment["HF_HUB_OFFLINE"] = "1"
    output = subprocess.check_output([sys.executable, "-c", TELEMETRY], env=environment, text=True)
    assert output.splitlines() == ["onnxruntime 1", "huggingface_hub 1"]
