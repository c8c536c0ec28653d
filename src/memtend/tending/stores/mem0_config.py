"""Opens a mem0 store from its configuration file, without its keys and without telemetry."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import yaml

from memtend.errors import InputError, NotFoundError
from memtend.tending.source import SourceError
from memtend.tending.stores.mem0_backends import PAYLOAD_ONLY
from memtend.tending.stores.mem0_store import Mem0Store

_NEVER_CALLED = {"provider": "openai", "config": {"api_key": "never-called", "openai_base_url": "http://127.0.0.1:1"}}


def turn_off_telemetry() -> None:
    """mem0 reads this once, when it is imported."""
    os.environ["MEM0_TELEMETRY"] = "False"


class _Configured(Mem0Store):
    """Opened from a file. Its embedder is only made if a write needs it, and its LLM never."""

    def __init__(self, memory: Any, embedder: Any) -> None:
        super().__init__(memory)
        self._wanted = embedder

    def _embedder(self) -> Any:
        from mem0.utils.factory import EmbedderFactory

        if wanted := self._wanted:
            store = self._memory.config.vector_store.config
            self._memory.embedding_model = EmbedderFactory.create(wanted.provider, wanted.config, store)
            self._wanted = None
        return self._memory.embedding_model

    def _set_expiry(self, id: str, day: str | None) -> None:
        if self._provider in PAYLOAD_ONLY:
            self._vectors.update(vector_id=id, payload=(self._payload(id) or {}) | {"expiration_date": day})
        else:
            self._embedder()
            super()._set_expiry(id, day)


@contextmanager
def from_config(path: Path, *, writable: bool) -> Iterator[Mem0Store]:
    """`path` holds what `Memory.from_config` takes, as JSON or YAML."""
    values = _read_config(path)
    turn_off_telemetry()
    try:
        from mem0 import Memory
        from mem0.configs.base import MemoryConfig
    except ImportError:
        raise InputError("mem0 is not installed here; run `pip install mem0ai`") from None
    try:
        embedder = MemoryConfig(**{key: values[key] for key in values.keys() & {"embedder"}}).embedder
        config = MemoryConfig(**values | {"llm": _NEVER_CALLED, "embedder": _NEVER_CALLED, "reranker": None})
    except (ValueError, ImportError) as error:
        problem = error.errors()[0]["msg"] if hasattr(error, "errors") else error  # the rest would show its secrets
        raise InputError(f"{path} is not a usable mem0 configuration: {problem}") from None
    _require_local_store(config.vector_store)
    with ExitStack() as stack:
        if not writable:  # opening the history creates and migrates its tables
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "history.db")
            if Path(config.history_db_path).is_file():
                shutil.copyfile(config.history_db_path, copy)
            config.history_db_path = str(copy)
        try:
            memory = stack.enter_context(closing(Memory(config)))
        except Exception as error:  # each of its vector stores raises its own kind
            if "already accessed by another instance" in str(error):
                raise SourceError(
                    f"{config.vector_store.config.path} is locked by the running agent: local Qdrant admits one "
                    "process. Stop the agent, or call memtend.audit(memory) or MemAgent().tend(memory) inside it"
                ) from None
            raise SourceError(f"mem0 could not open its store: {type(error).__name__}: {error}") from error
        if config.vector_store.provider == "qdrant":
            stack.callback(memory.vector_store.client.close)
        yield _Configured(memory, embedder)


def _read_config(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
        values = json.loads(content) if path.suffix.lower() == ".json" else yaml.safe_load(content)
    except OSError as error:
        raise NotFoundError(f"cannot read the mem0 configuration {path}: {error.strerror}") from None
    except (ValueError, yaml.YAMLError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"{path} is not valid JSON or YAML: {f'line {mark.line + 1}' if mark else error}") from None
    if not isinstance(values, dict) or "vector_store" not in values:
        raise InputError(f"{path} has no vector_store; it should hold what mem0's Memory.from_config takes")
    return values


def _require_local_store(store: Any) -> None:
    """mem0 would create a misspelled folder or collection, and it would then look empty."""
    settings = store.config
    if store.provider not in ("qdrant", "faiss", "chroma") or any(getattr(settings, k, None) for k in ("host", "url")):
        return
    folder, name = Path(settings.path or "."), settings.collection_name
    own = {"qdrant": f"collection/{name}", "faiss": f"{name}.faiss", "chroma": "."}[store.provider]
    if not (folder / own).exists():
        raise NotFoundError(f"there is no {store.provider} collection {name!r} in {folder.resolve()}")
