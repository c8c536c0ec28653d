"""Health: size, contradictions, check scores and tokens, cycle by cycle."""

from fastapi import APIRouter, Response
from jinja2.filters import do_filesizeformat

from memtend.records.health import Vitals
from memtend.web.charts import Chart, Readings, line_chart
from memtend.web.pages.memory import chosen_memory
from memtend.web.visit import Here

router = APIRouter()
_CYCLES = 120
_NO_TOKENS = "These cycles have used no background model, so they cost no tokens."


@router.get("/health")
def health(here: Here, memory: str = "") -> Response:
    heading = chosen_memory(here, memory) | {"memory": memory}
    found = here.agent.health(memory or None, _CYCLES)
    runs = here.agent.browse.runs(size=_CYCLES).items[::-1]
    spent = [(run.started_at, run.tokens) for run in runs if run.status not in ("running", "skipped")]
    return here.page("health.html", **heading, health=found, charts=_charts([*found.runs, found.now], spent))


def _charts(vitals: list[Vitals], spent: Readings) -> list[Chart]:
    def readings(name: str) -> Readings:
        return [(each.at, getattr(each, name)) for each in vitals]

    whole, percent = "{:,.0f}".format, "{:.0%}".format
    notes = {"live": readings("live_notes"), "ever written": readings("written_notes")}
    contradictions = {"rate": readings("contradiction_rate")}
    passing = [(each.at, each.checks_passed / each.checks if each.checks else None) for each in vitals]
    checks = {"pass": passing, "of answers found": readings("check_recall")}
    tokens = {"tokens": spent if any(number for _, number in spent) else []}
    asked = "How your saved questions are answered." + " Add one with memtend checks add." * (not vitals[-1].checks)
    paid = "What each cycle spent on the background model, for all memories." if tokens["tokens"] else _NO_TOKENS
    return [
        line_chart("Notes", "The gap is what upkeep has taken out of recall.", notes, whole),
        line_chart(
            "Contradiction rate", "How often a recall returns facts that conflict.", contradictions, percent, top=1
        ),
        line_chart("Check scores", asked, checks, percent, top=1),
        line_chart("Tokens", paid, tokens, whole),
        line_chart(
            "Stored", "The size of what the memory holds.", {"size": readings("bytes_stored")}, do_filesizeformat
        ),
    ]
