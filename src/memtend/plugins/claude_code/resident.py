"""The process that serves the hooks of one database. Its standard input is the listening socket."""

import json
import logging
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtend.agent import MemAgent
from memtend.errors import MemtendError
from memtend.plugins.claude_code.meeting import Meeting
from memtend.plugins.claude_code.sessions import Sessions

IDLE_SECONDS = 1800.0
_THREADS = 8
_log = logging.getLogger("memtend.plugins")


class Resident:
    def __init__(self, meeting: Meeting) -> None:
        self._meeting = meeting
        self._file = None if "://" in meeting.db else Path(meeting.db)
        self._sessions: Sessions | None = None
        self._inode: int | None = None
        self._opening = threading.Lock()

    def serve(self, listener: socket.socket, idle_seconds: float = IDLE_SECONDS) -> None:
        """Until it is idle or told to stop. Events that arrived before that are still handled."""
        stoppers: list[socket.socket] = []
        with ThreadPoolExecutor(_THREADS) as pool:
            listener.settimeout(idle_seconds)
            with suppress(TimeoutError):
                while not stoppers:
                    self._take(listener, pool, stoppers)
            with self._meeting.alone():
                self._meeting.socket.unlink(missing_ok=True)
            listener.setblocking(False)
            with suppress(BlockingIOError):
                while True:
                    self._take(listener, pool, stoppers)
        if self._sessions:
            self._sessions.memory.close()
        for connection in stoppers:
            connection.close()

    def _take(self, listener: socket.socket, pool: ThreadPoolExecutor, stoppers: list[socket.socket]) -> None:
        connection, _ = listener.accept()
        connection.settimeout(5)
        try:
            with connection.makefile("rb") as stream:
                request = json.loads(stream.readline())
        except (OSError, ValueError):  # a hook that was killed
            connection.close()
            return
        if request["event"] == "stop":
            stoppers.append(connection)
        else:
            pool.submit(self._handle, request, connection)

    def _handle(self, request: dict[str, Any], connection: socket.socket) -> None:
        with connection:
            try:
                sessions, session_id, memory_id = self._open(), request["session_id"], request["memory_id"]
                if request["event"] == "SessionStart":
                    if request["source"] == "compact":
                        sessions.compacted(session_id)
                    sessions.memory.recall("warm up", memory_id, 1, as_of="1970-01-01")  # counts as no use
                elif request["event"] == "UserPromptSubmit":
                    text, given = sessions.recall(session_id, memory_id, request["prompt"])
                    if _answer(connection, text, sessions.problems(session_id)):
                        sessions.delivered(session_id, given)
                else:
                    transcript = Path(request["transcript_path"]).expanduser()
                    sessions.record(session_id, memory_id, transcript, request["answer_end"])
            except Exception as error:  # another's message could hold the user's words
                problem = str(error) if isinstance(error, MemtendError | OSError) else type(error).__name__
                _log.error("%s failed: %s", request["event"], problem)
                _answer(connection, "", [problem])

    def _open(self) -> Sessions:
        """Again if the file was deleted or replaced: the open one would still recall what it held."""
        with self._opening:
            if self._sessions and self._inode != self._current_inode():
                stale, self._sessions = self._sessions, None
                stale.memory.close()
            if self._sessions is None:
                if self._file:
                    self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._sessions = Sessions(MemAgent(self._meeting.agent_id, self._meeting.db))
                self._inode = self._current_inode()
            return self._sessions

    def _current_inode(self) -> int | None:
        return self._file.stat().st_ino if self._file and self._file.exists() else None


def _answer(connection: socket.socket, context: str, problems: list[str]) -> bool:
    """False if the hook has stopped waiting."""
    output: dict[str, Any] = {"systemMessage": "memtend: " + "; ".join(problems[:3])} if problems else {}
    if context:
        output["hookSpecificOutput"] = {"hookEventName": "UserPromptSubmit", "additionalContext": context}
    try:
        connection.sendall(json.dumps(output).encode() + b"\n")
    except OSError:
        return False
    return True


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    Resident(Meeting(os.environ["MEMTEND_DB"], os.environ["MEMTEND_AGENT_ID"])).serve(socket.socket(fileno=0))
