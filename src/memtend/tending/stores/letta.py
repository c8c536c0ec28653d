"""A Letta server: each agent's blocks and passages are a memory. A block is edited as a file is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from memtend.errors import InputError
from memtend.tending.source import Notice, Record, RecordConflict, SourceError
from memtend.tending.stores.files import FileSource
from memtend.tending.stores.layout import Saved
from memtend.tending.stores.letta_blocks import BlockText
from memtend.tending.stores.letta_passages import Passages, memory_of
from memtend.tending.stores.markdown import with_words_cut

_IN_GIT = "git-memory-enabled"
_OF_A_BLOCK = "md-"


class LettaServer(FileSource[BlockText]):
    """`client` is a `letta_client.Letta`."""

    def __init__(self, client: Any) -> None:
        super().__init__(Path(), "utf-8")
        self._client, self._passages = client, Passages(client)
        url = urlsplit(str(client.base_url))
        self.name = f"Letta server {url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
        self._agents: list[Any] = []
        self._blocks: dict[str, Any] = {}
        self._readers: dict[str, set[str]] = {}

    def files(self) -> list[str]:
        self._agents = list(self._client.agents.list(include=["agent.blocks", "agent.tags"]))
        self._blocks, self._readers = {}, defaultdict(set)
        for agent in self._agents:
            for block in agent.blocks if _IN_GIT not in agent.tags else ():
                self._blocks[block.id] = block
                self._readers[block.id].add(agent.id)
        return list(self._blocks)

    def parse(self, file: str, text: str, saved: Mapping[str, Saved]) -> BlockText:
        return BlockText(file, self._blocks[file], memory_of(self._readers[file]), saved.get("", []))

    def records(self) -> list[Record]:
        return super().records() + self._passages.records(agent.id for agent in self._agents)

    def get(self, id: str) -> Record | None:
        if id.startswith(_OF_A_BLOCK):
            return super().get(id)
        if not self._passages.were_listed:
            self._passages.records(agent.id for agent in self._client.agents.list())
        return self._passages.get(id)

    def retire(self, record: Record) -> None:
        return super().retire(record) if record.id.startswith(_OF_A_BLOCK) else self._passages.retire(record)

    def restore(self, record: Record) -> None:
        return super().restore(record) if record.id.startswith(_OF_A_BLOCK) else self._passages.restore(record)

    def rewritten(self, record: Record, text: str) -> Record:
        return (with_words_cut if record.id.startswith(_OF_A_BLOCK) else self._passages.rewritten)(record, text)

    def replace(self, old: Record, new: Record) -> None:
        if old.id.startswith(_OF_A_BLOCK):
            return super().replace(old, new)
        self._passages.restore(new)  # first, so that a failure loses nothing
        return self._passages.retire(old)

    def notices(self) -> Iterator[Notice]:
        if in_git := tuple(agent.id for agent in self._agents if _IN_GIT in agent.tags):
            message = "these agents keep their blocks in git; tend ~/.letta/agents/ID/memory for those"
            yield Notice("unread", message, in_git)

    def _fetch(self, file: str) -> tuple[bytes, str]:
        return self._blocks[file].value.encode(), self._blocks[file].value

    def _put(self, file: str, text: str) -> None:
        self._require_unmoved(file)
        self._client.blocks.update(file, value=text)

    def _require_unmoved(self, file: str) -> None:
        if self._client.blocks.retrieve(file).value != self._read[file][1]:
            raise SourceError(f"{file} changed while memtend was writing, and was left as it is")

    def _writable(self, record: Record) -> BlockText:
        if record.original["file"] not in self.documents or self._blocks[record.original["file"]].read_only:
            raise RecordConflict("its block was deleted, detached or made read-only")
        return self.documents[record.original["file"]]


@contextmanager
def at_url(url: str) -> Iterator[LettaServer]:
    """The client takes its key from LETTA_API_KEY."""
    if not url.startswith(("http://", "https://")) or "@" in url:
        raise InputError("name a Letta server as in letta:http://localhost:8283, with its key in LETTA_API_KEY")
    try:
        from letta_client import Letta
    except ImportError:
        raise InputError("tending Letta needs its client; run `pip install letta-client`") from None
    with Letta(base_url=url) as client:
        yield LettaServer(client)
