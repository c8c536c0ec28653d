"""Refine cycles: their reports, what they changed, and starting one."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from memtend.records.browsing import Which
from memtend.web.cards import cards
from memtend.web.rendering import count, link, render
from memtend.web.reports import Report
from memtend.web.visit import Here, PageNumber
from memtend.web.words import sentence

router = APIRouter()


@router.get("/")
def home() -> Response:
    return RedirectResponse("/cycles", 303)


@router.get("/cycles")
def cycles(
    here: Here,
    run: str = "",
    job: str = "",
    operation: str = "",
    page: PageNumber = 1,
    earlier: PageNumber = 1,
    started: bool = False,
) -> Response:
    browse = here.agent.browse
    runs, latest = browse.runs(earlier), next(iter(browse.runs(size=1).items), None)
    run = run or (latest.run_id if latest else "")
    shown = browse.run(run) if run else None
    reports = {r.run_id: Report(r, browse.tallies(Which(run_id=r.run_id))) for r in filter(None, [*runs.items, shown])}
    which = Which(run_id=shown.run_id if shown else "", job=job or None, operation=operation or None)
    changes = browse.changes(which, page)
    return here.page(
        "cycles.html",
        runs=runs,
        reports=reports,
        shown=shown and reports[shown.run_id],
        is_latest=latest and latest.run_id == run,
        operation=operation,
        changes=changes,
        cards=cards(here.agent, changes.items),
        attempt=here.runner.latest if started else here.runner.active,
        schedule=here.agent.refine_schedule(),
        interval_hours=here.agent.refine_interval_hours,
        has_worker=bool(here.agent.workers()),
        has_memories=bool(latest or here.agent.memories()),
    )


@router.post("/cycles/start")
def start(here: Here, dry_run: Annotated[bool, Form()] = False) -> Response:
    here.runner.start(dry_run=dry_run)
    # A short cycle is over before the page is drawn again, and its end has to be announced all the same.
    return here.done("", go=link("/cycles", started=1))


@router.post("/cycles/schedule")
def schedule(here: Here, hours: Annotated[float, Form(gt=0)], dry_run: Annotated[bool, Form()] = False) -> Response:
    here.agent.schedule_refine_cycle(interval_hours=hours, dry_run=dry_run)
    return here.done("Schedule saved.")


@router.post("/cycles/unschedule")
def unschedule(here: Here) -> Response:
    here.agent.unschedule_refine_cycle()
    return here.done("The schedule is off.")


@router.get("/cycles/progress")
def progress(here: Here) -> Response:
    """Polled while this desk's cycle runs. The last answer opens its report."""
    attempt = here.runner.latest
    if attempt and not attempt.finished:
        return render("parts/progress.html", attempt=attempt)
    if attempt is None or attempt.run_id is None:
        return here.done(sentence(attempt.error or "") if attempt else "", go="/cycles", problem=True)
    report = Report(here.agent.browse.run(attempt.run_id), here.agent.browse.tallies(Which(run_id=attempt.run_id)))
    return here.done(_in_a_line(report), go=link("/cycles", run=attempt.run_id), problem=report.run.status == "failed")


@router.get("/cycles/watch")
def watch(here: Here, run: str) -> Response:
    """Polled while another process runs the cycle on show."""
    return Response(status_code=204) if here.agent.browse.run(run).status == "running" else here.done("")


@router.get("/cycles/news")
def news(here: Here) -> dict[str, str]:
    """Polled by every open page."""
    return here.cycles_seen


def _in_a_line(report: Report) -> str:
    if report.run.status in ("skipped", "failed"):
        return f"The cycle {'failed' if report.run.status == 'failed' else 'was skipped'}. Its report says why."
    if report.run.dry_run:
        return f"Dry run finished: {count(report.changed, 'change')} would apply, {report.held:,} would wait."
    return f"Cycle finished: {count(report.changed, 'change')} applied, {report.held:,} left for review."
