"""Where mem0's vector stores differ in ways that would hide records or lose a write, as of mem0 2.2."""

import json
from pathlib import Path
from typing import Any

from memtend.tending.source import Notice, SourceError

PAYLOAD_ONLY = ("qdrant", "pgvector", "faiss")
"""These can change a payload without a new vector, so without the embedder and its key."""
# These list as many as they are asked for, or raise. Others stop at a limit, or answer an error with an empty list.
_LISTS_ALL = (*PAYLOAD_ONLY, "chroma", "azure_mysql", "oracledb")


def listing_notices(provider: str, listed: int) -> list[Notice]:
    """Refuses where a clean report would mean nothing."""
    if provider == "langchain":
        raise SourceError("mem0 cannot list a langchain store; tend that store itself, as a Source of your own")
    if provider == "faiss":
        message = "mem0 saves a FAISS store whole, so an agent in another process undoes what is applied while it runs"
        return [Notice("concurrent", message)]
    if provider in _LISTS_ALL:
        return []
    if not listed:
        raise SourceError(f"mem0's {provider} store listed nothing: it is empty, or the request failed unreported")
    message = f"mem0's {provider} store listed {listed:,} records, and can stop short without saying so"
    return [Notice("incomplete", f"{message}; only those were checked")]


def check_writable(provider: str, vectors: Any) -> None:
    if provider == "weaviate":
        raise SourceError("mem0's weaviate store drops an expiration date, so no record can be retired in it")
    # FAISS is read once, and each write saves that copy over the files.
    saved = Path(vectors.path, f"{vectors.collection_name}.json") if provider == "faiss" and vectors.path else None
    if saved and saved.exists() and not _holds(saved, vectors.docstore):
        raise SourceError(
            f"another process has written to {saved.parent} since it was read, and saving would lose that. "
            "Stop the agent and tend again, or call MemAgent().tend(memory) inside it"
        )


def _holds(saved: Path, payloads: Any) -> bool:
    try:
        return bool(json.loads(saved.read_bytes())["docstore"] == json.loads(json.dumps(payloads)))
    except ValueError:  # it is being written
        return False
