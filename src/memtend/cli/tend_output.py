"""An audit's or a tend's report, for a terminal."""

from pathlib import Path

from memtend.cli.options import Shared
from memtend.cli.output import count, say
from memtend.tending.report import TITLES, Finding, Kind, Quote, Report

_BAR = 20
_MAX_TEXT = 240
_NOTICE_LINES = 5
_KEPT = 2
_PLANS = 12
_DIFF_LINES = 200
_STATES = {"review": "needs approval", "skipped": "skipped"}
_DIFF_STYLES = {"---": "bold", "+++": "bold", "@@": "cyan", "-": "red", "+": "green"}


def show_audit(report: Report, examples: int, html: Path | None) -> None:
    _show_summary(report)
    _show_examples(report, examples)
    _show_notices(report, with_diffs=False)
    say(*_verdict(report))
    if html:
        say(f"The full report is in {html}.")
    elif any(len(report.examples(kind, examples + 1)) > examples for kind in TITLES):
        say(("For every finding, add --html report.html or --json.", "dim"))
    if report.import_only:
        say("memtend cannot write to this kind of file. To clean a copy, import it and then run `memtend refine`:")
    elif report.changes and not report.of(None, "certain"):
        say("Nothing was changed. To see the fixes as a diff, and approve them by group:")
        return say("  ", ((report.command or "").replace(" --apply", ""), "bold cyan"))
    elif report.changes:
        say("Nothing was changed. To fix it in place, with undo:")
    elif any(notice.diff for notice in report.notices):
        say("Nothing was changed. To see the proposed index:")
        return say("  ", ((report.command or "").replace(" --apply", ""), "bold cyan"))
    else:
        return None
    return say("  ", (report.command or "", "bold cyan"))


def show_tend(report: Report, examples: int, shared: Shared) -> None:
    _show_summary(report)
    _show_examples(report, examples)
    _show_diff("Written" if report.applied else "With --apply", report.diff)
    _show_diff("After approval", report.review_diff)
    _show_notices(report, with_diffs=True)
    if not report.applied:
        say(*_verdict(report))
    else:
        written, skipped = report.of(None, "written"), len(report.of(None, "skipped"))
        saved = f", saving about {count(sum(finding.tokens for finding in written), 'token')}" * bool(written)
        restored = f"; restored {count(report.restored, 'record')}" * bool(report.restored)
        say(
            (
                f"Wrote {count(len(written), 'change')}{saved}{restored}{f'; skipped {skipped:,}' * bool(skipped)}.",
                "bold",
            )
        )
    for id in report.undo[:_PLANS]:
        say("To take it back: ", (shared.command(f"undo {id}"), "cyan"))
    if groups := report.groups:
        say(f"{count(len(report.of(None, 'review')), 'change')} to decide on: ", (shared.command("review"), "cyan"))
        for group in groups[:_PLANS]:
            say("  ", (shared.command(f"approve {group.plan_id} --by NAME"), "cyan"), (f"  # {group.summary}", "dim"))
        say(("  Or all at once: this command with --apply --approve-all-by NAME.", "dim"))
    if certain := len(report.of(None, "certain")):
        say(f"Nothing was written. To apply the {count(certain, 'certain change')}:")
        say("  ", (report.command or "", "bold cyan"))


def _show_summary(report: Report) -> None:
    say((report.source, "bold"))
    if report.loaded:
        say((report.loaded.sentence, "bold green"))
    say(report.size + f"; {count(report.accepted, 'accepted finding')} left out" * bool(report.accepted))
    say()
    most, width = max(report.counts.values()), len(f"{max(report.counts.values()):,}")
    for kind, number, title, meaning in report.rows():
        bar = ("█" * -(-_BAR * (number or 0) // most)).ljust(_BAR + 2) if most else ""
        figure = ("-" if number is None else f"{number:,}").rjust(width)
        style = "bold" if number else "dim"
        meaning += _saves(report, kind)
        say((f"  {title:<17}{figure}  ", style), (bar, "yellow" if kind != "duplicate" else "cyan"), (meaning, "dim"))
    say()


def _show_examples(report: Report, limit: int) -> None:
    for kind in report.kinds:
        if shown := report.examples(kind, limit):
            say((TITLES[kind][0], "bold"), ("  (- goes, = stays)" * bool(shown[0][0].kept), "dim"))
            for finding, times in shown:
                _show_finding(finding, times, kind, named=report.memories > 1)
            if more := report.counts[kind] - sum(times for _, times in shown):
                say((f"  … and {more:,} more", "dim"))
                say()


def _show_finding(finding: Finding, times: int, kind: Kind, *, named: bool) -> None:
    def line(sign: str, quote: Quote, style: str, more: str = "") -> None:
        say((f"  {sign} {_short(quote.text)}", style), (more, "bold"), (f"  {quote.label}", "dim"))

    sign, style = ("?", "yellow") if finding.action == "read" else ("-", "red")
    sign = "!" if kind == "secret" else sign
    line(sign, finding.note, style, f"  ×{times:,}" if times > 1 else "")
    if finding.rewritten and kind != "secret":
        say((f"  + {_short(finding.rewritten)}", "green"))
    for quote in finding.kept[:_KEPT]:
        line("=", quote, "")
    if len(finding.kept) > _KEPT:
        say((f"  = … and {len(finding.kept) - _KEPT:,} more", "dim"))
    state = _STATES.get(finding.action)
    owner = f"in {finding.memory_id}: " if named else ""
    say("    ", (f"{state}: " if state else "", "yellow"), (owner + _short(finding.reason), "dim"))
    say()


def _show_notices(report: Report, *, with_diffs: bool) -> None:
    for notice in report.notices:
        say(("Note: ", "bold yellow"), notice.sentence)
        for line in notice.lines[:_NOTICE_LINES]:
            say((f"  {_short(line)}", "dim"))
        if len(notice.lines) > _NOTICE_LINES:
            say((f"  … and {len(notice.lines) - _NOTICE_LINES:,} more", "dim"))
        say()
        _show_diff("A proposal for you to apply; --json has it whole", notice.diff if with_diffs else "")
    for warning in report.warnings:
        say((warning, "red"))


def _show_diff(title: str, diff: str) -> None:
    if not diff:
        return
    say((title, "bold"))
    lines = diff.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").removesuffix("\n").split("\n")
    for line in lines[:_DIFF_LINES]:
        style = next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), "")
        say((line.expandtabs(4), style))
    if len(lines) > _DIFF_LINES:
        say((f"… and {len(lines) - _DIFF_LINES:,} more lines; --json has them all", "dim"))
    say()


def _saves(report: Report, kind: Kind) -> str:
    return f" (saves {count(saved, 'token')})" if (saved := report.saved_by(kind)) > 0 else ""


def _verdict(report: Report) -> tuple[tuple[str, str], str]:
    return (report.saving, "bold"), f" {report.split}".rstrip()


def _short(text: str) -> str:
    text = " ".join(text.split()).removeprefix("- ")
    return text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 1] + "…"
