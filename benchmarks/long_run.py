"""The long run: Memora's monthly personas day by day, then a simulated year, with a cycle every night.

The two baselines get every note that memtend's reading of the conversations yields, and the same recall. So they
differ from memtend in upkeep alone.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import long_run_memora
import long_run_year
from common import parser, print_table
from long_run_counts import CONTENDERS, Counts, Series

PANELS = {"live": "Live notes", "current": "Current facts recalled", "outdated": "Outdated facts recalled"}
STYLES = {"memtend": ("#1a7f37", "-"), "No upkeep": ("#6e7781", "-"), "Cosine rule": ("#bc4c00", "--")}


def total(runs: Sequence[Series]) -> Series:
    return {
        day: [Counts(*map(sum, zip(*(run[day][i] for run in runs), strict=True))) for i in range(len(CONTENDERS))]
        for day in runs[0]
        if all(day in run for run in runs)
    }


def report(title: str, series: Series) -> None:
    days = list(series)
    last, earlier = series[days[-1]], days[3 * len(days) // 4 - 1]
    summed = total([{0: counts} for counts in series.values()])[0]

    def against_no_upkeep(counts: Sequence[Counts], what: str) -> list[str]:
        values = [getattr(one, what) for one in counts]
        return [
            f"{v:,}" + (f" ({v / values[1] - 1:+.0%})" if i != 1 and values[1] else "") for i, v in enumerate(values)
        ]

    def growth(what: str) -> list[str]:
        pairs = zip(last, series[earlier], strict=True)
        return [f"{getattr(now, what) / getattr(then, what) - 1:+.0%}" for now, then in pairs]

    print_table(
        title,
        [
            ("Outdated facts in the top 5, last day", "-70%", *against_no_upkeep(last, "outdated")),
            ("The same, over all days measured", "", *against_no_upkeep(summed, "outdated")),
            ("Current facts in the top 5, last day", "no fall", *against_no_upkeep(last, "current")),
            ("The same, over all days measured", "", *against_no_upkeep(summed, "current")),
            ("Live notes, last day", "", *against_no_upkeep(last, "live")),
            (f"Their growth since day {earlier}", "levels off in a year", *growth("live")),
            ("Live facts and tool output alone, last day", "", *against_no_upkeep(last, "without_events")),
            (f"Their growth since day {earlier}", "", *growth("without_events")),
        ],
    )


def plot(runs: Mapping[str, Series], path: Path) -> None:
    import matplotlib.pyplot as plt

    figure, rows = plt.subplots(
        len(runs), len(PANELS), figsize=(9, 2.3 * len(runs)), layout="constrained", squeeze=False
    )
    for (name, series), row in zip(runs.items(), rows, strict=True):
        for (what, title), axes in zip(PANELS.items(), row, strict=True):
            for i, contender in reversed(list(enumerate(CONTENDERS))):
                colour, line = STYLES[contender]
                values = [getattr(counts[i], what) for counts in series.values()]
                axes.plot(list(series), values, line, color=colour, label=contender, zorder=2 + (i != 1))
            axes.set(xlabel="day", ylim=(0, None), title=title)
            axes.spines[["top", "right"]].set_visible(False)
        row[0].set_ylabel(name)
    rows[0][0].legend(frameon=False, reverse=True)
    figure.savefig(path, dpi=100)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--plot", type=Path, help="write the plot here; needs matplotlib")
    options.add_argument("--only", choices=("memora", "year"))
    chosen = options.parse_args()
    runs = {}
    if chosen.only != "year":
        if not (paths := sorted(chosen.data.glob("memora/monthly_*.sessions.jsonl"))):
            options.error(f"{chosen.data} has no memora/monthly_*.sessions.jsonl")
        runs["Memora"] = total([long_run_memora.replay(path, show=chosen.show) for path in paths])
        report(f"Memora, {len(paths)} monthly personas", runs["Memora"])
    if chosen.only != "memora":
        runs["Simulated year"] = long_run_year.simulate(show=chosen.show)
        report("A simulated year", runs["Simulated year"])
    if chosen.plot:
        plot(runs, chosen.plot)


if __name__ == "__main__":
    main()
