"""`memtend health`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import print_json, say

if TYPE_CHECKING:
    from memtend.records.health import Vitals

_SCORES = (
    "Recall is the share of wanted answers that were found.",
    "Precision is the share of hits that were wanted. One right answer among five hits gives 20%, so read its trend.",
)


def health(*, limit: Annotated[int, Parameter(help="How many runs to show.")] = 15, shared: Shared = DEFAULTS) -> None:
    """Show, run by run, how large and how sound the memory is."""
    with shared.open() as agent:
        report = agent.health(shared.memory_id, limit)
    if shared.json:
        return print_json(report)
    header = ("Run (UTC)", "live/written", "stored", "checks", "precision", "recall", "conflicts")
    table(header, [_row(vitals) for vitals in (*report.runs, report.now)])
    if report.now.checks:
        explain_scores()
    else:
        say("Precision and recall need checks: ", (shared.command("checks add QUESTION --answer WORDS"), "cyan"))
    if report.overdue:
        say(("Overdue: ", "yellow"), f"{', '.join(report.overdue)}. To run them: ", (shared.command("refine"), "cyan"))
    return None


def _row(vitals: "Vitals") -> tuple[str, ...]:
    from rich.filesize import decimal

    return (
        f"{vitals.at:%Y-%m-%d %H:%M}" if vitals.run_id else "now",
        f"{vitals.live_notes:,}/{vitals.written_notes:,}",
        decimal(vitals.bytes_stored),
        f"{vitals.checks_passed:,}/{vitals.checks:,}" if vitals.checks else "-",
        *map(percent, (vitals.check_precision, vitals.check_recall, vitals.contradiction_rate)),
    )


def explain_scores() -> None:
    for line in _SCORES:
        say((line, "dim"))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A column of labels, then columns of figures."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        cells = [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
        say(("  ".join(cells), "bold" if row is header else ""))
