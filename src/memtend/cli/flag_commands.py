"""Commands on flags."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from memtend.cli.options import DEFAULTS, By, Shared
from memtend.cli.output import count, print_json, say
from memtend.errors import NotFoundError

if TYPE_CHECKING:
    from memtend.records.flag import Flag

FlagIds = Annotated[list[str], Parameter(help="As `memtend flags` lists them.")]
flags = App(name="flags", help="List what a person should look at, or close a flag.")


@flags.default
def list_flags(
    *,
    closed_too: Annotated[bool, Parameter(name="--all", help="The closed ones too.")] = False,
    shared: Shared = DEFAULTS,
) -> None:
    """List the open flags: unverified notes, stale references and dates with no anchor."""
    with shared.open() as agent:
        shared.require_memory(agent)
        found = agent.flags(shared.memory_id, None if closed_too else "open")
    if shared.json:
        return print_json(found)
    for flag in found:
        _show(flag)
    still_open = sum(flag.status == "open" for flag in found)
    if not still_open:
        return say("No flag is open.")
    say(f"{count(still_open, 'open flag')}. Repair a note: ", (shared.command("correct NOTE_ID TEXT"), "bold"))
    return say("Close a false alarm: ", (shared.command("flags dismiss FLAG_ID --by NAME"), "bold"))


@flags.command
def dismiss(flag_ids: FlagIds, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Close flags as false alarms. They are not raised again."""
    _close(flag_ids, by, shared, repaired=False)


@flags.command
def resolve(flag_ids: FlagIds, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Close flags after a repair."""
    _close(flag_ids, by, shared, repaired=True)


def _close(flag_ids: list[str], by: str | None, shared: Shared, *, repaired: bool) -> None:
    from memtend.records.flag import refuse_if_closed

    with shared.open() as agent:
        known = {flag.flag_id: flag.status for flag in agent.flags(shared.memory_id, None)}
        if missing := [flag_id for flag_id in flag_ids if flag_id not in known]:
            raise NotFoundError(f"there is no flag {missing[0]!r}; `memtend flags` lists them")
        for flag_id in flag_ids:
            refuse_if_closed(flag_id, known[flag_id])
        close = agent.resolve_unverified_note if repaired else agent.dismiss_flag
        closed = [close(flag_id, by=by) for flag_id in dict.fromkeys(flag_ids)]
    if shared.json:
        return print_json(closed)
    for flag in closed:
        say(f"{flag.flag_id} is {flag.status}.")
    return None


def _show(flag: "Flag") -> None:
    state = "" if flag.status == "open" else f" ({flag.status})"
    say((flag.flag_id, "bold"), "  ", (flag.reason + state, "yellow"), (f"  memory {flag.memory_id}", "dim"))
    say(f"  {flag.note_id}  ", " ".join(flag.text.split())[:300])
    say((f"  {flag.detail}", "dim"))


COMMANDS = (flags,)
