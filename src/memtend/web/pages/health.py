"""Health: size, contradictions, check scores and tokens, cycle by cycle."""

from fastapi import APIRouter, Response
from jinja2.filters import do_filesizeformat

from memtend.records.health import Vitals
from memtend.web.charts import Chart, Readings, line_chart
from memtend.web.pages.memory import chosen_memory
from memtend.web.visit import Here

router = APIRouter()
_CYCLES = 120


@router.get("/health")
def health(here: Here, memory: str = "") -> Response:
    heading = chosen_memory(here, memory) | {"memory": memory}
    found = here.agent.health(memory or None, _CYCLES)
    spent = [(run.started_at, run.tokens) for run in here.agent.browse.runs(size=_CYCLES).items[::-1]]
    return here.page("health.html", **heading, health=found, charts=_charts([*found.runs, found.now], spent))


def _charts(vitals: list[Vitals], spent: Readings) -> list[Chart]:
    def readings(name: str) -> Readings:
        return [(each.at, getattr(each, name)) for each in vitals]

    whole, percent = "{:,.0f}".format, "{:.0%}".format
    notes = {"live": readings("live_notes"), "ever written": readings("written_notes")}
    scores = {"recall": readings("check_recall"), "precision": readings("check_precision")}
    contradictions = {"rate": readings("contradiction_rate")}
    return [
        line_chart("Notes", "The gap is what upkeep has taken out of recall.", notes, whole),
        line_chart(
            "Contradiction rate", "How often a recall returns facts that conflict.", contradictions, "{:.1%}".format
        ),
        line_chart("Check scores", "Your saved questions: add one with memtend checks add.", scores, percent, top=1),
        line_chart(
            "Tokens", "What each cycle spent on the background model, for all memories.", {"tokens": spent}, whole
        ),
        line_chart(
            "Stored", "The size of what the memory holds.", {"size": readings("bytes_stored")}, do_filesizeformat
        ),
    ]
