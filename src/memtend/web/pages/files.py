"""What waits for mirrored files, one file at a time: a diff for each group of findings."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from fastapi import APIRouter, Response

from memtend.records.browsing import Which, page_of
from memtend.records.change import Change
from memtend.tending.previews import Landing
from memtend.web.cards import evidence_of
from memtend.web.diffs import Diff, diff_of
from memtend.web.pages.review import Newest, Verdict, decide
from memtend.web.visit import Field, Here, PageNumber, Reviewer

router = APIRouter()
_FILES_PER_PAGE = 30


class File(NamedTuple):
    source: str
    path: str


class Finding(NamedTuple):
    change: Change
    landing: Landing

    @property
    def reason(self) -> str:
        """Its group names the proposer."""
        return self.change.reason.removeprefix(f"proposed by {self.change.proposed_by}: ")

    @property
    def evidence(self) -> str:
        return evidence_of(self.change)


@dataclass(frozen=True)
class Group:
    """A file's findings of one kind, plan and proposer."""

    key: str
    findings: list[Finding]
    diffs: list[Diff]
    """The file's own, and then those of the files that its lines move to."""


@router.get("/review/files")
def files(here: Here, memory: str = "", source: str = "", file: str = "", page: PageNumber = 1) -> Response:
    up_to = max((tally.newest for tally in here.agent.browse.tallies(Which(("waiting",)))), default=0)
    by_file = _by_file(here, memory, up_to)
    unplaced = [finding.landing for one in by_file if not one.path for finding in by_file[one]]
    listed = page_of(sorted(one for one in by_file if one.path), page, _FILES_PER_PAGE)
    # Once a file is settled, the next one takes its place.
    shown = File(source, file) if file and File(source, file) in by_file else next(iter(listed.items), None)
    return here.page(
        "files.html",
        listed=listed.holding([(one, len(by_file[one])) for one in listed.items]),
        shown=shown,
        groups=[_group(here, key, own) for key, own in _grouped(by_file[shown]).items()] if shown else [],
        problems=list(Counter(unplaced).items()),
        chosen={"memory": memory, "up_to": up_to} | ({"source": shown.source, "file": shown.path} if shown else {}),
    )


@router.post("/review/files/{verdict}/group")
def decide_in_file(
    here: Here,
    by: Reviewer,
    verdict: Verdict,
    source: Field,
    file: Field,
    up_to: Newest,
    memory: Field = "",
    group: Field = "",
) -> Response:
    """One group, or with none named all that the page showed of the file."""
    findings = _by_file(here, memory, up_to).get(File(source, file), [])
    plans = defaultdict(list)
    for change, _ in _grouped(findings).get(group, []) if group else findings:
        plans[change.plan_id or ""].append(change.change_id)
    return decide(here, verdict, by, plans)


def _by_file(here: Here, memory: str, up_to: int) -> dict[File, list[Finding]]:
    """From top to bottom. What cannot be found in its source is under a file with no path."""
    browse, found = here.agent.browse, defaultdict(list)
    changes = browse.waiting_in_files(memory or None, up_to)
    landings = browse.landings(changes)
    findings = (Finding(change, landings[change.change_id]) for change in changes if change.change_id in landings)
    for finding in sorted(findings, key=lambda finding: finding.landing.lines):
        found[File(finding.landing.source, finding.landing.file)].append(finding)
    return dict(found)


def _grouped(findings: list[Finding]) -> dict[str, list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        change = finding.change
        groups[f"{change.plan_id} {change.operation} {change.proposed_by or ''}"].append(finding)
    return dict(groups)


def _group(here: Here, key: str, findings: list[Finding]) -> Group:
    changed = here.agent.browse.file_changes([finding.change for finding in findings])
    changed.sort(key=lambda one: one.file != findings[0].landing.file)
    return Group(key, findings, [diff_of(one) for one in changed])
