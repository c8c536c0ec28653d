"""Turns related episodes into one lasting note that cites them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from memtend.jobs.job import Job, View
from memtend.jobs.summarize.clusters import SUMMARIZE_EPISODES, SUMMARY, Episodes
from memtend.jobs.summarize.patterns import Pattern, find_pattern
from memtend.jobs.summarize.writing import Draft, Writer
from memtend.language.patterns.episodes import is_high_impact
from memtend.records.change import Change, add, keep, retire, update
from memtend.records.index import digest
from memtend.records.note import Note
from memtend.records.settings import Consolidation

EXTEND_SUMMARY = "extend_summary"
_WRITTEN_FROM = "written_from"  # how many of its first sources


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    episodes = Episodes(view, settings)
    for cluster in episodes.clusters():
        if not view.room:
            view.defer(1)
            continue
        if (pattern := find_pattern(view, episodes, cluster, settings)) is None:
            continue
        episodes.settle([*pattern.agreeing, *pattern.opposing])
        if any(episodes.awaits_review(note) for note in pattern.agreeing):
            continue
        if summary := episodes.summary_of(pattern.agreeing):
            yield from _extension(view, episodes, summary, pattern, settings)
        else:
            yield from _new_summary(view, episodes, pattern, settings, now)
        if ousted := episodes.summary_of(pattern.opposing):
            yield from _weakening(view, ousted, pattern)


def _new_summary(
    view: View, episodes: Episodes, pattern: Pattern, settings: Consolidation, now: datetime
) -> Iterator[Change]:
    draft = Writer(view, episodes, settings).write(pattern)
    if draft is None:
        return
    note = _note(view, draft, pattern, now)
    view.embed([note])
    serious = is_high_impact(note.text) or 2 * sum(is_high_impact(e.text) for e in draft.cited) > len(draft.cited)
    reason = f"{len(draft.cited)} episodes show one pattern"
    reason += "; it concerns health, money, law or safety, so a person has to approve it" if serious else ""
    edits, waits = (add(note), *map(keep, draft.cited)), serious or not view.policy(note).auto_apply
    evidence = f"confidence {note.confidence:.2f}"
    outdated = episodes.summary_of(pattern.opposing)
    if outdated is None or not pattern.is_recent:
        yield Change(SUMMARIZE_EPISODES, reason, edits, evidence, waits)
        return
    waits = waits or outdated.trust != "inferred" or outdated.pinned or is_high_impact(outdated.text)
    reason += ", which has taken the place of an earlier one"
    yield retire(
        SUMMARIZE_EPISODES,
        outdated,
        "superseded",
        reason,
        now,
        *edits,
        replaced_by=note.id,
        valid_until=min(episode.when for episode in draft.cited),
        waits=waits,
        evidence=evidence,
    )


def _note(view: View, draft: Draft, pattern: Pattern, now: datetime) -> Note:
    ids = tuple(episode.id for episode in draft.cited)
    dated = [episode.when for episode in draft.cited if episode.dated]
    return Note(
        f"note-{digest(SUMMARY, view.memory_id, *sorted(ids))[:16]}",
        view.memory_id,
        draft.text,
        now,
        kind=draft.kind,
        category=SUMMARY,
        at=max(dated, default=None),
        derived_from=ids,
        importance=max(0.6, *(episode.importance for episode in draft.cited)),
        confidence=len(ids) / (len(ids) + len(pattern.opposing)),
        trust="inferred",
    )


def _extension(
    view: View, episodes: Episodes, summary: Note, pattern: Pattern, settings: Consolidation
) -> Iterator[Change]:
    """More of the same joins the summary that there is.

    It goes on citing the episodes that it was written from, and of the others the latest. Retention spares what a
    summary cites, so a daily habit would otherwise never be forgotten.
    """
    first = summary.derived_from[: summary.data.get(_WRITTEN_FROM)]
    joined = list(filter(None, map(view.memory.get, summary.derived_from[len(first) :])))
    free = [note for note in pattern.agreeing if episodes.is_free(note)]
    latest = sorted((*joined, *free), key=lambda note: note.when)[-settings.summary_min_episodes :]
    more = [note for note in latest if note not in joined]
    if more and pattern.is_consistent:
        cited = (*first, *(note.id for note in latest))
        agreeing = max(len(cited), len(pattern.agreeing))
        confidence = agreeing / (agreeing + len(pattern.opposing))
        data = {**summary.data, _WRITTEN_FROM: len(first)}
        edit = update(summary, derived_from=cited, confidence=confidence, data=data)
        change = Change(EXTEND_SUMMARY, "more episodes show the same pattern", (edit, *map(keep, more)))
        yield replace(change, waits=not view.policy(summary).auto_apply)
    else:
        yield from _weakening(view, summary, replace(pattern, agreeing=pattern.opposing))


def _weakening(view: View, summary: Note, against: Pattern) -> Iterator[Change]:
    cited = len(summary.derived_from)
    confidence = cited / (cited + len(against.agreeing))
    if confidence < summary.confidence and view.policy(summary).auto_apply and not summary.pinned:
        reason, evidence = "other episodes disagree with it", f"confidence {summary.confidence:.2f} → {confidence:.2f}"
        yield Change("weaken_summary", reason, (update(summary, confidence=confidence),), evidence)


SUMMARIZE = Job(
    "summarize", plan, needs=("verify",), every_days=lambda settings: settings.summarize_every_days, on_mirrors=False
)
