"""Hands the pages of a memory in files to the background model."""

from collections import Counter
from dataclasses import replace

from memtend.jobs.proposals import asking
from memtend.records.proposal import Refused
from memtend.tending.mirroring import Mirrored
from memtend.tending.proposals.pages import Pages
from memtend.tending.proposals.standing import Standing
from memtend.tending.report import Report
from memtend.tending.source import Notice
from memtend.tending.stores.mcp_file import McpMemoryFile

_IN_MARKDOWN = (
    "- move a finished log to the archive.\nAn id is what follows `=`, a colon, and a line's number or FIRST-LAST, as "
    "in MEMORY.md@3fa9c1:12-18. Take whole items, paragraphs or sections. A wording is Markdown, with its bullet."
)
_IN_A_GRAPH = (
    "Here nothing is reworded: merge takes entities that are one thing, the one to keep first. An id is what follows "
    "`=`, a colon and a number: graph.jsonl@3fa9c1:12 is an entity, and graph.jsonl@3fa9c1:12.3 its third observation."
)


def ask_background(standing: Standing, mirrored: Mirrored, report: Report) -> None:
    """The calls of one job are shared by all of the source's memories. Answers are cached, so each run gets further."""
    pages, tally = Pages(standing, mirrored, asking.PAGE), Counter[str]()
    ids = _IN_A_GRAPH if isinstance(standing.places.source, McpMemoryFile) else _IN_MARKDOWN
    owners = list(dict.fromkeys(rows[0].owner for rows in pages.pages))
    if not owners or not (by := asking.proposer(first := standing.view(owners[0]))):
        return
    for number, rows in enumerate(pages.pages, 1):
        view = standing.view(rows[0].owner)
        view.share_budget(first)
        sheet = replace(pages.work(number, asking.PAGE // 3), page=1, pages=1)  # other files do not change its prompt
        proposals = asking.ask(view, sheet, ids)
        report.remaining += proposals is None
        for proposal in proposals or ():
            try:
                standing.take(proposal, by)
                tally["passed"] += 1
            except Refused:
                tally["refused"] += 1
    own = first.report
    report.errors += [f"proposals failed in {error.memory_id}: {error.message}" for error in own.errors]
    used = f"{by} was called {own.model_calls:,} times, for {own.tokens:,} tokens"
    checked = f"{tally['passed']:,} of its proposals passed the checks, and {tally['refused']:,} did not"
    report.notices += [Notice("model", f"{used}; {checked}"), *(Notice("model", line) for line in own.remarks)]
