"""Commands on conversations."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from memtend.cli.diff import show_note
from memtend.cli.options import DEFAULTS, By, Shared
from memtend.cli.output import count, plain, print_json, say
from memtend.errors import InputError

if TYPE_CHECKING:
    from memtend.records.conversation import Conversation, Message

ConversationId = Annotated[str, Parameter(help="A conversation's id, as `memtend conversations` lists it.")]
_STDIN = Path("/dev/stdin")


def record(
    conversation_id: Annotated[str, Parameter(help="A new id, or one to append to.")],
    file: Annotated[
        Path | None,
        Parameter(
            help="OpenAI-style messages as JSON or JSON Lines; standard input if left out.", allow_leading_hyphen=True
        ),
    ] = None,
    /,
    *,
    success: Annotated[bool | None, Parameter(help="How it ended, if that is known.", negative="--failure")] = None,
    encoding: Annotated[str, Parameter(help="Such as utf-16 or cp1252.")] = "utf-8-sig",
    shared: Shared = DEFAULTS,
) -> None:
    """Append messages to a conversation, and capture what the user stated. For old transcripts, use import."""
    from memtend.records.entry import check_name

    check_name("the conversation's id", conversation_id)
    messages = _read(file if file and file != Path("-") else _STDIN, encoding)  # before a database is created
    with shared.open(create=True) as agent:
        grown = agent.record(conversation_id, messages, shared.memory_id, success)
        agent.flush()
        new = {(conversation_id, message.index) for message in grown.messages}
        notes = [
            note
            for note in (agent.notes(shared.memory_id, "live") if new else ())
            if any((source.conversation_id, source.message) in new for source in note.sources)
        ]
    if shared.json:
        return print_json({"conversation_id": grown.id, "added": len(new), "length": grown.length, "notes": notes})
    say(f"Recorded {count(len(new), 'new message')}; {conversation_id} now has {grown.length:,}.")
    for note in notes:
        show_note(note)
    return None


def conversations(conversation_id: ConversationId | None = None, /, *, shared: Shared = DEFAULTS) -> None:
    """List one memory's conversations, or show one."""
    with shared.open() as agent:
        shared.require_memory(agent, "default")
        if conversation_id is None:
            return _list(agent.conversations(shared.memory_id), shared)
        found = agent.conversation(conversation_id, shared.memory_id)
        summary = agent.conversation_summary(conversation_id, shared.memory_id)
    if shared.json:
        return print_json(found.to_dict() | {"summary": summary})
    say((_heading(found), "dim"))
    for message in found.messages:
        calls = "".join(f" {call.name}({call.arguments})" for call in message.tool_calls)
        say((f"{message.index:>3} ", "dim"), (f"{message.name or message.role}: ", "cyan"), message.text + calls)
    for line in summary.text.split("\n") if summary and found.sealed else ():
        say(line)
    return None


def seal(
    conversation_id: ConversationId,
    /,
    *,
    by: By = None,
    yes: Annotated[bool, Parameter(help="Do not ask first.")] = False,
    shared: Shared = DEFAULTS,
) -> int:
    """Keep a conversation's summary and notes, and drop its transcript. This is final."""
    with shared.open() as agent:
        found = agent.conversation(conversation_id, shared.memory_id)
        if not (yes or found.sealed or _confirmed(found)):
            print("Nothing was sealed.", file=sys.stderr)
            return 1
        agent.seal(conversation_id, shared.memory_id, by=by)
        summary = agent.conversation_summary(conversation_id, shared.memory_id)
    if shared.json:
        print_json({"conversation_id": conversation_id, "sealed": True, "summary": summary})
    else:
        done = f"{conversation_id} was already sealed." if found.sealed else f"Sealed {conversation_id}."
        say(done + (f" Its summary is {summary.id}." if summary else ""))
    return 0


def _read(path: Path, encoding: str) -> "list[Message]":
    from memtend.records.messages import read_messages
    from memtend.sources.readers import Page, read_rows

    if path == _STDIN and sys.stdin.isatty():
        raise InputError('name a file or pipe the messages in, such as {"role": "user", "content": "..."}')
    try:
        rows = [row for _, row in read_rows(path, "json", encoding) if not isinstance(row, Page)]
        wrapped = [row["messages"] for row in rows if isinstance(row, dict) and "messages" in row]
        if wrapped and len(rows) > 1:
            raise InputError("holds several conversations; `memtend import` takes those")
        if not (messages := read_messages(wrapped[0] if wrapped else rows)):
            raise InputError("holds no messages")
        return messages
    except InputError as error:
        raise InputError(f"{'standard input' if path == _STDIN else path}: {error}") from None


def _list(found: "list[Conversation]", shared: Shared) -> None:
    if shared.json:
        return print_json(found)
    for conversation in found:
        say(_heading(conversation))
    return say((count(len(found), "conversation"), "dim"))


def _heading(conversation: "Conversation") -> str:
    parts = [conversation.id, f"{conversation.recorded_at:%Y-%m-%d %H:%M} UTC", count(conversation.length, "message")]
    parts += [] if conversation.success is None else ["succeeded" if conversation.success else "failed"]
    return "  ".join([*parts, "sealed"] if conversation.sealed else parts)


def _confirmed(conversation: "Conversation") -> bool:
    warning = f"Sealing {plain(conversation.id)} drops its {count(conversation.length, 'message')} for good."
    print(f"{warning} Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        print(file=sys.stderr)
        raise InputError("nothing was sealed; pass --yes to seal without being asked")
    return answer.strip().lower() in ("y", "yes")


COMMANDS = (record, conversations, seal)
