"""The schedule and the worker."""

import pkgutil
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter, validators

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import count, print_json, say
from memtend.errors import InputError, MemtendError

if TYPE_CHECKING:
    from memtend.agent import MemAgent
    from memtend.records.schedule import Schedule
    from memtend.schedule.cycle_process import Factory

Seconds = Parameter(validator=validators.Number(gte=0.05, lte=86_400))


def schedule(
    *,
    interval_hours: Annotated[float | None, Parameter(help="Between cycles; 24 at first.")] = None,
    dry_run: Annotated[
        bool | None, Parameter(negative="--no-dry-run", help="Only report, as for a trial week; or end the trial.")
    ] = None,
    show: Annotated[bool, Parameter(help="Change nothing.")] = False,
    off: Annotated[bool, Parameter(help="Remove the schedule.")] = False,
    shared: Shared = DEFAULTS,
) -> None:
    """Run the agent's cycle at an interval, by `memtend worker` or `memtend refine --due`."""
    if show + off + (interval_hours is not None or dry_run is not None) > 1:
        raise InputError("--show and --off each stand alone")
    if shared.memory_id:
        raise InputError("a schedule covers all of the agent's memories; leave out --memory-id")
    with shared.open() as agent:
        if off:
            agent.unschedule_refine_cycle()
        elif not show:
            earlier = agent.refine_schedule()
            agent.schedule_refine_cycle(
                interval_hours, bool(earlier and earlier.dry_run) if dry_run is None else dry_run
            )
        current, workers, by_cycles = agent.refine_schedule(), agent.workers(), agent.settings.refine_cycle
    if shared.json:
        return print_json(current and current.to_dict() | {"workers": workers})
    if current is None:
        say(f"Agent {shared.agent_id} has no schedule.")
        if by_cycles:
            counters = (shared.command("config refine_cycle=false"), "cyan")
            say("Nothing is tended until you run refine. To let counters start upkeep between turns: ", counters)
        return None
    _show(current)
    if workers:
        return say(f"{count(len(workers), 'worker')} running.")
    return say("No worker is running. Start ", (shared.command("worker"), "cyan"), ", or have cron run refine --due.")


def _show(current: "Schedule") -> None:
    kind = "a dry run" if current.dry_run else "a cycle"
    say(f"Agent {current.agent_id} gets {kind} every {current.interval_hours:g} hours.")
    if current.last_at:
        failures = f" ({count(current.failures, 'failed attempt')})" if current.failures else ""
        say(f"Last: {current.last_at:%Y-%m-%d %H:%M} UTC{failures}")
    say(f"Due: {current.due_at:%Y-%m-%d %H:%M} UTC" if current.active else "Paused, because refine_cycle is off.")
    for role, name in current.models.items():
        say(f"With the {role} {name}." if name else f"With no {role}.")


def worker(
    *,
    once: Annotated[bool, Parameter(help="Stop when no cycle is due.")] = False,
    factory: Annotated[
        str | None,
        Parameter(help="MODULE:FUNCTION that opens an agent from (agent_id, db): for your own models."),
    ] = None,
    metrics_port: Annotated[int | None, Parameter(help="Serve Prometheus metrics on this port; 0 takes any.")] = None,
    metrics_host: Annotated[str, Parameter(help="The address for --metrics-port.")] = "127.0.0.1",
    poll_seconds: Annotated[float, Seconds, Parameter(help="How often to look for due cycles.")] = 2,
    takeover_seconds: Annotated[float, Seconds, Parameter(help="After this much silence, others take its job.")] = 30,
    grace_seconds: Annotated[
        int, Parameter(validator=validators.Number(gte=0, lte=86_400), help="How long a shutdown waits for a cycle.")
    ] = 10,
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Parameter(help="Of memtend's log.")] = "info",
    shared: Shared = DEFAULTS,
) -> None:
    """Run the scheduled cycles of every agent in the database. Start as many workers as you like."""
    try:
        from memtend.schedule.worker import Worker, WorkerOptions
    except ImportError as error:
        raise MemtendError(f"the worker needs {error.name}: install memtend with its `worker` extra") from error
    from memtend.schedule.logs import start_logging

    if shared.memory_id:
        raise InputError("a worker serves every agent and memory; leave out --memory-id")
    start_logging(log_level)
    options = WorkerOptions(poll_seconds, takeover_seconds, grace_seconds, log_level, once)
    running = Worker(shared.db, _load(factory) if factory else open_as_scheduled, options)
    if metrics_port is not None:
        running.metrics.serve(metrics_host, metrics_port)
    running.run()


def open_as_scheduled(agent_id: str, db: str) -> "MemAgent":
    """With its saved settings, and the models that it was scheduled with."""
    from memtend.agent import MemAgent

    agent = MemAgent(agent_id, db)
    current = agent.refine_schedule()
    if current is None or not current.models:
        return agent
    models: dict[str, Any] = dict(current.models)
    with agent:
        return MemAgent(agent_id, db, **models)


def _load(name: str) -> "Factory":
    """The cycle's process imports it again by name, so here it is only checked."""
    _resolve(name)
    return partial(_call, name)


def _call(name: str, agent_id: str, db: str) -> Any:
    return _resolve(name)(agent_id, db)


def _resolve(name: str) -> Any:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        function = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot load --factory {name}: {error}") from error
    if not callable(function):
        raise InputError(f"--factory {name} is no function; write it as MODULE:FUNCTION")
    return function


COMMANDS = (schedule, worker)
