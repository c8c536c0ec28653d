"""Hands work to the background model. Its answers take the same route as anyone's proposals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice

from pydantic import BaseModel

from memtend.jobs.job import Job, View
from memtend.jobs.proposals import work
from memtend.jobs.proposals.notes import JOB, Submission
from memtend.models.tasks import Task
from memtend.records.change import Change
from memtend.records.note import Note
from memtend.records.proposal import MAX_PROPOSALS, Proposal, Work
from memtend.records.reach import REACH
from memtend.records.settings import Consolidation

PAGE = 6_000  # characters; the answer has to fit `max_answer_tokens`
_TOKENS_PER_PROPOSAL = 160
_READ_THROUGH = "proposals:read"  # the mark that holds the key of the last note that was handed out
_DRAFTED = 2**62  # the keys of notes that are not stored yet start here


class Proposals(BaseModel):
    proposals: list[Proposal]


_INSTRUCTIONS = """You tend an agent's memory. Propose what should change in this page of it, and most often nothing \
should. Code checks each proposal, and a person decides. Losing a true fact is far worse than keeping a stale one.
- retire, with a kind: outdated (something later ends or replaces it), finished_task, duplicate (the evidence says all \
of it), passing_state (true for an hour or a day), passed_plan. Evidence is what shows it, and it stays.
- merge targets into a wording, or rewrite one: keep every name, number, path and negation, and add none.
- flag, with a kind, what is only partly wrong or unclear.
{ids} With each id give a quote of ten characters or more, copied exactly. Give at most {most} proposals, the surest \
first."""
FOR_NOTES = "An id is what follows `=`, with its version."


def ask(view: View, page: Work, ids: str) -> list[Proposal] | None:
    """None is a failure or a spent budget, which the view reports."""
    most = max(1, view.settings.memory_consolidation.max_answer_tokens // _TOKENS_PER_PROPOSAL)
    task = Task(JOB, _INSTRUCTIONS.format(ids=ids, most=most), Proposals)
    answer = view.ask(task, "\n".join(" ".join(line.splitlines()) for line in page.as_lines()))
    return answer.proposals[:MAX_PROPOSALS] if answer else None


def proposer(view: View) -> str | None:
    """The background model's name, if it is to be asked."""
    model = view.models.background
    return model.name if model and view.settings.memory_consolidation.model_proposals and not view.urgent else None


def then_asking(job: Job) -> Job:
    """After the job, the model reads what is new. `tend` hands it a mirror's notes, as their source allows."""

    def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        yield from job.plan(view, settings, now)
        if not view.remaining:  # or the model would be paid for what the judge has yet to settle
            yield from _about_new_notes(view, settings, now, mirrored=False)

    return replace(job, plan=plan)


ON_A_MIRROR = Job(JOB, lambda view, settings, now: _about_new_notes(view, settings, now, mirrored=True))


def _about_new_notes(view: View, settings: Consolidation, now: datetime, *, mirrored: bool) -> Iterator[Change]:
    if not (by := proposer(view)):
        return
    memory, read = view.memory, int(view.marks([_READ_THROUGH]).get(_READ_THROUGH, 0))
    notes = [note for note in work.worth_reading(memory) if (REACH in note.data) == mirrored]
    keys = {note.id: memory.stamps[memory.position[note.id]].key for note in notes}
    new = [note for note in notes if read < keys[note.id] < _DRAFTED]
    pages = list(work.in_pages(_unsettled(view, new, notes), work.size_of, PAGE // 2))
    unread = pages[settings.max_model_calls :]
    view.defer(len(unread))
    for page in islice(pages, settings.max_model_calls):
        page_now = _live(view, page)
        near = work.related(memory, page_now, _live(view, notes), PAGE // 2)
        sheet = Work(1, 1, [work.excerpt(note) for note in page_now], [work.excerpt(note) for note in near])
        if (proposals := ask(view, sheet, FOR_NOTES) if page_now else []) is None:
            unread.append(page)
        else:
            yield from Submission(proposals, by).plan(view, settings, now)
    if new:
        through = min(keys[page[0].id] for page in unread) - 1 if unread else keys[new[-1].id]
        view.mark(_READ_THROUGH, str(through))


def _unsettled(view: View, new: Sequence[Note], notes: Sequence[Note]) -> list[Note]:
    """Those near an earlier note that can go out of date, unless a person is asked about one of the two already."""
    position, chosen = view.memory.position, set()
    for _, note, other in work.neighbours(view.memory, new, notes):
        lasting = {note.kind, other.kind} != {"episodic"}
        if lasting and position[other.id] < position[note.id] and not (view.waiting(note) or view.waiting(other)):
            chosen.add(note.id)
    return [note for note in new if note.id in chosen]


def _live(view: View, notes: Sequence[Note]) -> list[Note]:
    return [now for note in notes if (now := view.memory.get(note.id)) and now.status == "live"]
