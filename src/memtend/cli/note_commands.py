"""Commands on single notes."""

import json
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from memtend.cli.diff import show_change, show_note
from memtend.cli.options import DEFAULTS, By, Shared
from memtend.cli.output import count, plain, print_json, say
from memtend.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from memtend.agent import MemAgent
    from memtend.records.note import Note

Kind = Literal["episodic", "semantic", "procedural"]
Text = Annotated[str, Parameter(help="In quotes. If it looks like an option, put -- before it.")]
NoteId = Annotated[str, Parameter(help="A note's id, as `memtend notes` lists it.")]
Metadata = Annotated[str | None, Parameter(help="A JSON object.")]


def remember(
    text: Text,
    /,
    *,
    kind: Annotated[Kind, Parameter(help="An event, a fact or a how-to.")] = "semantic",
    category: Annotated[str | None, Parameter(help="Any label. Notes merge only within one category.")] = None,
    at: Annotated[str | None, Parameter(help="When it was said or became true, as in 2026-03-01.")] = None,
    source: Annotated[str | None, Parameter(help="The id of the conversation it comes from.")] = None,
    importance: Annotated[float | None, Parameter(help="From 0 to 1.")] = None,
    pinned: Annotated[bool, Parameter(help="Protect it, as `memtend pin` does.")] = False,
    trust: Annotated[
        Literal["host", "user", "inferred"] | None,
        Parameter(help="A note gives way only to one of equal or higher trust."),
    ] = None,
    metadata: Metadata = None,
    id: Annotated[str | None, Parameter(help="An id of your own.")] = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Store a note."""
    from memtend.records.entry import Entry

    values: dict[str, Any] = {"kind": kind, "category": category, "at": at, "source": source, "id": id}
    values |= {"importance": importance, "pinned": pinned, "trust": trust, "metadata": _object(metadata)}
    Entry.read({"text": text} | values)  # before a database is created
    with shared.open(create=True) as agent:
        _print_note(agent.remember(text, shared.memory_id, **values), shared)


def recall(
    query: Text,
    /,
    *,
    k: Annotated[int, Parameter(name=("-k", "--k"), help="How many hits.")] = 10,
    as_of: Annotated[str | None, Parameter(help="Recall what held at this time.")] = None,
    kind: Kind | None = None,
    category: str | None = None,
    metadata: Metadata = None,
    messages: Annotated[
        bool, Parameter(negative="--no-messages", help="Also what the user said that no note holds.")
    ] = True,
    shared: Shared = DEFAULTS,
) -> None:
    """Find the notes that best match a question."""
    with shared.open() as agent:
        shared.require_memory(agent, "default")
        hits = agent.recall(
            query,
            shared.memory_id,
            k,
            as_of=as_of,
            kind=kind,
            category=category,
            metadata=_object(metadata),
            messages=messages,
        )
    if shared.json:
        return print_json(hits, exact=True)
    for hit in hits:
        show_note(replace(hit.note, text=hit.text), f"{hit.score:.2f}  ")
    return None if hits else say("No note matches.")


def notes(
    *,
    status: Literal["live", "merged", "superseded", "suppressed", "archived"] | None = None,
    shared: Shared = DEFAULTS,
) -> None:
    """List one memory's notes."""
    with shared.open() as agent:
        shared.require_memory(agent, "default")
        found = agent.notes(shared.memory_id, status)
    if shared.json:
        return print_json(found, exact=True)
    for note in found:
        show_note(note)
    return say((count(len(found), "note"), "dim"))


def history(id: NoteId, /, *, shared: Shared = DEFAULTS) -> None:
    """Show everything that was done to a note."""
    with shared.open() as agent:
        entries = agent.history(id, memory_id=shared.memory_id)
        if shared.json:
            return print_json(entries)
        try:
            note = agent.note(id, memory_id=shared.memory_id)
        except NotFoundError:  # it has a history, so it did exist
            say(f"{id} is gone; the journal keeps these entries without its text.")
        else:
            show_note(note)
            cited = ", ".join(dict.fromkeys(source.conversation_id for source in note.sources))
            say(
                (
                    f"{note.kind}, recorded {note.recorded_at:%Y-%m-%d %H:%M} UTC"
                    + (f", from {cited}" if cited else ""),
                    "dim",
                )
            )
    for entry in entries:
        say()
        say((f"{entry.at:%Y-%m-%d %H:%M} UTC  {entry.run_id or entry.trigger}", "dim"))
        show_change(entry)
    return None


def correct(id: NoteId, text: Text, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Replace a note at once; the old one stays in history."""
    with shared.open() as agent:
        _print_note(agent.correct(id, text, memory_id=shared.memory_id, by=by), shared)


def pin(id: NoteId, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Protect a note from decay, retention and less trusted updates."""
    with shared.open() as agent:
        _print_note(agent.pin(id, memory_id=shared.memory_id, by=by), shared)


def unpin(id: NoteId, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Take a note's pin away."""
    with shared.open() as agent:
        _print_note(agent.unpin(id, memory_id=shared.memory_id, by=by), shared)


def forget(id: NoteId, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Take a note out of recall, until `restore` brings it back."""
    with shared.open() as agent:
        _print_note(agent.forget(id, by=by, memory_id=shared.memory_id), shared, "Forgotten: ")


def restore(id: NoteId, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Make a merged, superseded, suppressed or archived note live again."""
    with shared.open() as agent:
        _print_note(agent.restore(id, by, memory_id=shared.memory_id), shared, "Live: ")


def erase(
    note_id: Annotated[str | None, Parameter(help="A note; its merged copies go with it.")] = None,
    *,
    conversation_id: Annotated[str | None, Parameter(help="Every note from this conversation.")] = None,
    yes: Annotated[bool, Parameter(alias="-y", help="Do not ask first.")] = False,
    by: By = None,
    shared: Shared = DEFAULTS,
) -> int:
    """Remove a note, a conversation, or with --memory-id alone a whole memory. This is final."""
    if (
        (note_id and conversation_id)
        or "" in (note_id, conversation_id)
        or not (note_id or conversation_id or shared.memory_id)
    ):
        raise InputError("say what to erase: a note's id, --conversation-id, or --memory-id alone for a whole memory")
    with shared.open() as agent:
        if not (yes or _confirmed(_to_erase(agent, note_id, conversation_id, shared))):
            print("Nothing was erased.", file=sys.stderr)
            return 1
        result = agent.erase(shared.memory_id, conversation_id=conversation_id, note_id=note_id, by=by)
    if shared.json:
        print_json(result)
    else:
        back = f" Live again, because their survivor is gone: {', '.join(result.restored)}." if result.restored else ""
        say(f"Erased {count(len(result.erased), 'note')} for good.{back}")
        if result.still_said_by:
            say(f"These notes hold the same words, and stay until you erase them: {', '.join(result.still_said_by)}.")
    return 0


def _to_erase(agent: "MemAgent", note_id: str | None, conversation_id: str | None, shared: Shared) -> str:
    if note_id:
        return (
            f'the note {note_id} ("{agent.note(note_id, memory_id=shared.memory_id).text[:200]}") and its merged copies'
        )
    shared.require_memory(agent, "default")
    if conversation_id:
        return f"the conversation {conversation_id}"
    return f"the whole memory {shared.memory_id} ({count(len(agent.notes(shared.memory_id)), 'note')})"


def _confirmed(what: str) -> bool:
    warning = f"Erasing {plain(what)} is final: it cannot be undone, restored or imported again."
    print(f"{warning} Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        print(file=sys.stderr)
        raise InputError("nothing was erased; pass --yes to erase without being asked")
    return answer.strip().lower() in ("y", "yes")


def _object(text: str | None) -> dict[str, object] | None:
    try:
        return None if text is None else dict(json.loads(text).items())
    except (ValueError, AttributeError, RecursionError):
        raise InputError(f'--metadata must be a JSON object such as {{"project": "atlas"}}, not {text!r:.60}') from None


def _print_note(note: "Note", shared: Shared, lead: str = "") -> None:
    return print_json(note) if shared.json else show_note(note, lead)


COMMANDS = (remember, recall, notes, history, correct, pin, unpin, forget, restore, erase)
