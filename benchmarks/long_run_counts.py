"""What the long run counts on one day, for memtend and the two baselines."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from common import Row, agent_with, cosine_rule

from memtend import MemAgent, Note

CONTENDERS = ("memtend", "No upkeep", "Cosine rule")
TOP = 5


class Counts(NamedTuple):
    live: int
    current: int
    outdated: int
    without_events: int
    """The live notes less events and their summaries: facts and tool output."""


class Label(NamedTuple):
    fact: Hashable
    current: bool


Series = dict[int, list[Counts]]
Labels = Mapping[str, Sequence[Label]]
"""The facts that each note states, by its id."""


def row_of(note: Note) -> Row:
    source = {"source": note.sources[0].conversation_id} if note.sources else {}
    return {"id": note.id, "text": note.text, "kind": note.kind, "category": note.category, "at": note.when, **source}


def count(agent: MemAgent, questions: Sequence[str], labels: Labels, *, show: bool = False) -> Counts:
    """Each fact counts once, however many questions bring it up."""
    hits = {hit.id: hit.text for question in questions for hit in agent.recall(question, k=TOP)}
    found = {label for note_id in hits for label in labels.get(note_id, ())}
    for note_id, text in hits.items() if show else ():
        for label in (label for label in labels.get(note_id, ()) if not label.current):
            print(f"outdated {label.fact}: {text}")
    current = sum(label.current for label in found)
    live = agent.notes(status="live")
    events = sum((note.kind, note.category) == ("episodic", None) or note.category == "summary" for note in live)
    return Counts(len(live), current, len(found) - current, len(live) - events)


def count_all(
    agent: MemAgent, written: Sequence[Row], questions: Sequence[str], labels: Labels, now: datetime, *, show: bool
) -> list[Counts]:
    counts = [count(agent, questions, labels, show=show)]
    for rows in (written, cosine_rule(written)):
        with agent_with(rows, now) as baseline:
            counts.append(count(baseline, questions, labels))
    return counts
