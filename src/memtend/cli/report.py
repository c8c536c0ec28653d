"""A run's report, for people."""

from collections import defaultdict
from typing import TYPE_CHECKING

from memtend.cli.options import Shared
from memtend.cli.output import count, say

if TYPE_CHECKING:
    from memtend.records.run import JobReport, RefineRun

_LINES_PER_JOB = 5


def show_run(run: "RefineRun") -> None:
    """A line for each job that has something to say, and one for all the others."""
    tally = "; ".join(filter(None, (run.detail, _tally(run) if run.changed or run.waiting or not run.detail else "")))
    kind = f"{run.trigger}, " * (run.trigger != "manual") + "dry run, " * run.dry_run
    say((run.run_id, "bold"), f"  {run.started_at:%Y-%m-%d %H:%M} UTC  {kind}{run.status}: {tally}")
    quiet: dict[str, list[str]] = defaultdict(list)
    for job in run.jobs:
        if (parts := _numbers(job, run)) or job.errors or job.remarks:
            _show_job(job, parts)
        elif not run.detail:
            quiet["nothing to do" if job.status == "done" else job.status].append(job.name)
    for status, names in quiet.items():
        say((f"  {status}: {', '.join(names)}", "dim"))


def _tally(run: "RefineRun") -> str:
    since = run.since
    if run.dry_run:  # what `tend` previews can be approved
        parts = [f"{run.changed:,} would change", f"{run.waiting:,} would wait"]
        parts += [f"{since.approved:,} approved since"] if since.approved else []
    else:
        approved = f" ({since.approved:,} on approval)" if since.approved else ""
        parts = [f"{run.changed + since.approved:,} changed{approved}", f"{since.waiting:,} waiting"]
    parts += [f"{since.rejected:,} rejected"] if since.rejected else []
    if since.undone:
        who = f" by {' and '.join(since.undone_by)}" if since.undone_by else ""
        parts.append(f"{since.undone:,} undone{who}" + (f" on {since.undone_at:%Y-%m-%d}" if since.undone_at else ""))
    parts += [f"{'about ' * run.tokens_estimated}{count(run.tokens, 'token')}"] if run.tokens else []
    return ", ".join(parts)


def _numbers(job: "JobReport", run: "RefineRun") -> list[str]:
    parts = [f"{number:,} {operation}" for operation, number in job.changes.items()]
    if job.waiting and not run.dry_run:
        parts.append(f"{job.waiting:,} {'waiting' if run.since.waiting == run.waiting else 'left for review'}")
    parts += [f"{number:,} {name}" for name, number in job.counts.items() if number]
    parts += [f"{job.remaining:,} left for the next cycle"] if job.remaining else []
    return parts + ([count(job.tokens, "token")] if job.tokens else [])


def _show_job(job: "JobReport", parts: list[str]) -> None:
    say(f"  {job.name:<16} {job.status:<8} {', '.join(parts)}".rstrip())
    lines = [(f"in memory {error.memory_id}: {error.message}", "red") for error in job.errors]
    lines += [(remark, "dim") for remark in job.remarks]
    for text, style in lines[:_LINES_PER_JOB]:
        for line in text.splitlines():
            say((f"    {line}", style))
    if len(lines) > _LINES_PER_JOB:
        say((f"    … and {len(lines) - _LINES_PER_JOB:,} more, which --json lists", "dim"))


def show_next_steps(run: "RefineRun", waiting: int, shared: Shared) -> None:
    steps = []
    if run.dry_run and (run.changed or run.waiting):
        steps.append(("Nothing was changed. To do it, run the same command without ", "--dry-run"))
    if waiting:
        steps.append((f"{count(waiting, 'change')} to review: ", shared.command("review")))
    if run.changed and not run.dry_run:
        steps.append(("To take it back: ", shared.command(f"undo {run.run_id}")))
    if steps:
        say()
    for words, command in steps:
        say(words, (command, "cyan"))
