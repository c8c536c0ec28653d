"""Real stores of other systems, small and local."""

import json
import os
import sqlite3
import tempfile
from contextlib import closing, contextmanager

from fakes import FakeEmbedder

os.environ["MEM0_TELEMETRY"] = "False"
_MEM0_HOME = tempfile.TemporaryDirectory()
os.environ["MEM0_DIR"] = _MEM0_HOME.name
NEVER_CALLED = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:1"}}


class LocalEmbedder:
    def __init__(self):
        self._model = FakeEmbedder(dimensions=64)

    def embed(self, text, memory_action=None):
        return self._model.embed([text])[0].tolist()


def mem0_config(folder, path=None):
    store = {"path": path or str(folder / "qdrant"), "collection_name": "notes", "embedding_model_dims": 64}
    return {"vector_store": {"provider": "qdrant", "config": store}, "history_db_path": str(folder / "history.db")}


@contextmanager
def open_mem0(folder, path=None):
    from mem0 import Memory

    memory = Memory.from_config(mem0_config(folder, path) | {"llm": NEVER_CALLED, "embedder": NEVER_CALLED})
    memory.embedding_model = LocalEmbedder()
    with closing(memory), closing(memory.vector_store.client):
        yield memory


def add(memory, text, user="ana", at=None, **scope):
    metadata = {"created_at": f"{at}T09:00:00+00:00"} if at else None
    return memory.add(text, user_id=user, infer=False, metadata=metadata, **scope)["results"][0]["id"]


def listing(memory, user="ana"):
    return {r["id"]: r["memory"] for r in memory.get_all(filters={"user_id": user}, top_k=5000)["results"]}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def entity(name, *observations, **more):
    values = {"type": "entity", "name": name, "entityType": "person", "observations": observations}
    return json.dumps(values | more, separators=(",", ":"))


def relation(start, kind, end):
    return json.dumps({"type": "relation", "from": start, "to": end, "relationType": kind}, separators=(",", ":"))


def sqlite_file(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path
