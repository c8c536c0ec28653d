"""`memtend-hook`: hands one of Claude Code's events to the resident process. It never fails and never waits long."""

import json
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from memtend.plugins.claude_code.meeting import Meeting

DEFAULT_DB = "~/.memtend/claude-code.db"
WAIT_SECONDS = 1.0
_PROMPT_END = 500
_NEEDS = {"SessionStart": "recall", "UserPromptSubmit": "recall", "Stop": "record", "SessionEnd": "record"}
_USAGE = """memtend-hook       Claude Code runs this, with an event on standard input. See docs/integrations.md.
memtend-hook stop  Finish recording, and end the process that keeps the models loaded."""


def main() -> None:
    if sys.argv[1:] == ["stop"]:
        print("Stopped." if stop() else "It was not running.")
    elif sys.argv[1:] or sys.stdin.isatty():
        print(_USAGE)
    else:
        try:
            output = handle(json.load(sys.stdin.buffer))
        except Exception as error:  # the person is told, and the turn goes on
            output = {"systemMessage": f"memtend: a hook failed with {type(error).__name__}: {error}"}
        if output:
            print(json.dumps(output))


def handle(event: dict[str, Any]) -> dict[str, Any]:
    name = event["hook_event_name"]
    if _NEEDS.get(name) not in _switched_on():
        return {}
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or event["cwd"]).resolve()
    request = {
        "event": name,
        "session_id": event["session_id"],
        "memory_id": os.environ.get("MEMTEND_MEMORY_ID") or str(project),
        "source": event.get("source"),
        "transcript_path": event.get("transcript_path"),
        "prompt": _ends(event.get("prompt") or ""),
        "answer_end": (event.get("last_assistant_message") or "").strip()[-100:],
    }
    meeting = _meeting(project)
    with meeting.alone():
        if (connection := meeting.connect(WAIT_SECONDS)) is None:
            meeting.start()
    with connection or meeting.connect(WAIT_SECONDS) or _gone(meeting) as connection:
        try:
            connection.sendall(_line(request))
            if name != "UserPromptSubmit":
                return {}
            return dict(json.loads(connection.makefile("rb").readline() or _gone(meeting)))
        except TimeoutError:
            return {"systemMessage": "memtend: still loading or busy, so nothing was recalled for this prompt."}
        except ConnectionError:
            _gone(meeting)


def stop() -> bool:
    if (connection := _meeting(Path.cwd()).connect(600)) is None:
        return False
    with connection:
        connection.sendall(_line({"event": "stop"}))
        connection.recv(1)  # it is closed when the work is done
    return True


def _switched_on() -> set[str]:
    words = set(os.environ.get("MEMTEND_HOOKS", "").lower().replace(",", " ").split())
    if words - {"recall", "record", "off"}:
        raise ValueError("MEMTEND_HOOKS must be recall, record, recall,record or off")
    return words


def _meeting(project: Path) -> Meeting:
    db = os.environ.get("MEMTEND_DB") or DEFAULT_DB
    place = db if "://" in db else str((project / Path(db).expanduser()).resolve())
    return Meeting(place, os.environ.get("MEMTEND_AGENT_ID") or "default")


def _ends(prompt: str) -> str:
    """The question stands before or after what was pasted."""
    return prompt if len(prompt) <= 2 * _PROMPT_END else f"{prompt[:_PROMPT_END]}\n{prompt[-_PROMPT_END:]}"


def _line(request: dict[str, Any]) -> bytes:
    return json.dumps(request).encode() + b"\n"


def _gone(meeting: Meeting) -> NoReturn:
    raise ChildProcessError(f"the resident process ended; see {meeting.log}")


if __name__ == "__main__":
    main()
