"""What the hooks do to the memory: recall for a prompt, and record a transcript as it grows."""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from memtend.agent import MemAgent
from memtend.errors import InputError, MemtendError
from memtend.language.secrets import masked
from memtend.plugins.turns import joined, recalled
from memtend.records.conversation import Message
from memtend.sources.foreign import claude_code
from memtend.turns.prompt import turn_context

MAX_CONTEXT = 10_000
"""Claude Code saves a longer text to a file, and shows the model only its start."""
_LAG_CHECKS, _LAG_SECONDS = 20, 0.1


@dataclass
class _Session:
    shown: set[str] = field(default_factory=set)
    """What a hook adds stays in the conversation, so each text is given once."""
    compacted: bool = False
    read_bytes: int = 0
    read_lines: int = 0
    last_answer: str = ""
    problems: list[str] = field(default_factory=list)


class Sessions:
    def __init__(self, memory: MemAgent) -> None:
        self.memory = memory
        self._sessions: dict[str, _Session] = defaultdict(_Session)
        self._recording = threading.Lock()

    def compacted(self, session_id: str) -> None:
        """The model no longer sees what it was shown, or the session's earlier prompts."""
        self._sessions[session_id].shown.clear()
        self._sessions[session_id].compacted = True

    def recall(self, session_id: str, memory_id: str, prompt: str) -> tuple[str, set[str]]:
        """The text for the model, and what to pass to `delivered` once it has it."""
        shown = self._sessions[session_id].shown
        readable = prompt.replace("\0", "").encode(errors="replace").decode()
        hits = [hit for hit in recalled(self.memory, readable, memory_id) if hit.text not in shown]
        if not self._sessions[session_id].compacted:
            hits = [hit for hit in hits if {source.conversation_id for source in hit.note.sources} != {session_id}]
        prefix = "" if (whole := self.memory.prompt_prefix(memory_id)) in shown else whole
        while len(text := masked(joined(prefix, turn_context((), None, hits)))) > MAX_CONTEXT and hits:
            hits.pop()
        return text, {prefix, *(hit.text for hit in hits)}

    def delivered(self, session_id: str, texts: set[str]) -> None:
        self._sessions[session_id].shown |= texts

    def problems(self, session_id: str) -> list[str]:
        """What went wrong in the background since this was last asked."""
        session = self._sessions[session_id]
        found, session.problems = session.problems, []
        return list(dict.fromkeys(found))

    def record(self, session_id: str, memory_id: str, transcript: Path, answer_end: str) -> None:
        """Claude Code writes the turn's last lines a moment after it has run the hook."""
        session = self._sessions[session_id]
        try:
            for _ in range(_LAG_CHECKS):
                with self._recording:
                    added = self._record_new_lines(session, session_id, memory_id, transcript)
                if not answer_end or (added and session.last_answer.rstrip().endswith(answer_end)):
                    return
                time.sleep(_LAG_SECONDS)
        except (MemtendError, OSError) as error:
            session.problems.append(f"the last turn was not recorded: {error}")
            raise

    def _record_new_lines(self, session: _Session, session_id: str, memory_id: str, transcript: Path) -> bool:
        lines: list[bytes] = []
        with suppress(FileNotFoundError), transcript.open("rb") as file:  # there is none before the first prompt
            file.seek(session.read_bytes)
            lines = list(takewhile(lambda line: line.endswith(b"\n"), file))
        if messages := list(_messages(lines, session)):
            self.memory.record(session_id, messages, memory_id)
            session.last_answer = messages[-1].text
        session.read_bytes += sum(map(len, lines))
        session.read_lines += len(lines)
        return bool(messages)


def _messages(lines: list[bytes], session: _Session) -> Iterator[Message]:
    """A line that cannot be read is named and passed over, or it would hold up every later turn."""
    seen: set[tuple[str, str]] = set()
    for number, line in enumerate(lines, session.read_lines + 1):
        try:
            for _, found in claude_code.sessions([(number, json.loads(line.strip() or b"{}"))], seen):
                yield from found.messages
        except (InputError, ValueError) as error:
            reason = str(error).removeprefix(f"line {number}: ")
            session.problems.append(f"line {number} of the transcript was not recorded: {reason}")
