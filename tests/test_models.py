"""The real embedder and judge: from the hub, from a folder, absent and damaged."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from memtend import ModelError
from memtend.models.embedder import OnnxEmbedder
from memtend.models.judge import OnnxJudge
from memtend.models.model_files import ModelFiles
from memtend.records.settings import Settings

SAMPLE = Path(__file__).parent.parent / "examples/messy_memory.jsonl"
FILES = {
    "embedder": ("config.json", "tokenizer.json", "onnx/model_quantized.onnx"),
    "judge": ("config.json", "tokenizer.json", "model.safetensors"),
}


def model_folder(role, parent):
    """Just the files that the error message asks for."""
    files = ModelFiles(role, getattr(Settings(), role))
    for name in FILES[role]:
        (parent / role / name).parent.mkdir(parents=True, exist_ok=True)
        (parent / role / name).symlink_to(files.path(name))
    return parent / role


def use(role, location):
    if role == "judge":
        judge = OnnxJudge(str(location))
        return judge.name, judge.compare([("A man eats.", "A man eats.")])
    embedder = OnnxEmbedder(str(location))
    return embedder.name, embedder.embed(["A man eats."])


@pytest.fixture
def memtend(tmp_path):
    """Runs the command as a new user: an empty home folder, no cached model, no switches set."""
    (tmp_path / "home").mkdir()
    clean = {"HOME": str(tmp_path / "home"), "PATH": os.environ["PATH"], "HF_HUB_OFFLINE": "1"}
    # glibc then overwrites freed memory, which would spoil a model that still read the arrays it was built from.
    clean["MALLOC_PERTURB_"] = "1"

    def memtend(*arguments, code=0, **environment):
        command = [sys.executable, "-m", "memtend", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, env=clean | environment, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return memtend


def test_offline_the_ways_out_clean_the_sample_and_leave_no_trace(memtend, tmp_path):
    error = memtend("import", SAMPLE, code=1).stderr
    assert "could not download the embedder" in error
    assert all(words in error for words in ("config embedder=FOLDER", "config embedder=none", *FILES["embedder"]))
    memtend("config", *(f"{role}={model_folder(role, tmp_path)}" for role in FILES))
    memtend("import", SAMPLE)
    assert json.loads(memtend("refine", "--json").stdout)["status"] == "done"
    notes = json.loads(memtend("notes", "--json").stdout)
    status = {note["text"]: note["status"] for note in notes}
    assert status["The user has a cat named Fennel."] == "merged"
    assert status["The user lives in Lisbon."] == "superseded"
    assert status["The production API listens on port 8443."] == "live"
    assert [path for path in (tmp_path / "home").rglob("*") if "huggingface" not in str(path)] in (
        [],
        [tmp_path / "home/.cache"],
    )


def test_a_refused_download_sends_no_telemetry_and_none_is_a_way_out(memtend):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["User-Agent"]))
            self.send_error(403)

        do_GET = do_POST = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        try:
            assert "could not download the embedder" in memtend("remember", "Likes tea.", code=1, **hub).stderr
        finally:
            server.shutdown()
    assert requests
    assert all(path.endswith("model_quantized.onnx") and "agent/" not in agent for path, agent in requests)
    memtend("config", "embedder=none")
    assert memtend("remember", "Likes tea.").stdout.startswith("Likes tea.")


def test_the_embedder_ranks_by_meaning_and_reembeds(make_agent):
    make_agent(embedder=None).remember("The user has a cat.")
    agent = make_agent(embedder=Settings().embedder)
    agent.remember("The invoice was paid.")
    assert agent.reembed() == 1
    assert agent.recall("any pets?")[0].text == "The user has a cat."


def test_the_judge_tells_entailment_from_contradiction_and_skips_what_does_not_fit():
    pairs = [("A man eats an apple.", "A man eats fruit."), ("He lives in Rome.", "He lives in Oslo.")]
    follows, conflicts, too_long = OnnxJudge(Settings().judge).compare([*pairs, ("word " * 600, "word")])
    assert follows.entails > 0.9
    assert conflicts.contradicts > 0.9
    assert too_long == (0, 0)


@pytest.mark.parametrize(("role", "name"), [(role, name) for role, names in FILES.items() for name in names])
@pytest.mark.parametrize("damage", ["absent", "cut"])
def test_a_damaged_folder_is_a_model_error(tmp_path, role, name, damage):
    folder = model_folder(role, tmp_path)
    with (folder / name).open("rb") as file:
        start = file.read(100)
    (folder / name).unlink()
    if damage == "cut":
        (folder / name).write_bytes(start)
    with pytest.raises(ModelError, match=f"(?s){folder}.*config {role}=none"):
        use(role, folder)


@pytest.mark.parametrize("location", ["./absent", "/absent/model", "~no-such-user/model"])
def test_a_missing_folder_is_not_looked_up_on_the_hub(location):
    with pytest.raises(ModelError, match="does not exist"):
        use("judge", location)
