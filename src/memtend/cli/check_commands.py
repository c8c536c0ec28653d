"""Commands on checks and health."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from memtend.cli.health_command import explain_scores, health, percent, table
from memtend.cli.options import DEFAULTS, By, Shared
from memtend.cli.output import count, print_json, progress_bar, say
from memtend.cli.setting_commands import _value
from memtend.errors import InputError

if TYPE_CHECKING:
    from memtend.records.check import Check, CheckReport, CheckResult, Comparison

_HITS_LISTED = 10

checks = App(name="checks", help="Save questions that recall must keep answering; a cycle holds what breaks one.")


@checks.default
def list_checks(*, shared: Shared = DEFAULTS) -> None:
    """List the saved checks."""
    with shared.open() as agent:
        shared.require_memory(agent)
        saved = agent.checks(shared.memory_id)
    if shared.json:
        return print_json(saved)
    for check in saved:
        _show(check)
    return None if saved else _suggest(shared)


checks.command(list_checks, name="list")


@checks.command
def add(
    question: str,
    /,
    *,
    answer: Annotated[tuple[str, ...], Parameter(help="Words that some hit must contain. Repeatable.")] = (),
    expect: Annotated[tuple[str, ...], Parameter(help="The id of a note that must be found. Repeatable.")] = (),
    forbid_answer: Annotated[tuple[str, ...], Parameter(help="Words that no hit may contain.")] = (),
    forbid: Annotated[tuple[str, ...], Parameter(help="The id of a note that must not be found.")] = (),
    k: Annotated[int, Parameter(name=("-k", "--k"), help="How many hits count.")] = 5,
    shared: Shared = DEFAULTS,
) -> None:
    """Save a check."""
    with shared.open() as agent:
        shared.require_memory(agent, "default")
        check = agent.add_check(
            question, shared.memory_id, expect=expect, answer=answer, forbid=forbid, forbid_answer=forbid_answer, k=k
        )
        if shared.json:
            return print_json(check)
        results = agent.run_checks(check.memory_id).results
    return _show_result(next(result for result in results if result.check.id == check.id))


@checks.command
def confirm(
    question: str,
    /,
    *,
    hit: Annotated[tuple[int, ...], Parameter(help="The number of a right hit; without it, the hits are listed.")] = (),
    shared: Shared = DEFAULTS,
) -> None:
    """Recall, and save the hits that you call right as a check."""
    with shared.open() as agent:
        shared.require_memory(agent, "default")
        # Not `recall`, which restores weights: the hits would change places between listing and choosing.
        hits = agent.browse.search(question, shared.memory_id or "default", None, size=_HITS_LISTED).items
        if strangers := [number for number in hit if not 1 <= number <= len(hits)]:
            raise InputError(f"there is no hit {strangers[0]}; the question has {count(len(hits), 'hit')}")
        if hit:
            check = agent.confirm_recall(question, [hits[number - 1] for number in hit], shared.memory_id)
            return print_json(check) if shared.json else _show(check)
    if shared.json:
        return print_json(hits)
    for number, found in enumerate(hits, 1):
        say(f"{number:2}  {found.text}  ", (found.id, "dim"))
    return say(
        "Nothing was saved. " + ("Add --hit NUMBER for each hit that is right." if hits else "There are no hits.")
    )


@checks.command(name="import")
def import_checks(
    file: Annotated[Path, Parameter(help="JSON Lines, JSON or CSV, with keys such as question and answer.")],
    /,
    *,
    encoding: str = "utf-8",
    shared: Shared = DEFAULTS,
) -> None:
    """Save the checks in a file."""
    with shared.open() as agent:
        shared.require_memory(agent)
        report = agent.import_checks(file, shared.memory_id, encoding=encoding)
    if shared.json:
        return print_json({"added": report.added, "already_there": report.already_there})
    return say(f"Added {count(report.added, 'check')}; {report.already_there:,} already there.")


@checks.command
def remove(check_id: str, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Remove a check."""
    with shared.open() as agent:
        check = agent.remove_check(check_id, by, memory_id=shared.memory_id)
    return print_json(check) if shared.json else say(f"Removed {check.id}: {check.question}")


@checks.command
def run(
    *,
    settings: Annotated[
        tuple[str, ...], Parameter(name="--set", help="KEY=VALUE: compare a dry run with it against one without.")
    ] = (),
    shared: Shared = DEFAULTS,
) -> int:
    """Ask the checks. Exits with 1 if one fails or, with --set, if the setting breaks one."""
    if wrong := [setting for setting in settings if "=" not in setting]:
        raise InputError(f"write --set as KEY=VALUE, not {wrong[0]!r}")
    pairs = (setting.partition("=") for setting in settings)
    values = {key.strip(): _value(key.strip(), value.strip()) for key, _, value in pairs}
    with shared.open() as agent:
        if not values:
            report = agent.run_checks(shared.memory_id)
            print_json(report) if shared.json else _show_report(report, shared)
            return int(report.passed < report.total)
        with progress_bar() as progress:
            comparison = agent.compare_settings(values, shared.memory_id, progress=progress)
    print_json(comparison) if shared.json else _show_comparison(comparison, " ".join(settings), shared)
    return int(bool(comparison.broken))


def _suggest(shared: Shared) -> None:
    say("There are no checks. To save one: ", (shared.command("checks add QUESTION --answer WORDS"), "cyan"))


def _show(check: "Check", *verdict: tuple[str, str]) -> None:
    where = "" if check.memory_id == "default" else f" in {check.memory_id}"
    say(*verdict, check.question, (f"  {check.id}{where}", "dim"))
    for what, ids, phrases in (("find", check.expect, check.answer), ("not find", check.forbid, check.forbid_answer)):
        if not verdict and (ids or phrases):
            say(f"    must {what} in the first {check.k}: " + ", ".join([*ids, *(f'"{words}"' for words in phrases)]))


def _show_result(result: "CheckResult") -> None:
    _show(result.check, ("pass  ", "green") if result.passed else ("FAIL  ", "red"))
    for what, items in (("not found", result.missing), ("found, but forbidden", result.unwanted)):
        if items:
            say(f"      {what}: {', '.join(items)}")


def _show_report(report: "CheckReport", shared: Shared) -> None:
    if not report.total:
        return _suggest(shared)
    for result in report.results:
        _show_result(result)
    rates = f"precision {percent(report.precision)}, recall {percent(report.recall)}"
    say(f"{report.passed:,} of {count(report.total, 'check')} passed; {rates}.")
    return explain_scores()


def _show_comparison(comparison: "Comparison", label: str, shared: Shared) -> None:
    trials = (comparison.current, comparison.proposed)
    operations = sorted({operation for trial in trials for operation in trial.changes})
    rows = [
        ("checks passed", *(f"{t.checks.passed:,}/{t.checks.total:,}" for t in trials)),
        ("precision", *(percent(t.checks.precision) for t in trials)),
        ("recall", *(percent(t.checks.recall) for t in trials)),
        ("live notes", *(f"{t.live_notes:,}" for t in trials)),
        *((name, *(f"{t.changes.get(name, 0):,}" for t in trials)) for name in operations),
        ("would wait", *(f"{t.waiting:,}" for t in trials)),
        ("left for later", *(f"{t.remaining:,}" for t in trials)),
    ]
    table(("After a dry run", "current", label), rows)
    if comparison.current.checks.total:
        explain_scores()
    for title, results in (("It would break:", comparison.broken), ("It would mend:", comparison.mended)):
        if results:
            say(title)
        for result in results:
            _show_result(result)
    say("The gate was off in both, so that harm shows. Nothing was changed.")
    return None if comparison.current.checks.total else _suggest(shared)


COMMANDS = (checks, health)
