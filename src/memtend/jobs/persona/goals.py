"""The goals sentence: what users keep asking for.

The agent's own is made of listed words alone, so no user's text can reach another's prompt. A topic that is not on
the list stays in its user's memory, and is shown only there.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from memtend.jobs.job import Job, View
from memtend.language import secrets
from memtend.language.topics import Topic, topics
from memtend.records.change import Change, add, retire
from memtend.records.conversation import Conversation
from memtend.records.index import digest
from memtend.records.note import Note, Source
from memtend.records.settings import Consolidation

SET_GOAL = "set_goal"
WITHDRAW_GOAL = "withdraw_goal"
_MOST_TOPICS = 4
_USERS_WINDOW = 30
_USERS_SHARE = 0.25  # in enough talk, any word recurs
_CITED = 10
_INCUMBENCY = 1.5  # a topic keeps its place against a slightly commoner one, since each change empties a prompt cache


class Request(NamedTuple):
    conversation: Conversation
    message: int
    quote: str


Requests = Mapping[Topic, Sequence[Request]]


def reference(conversation: Conversation) -> str:
    """Stands for a conversation in the agent's records, since ids can name a person."""
    return digest("goal evidence", conversation.memory_id, conversation.id)[:16]


def agent_goal(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    latest = view.pool.openings(settings.goal_window)
    if not latest or not _is_new(view, latest, settings):
        return
    general = {topic: asked for topic, asked in _recurring(latest, settings).items() if topic.general}
    if chosen := _chosen(general, _current(view), _MOST_TOPICS):
        cited = {
            str(topic): [[reference(r.conversation), r.message] for r in general[topic][-_CITED:]] for topic in chosen
        }
        counts = ", ".join(f"{topic} in {len(general[topic])}" for topic in chosen)
        evidence = f"of the latest {len(latest)} conversations, users asked about {counts}"
        yield from _set(view, f"Help users with {_listed(chosen)}.", cited, (), evidence, now)


def users_goal(view: View, fresh: Sequence[Conversation], settings: Consolidation, now: datetime) -> Iterator[Change]:
    latest = view.pool.openings(min(settings.goal_window, _USERS_WINDOW), view.memory_id)
    changed = {conversation.id for conversation in fresh}
    if len(latest) < settings.goal_conversations:
        return
    if all(topic.general for topic in _requests([c for c in latest if c.id in changed])):
        return
    recurring = _recurring(latest, settings)
    if not recurring or any(topic.general for topic in recurring):
        return
    chosen = _chosen(recurring, _current(view), 1)
    if len(recurring[chosen[0]]) < _USERS_SHARE * len(latest):
        return
    asked = recurring[chosen[0]][-settings.goal_conversations :]
    sources = tuple(Source(request.conversation.id, request.message, request.quote) for request in asked)
    yield from _set(view, f"Help this user with {chosen[0]}.", {str(chosen[0]): []}, sources, quotes(sources), now)


def withdrawal(references: Collection[str]) -> Job:
    """Takes back the agent's sentences that rest on too few of these, the conversations that are left."""

    def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        for goal in (note for note in view.memory.records("persona") if note.status == "live"):
            left = (sum(ref in references for ref, _ in cited) for cited in goal.data["topics"].values())
            if min(left) < settings.goal_conversations:
                yield retire(WITHDRAW_GOAL, goal, "suppressed", "conversations that it rests on were erased", now)

    return Job("persona_learning", plan)


def quotes(sources: Sequence[Source]) -> str:
    return "; ".join(f'"{" ".join((source.quote or "").split())}" ({source.conversation_id})' for source in sources)


def restating(view: View, sources: Sequence[Source]) -> tuple[str, ...]:
    """The notes that rest on the same words. Erasing one of them has to reach these quotes too."""
    said = {(source.conversation_id, source.message): source.quote or "" for source in sources}
    return tuple(
        note.id
        for note in view.memory.records("note")
        if any(s.quote and s.quote in said.get((s.conversation_id, s.message), "") for s in note.sources)
    )


def _is_new(view: View, latest: Sequence[Conversation], settings: Consolidation) -> bool:
    standing = (note.id + note.status for note in view.memory.records("persona"))
    read = ((reference(conversation), len(conversation.messages)) for conversation in latest)
    state = digest(settings.goal_conversations, bool(_waiting(view)), *standing, *read)
    if view.marks(["read"]).get("read") == state:
        return False
    view.mark("read", state if view.room else None)
    return True


def _requests(conversations: Sequence[Conversation]) -> Requests:
    """For each topic, its first request in each conversation."""
    found: dict[Topic, dict[int, Request]] = defaultdict(dict)
    for place, conversation in enumerate(conversations):
        for message in conversation.messages:
            for topic, quote in topics(secrets.masked(message.text)).items():
                found[topic].setdefault(place, Request(conversation, message.index, quote))
    return {topic: list(asked.values()) for topic, asked in found.items()}


def _recurring(conversations: Sequence[Conversation], settings: Consolidation) -> Requests:
    return {t: asked for t, asked in _requests(conversations).items() if len(asked) >= settings.goal_conversations}


def _chosen(requests: Requests, current: Collection[str], most: int) -> list[Topic]:
    """The commonest, with the activity where it is a fair part of a thing's requests: "debugging code"."""
    specific = {t for t in requests if t.thing and t.activity and 8 * len(requests[t]) >= len(requests[Topic(t.thing)])}
    covered = {Topic(t.thing) for t in specific} | {Topic("", t.activity) for t in specific}
    candidates = {t for t in requests if not (t.thing and t.activity)} - covered | specific
    weight = {topic: len(requests[topic]) * (_INCUMBENCY if str(topic) in current else 1) for topic in candidates}
    return sorted(sorted(candidates, key=lambda topic: (-weight[topic], topic))[:most], key=lambda t: str(t).lower())


def _listed(chosen: Sequence[Topic]) -> str:
    *first, last = map(str, chosen)
    return f"{', '.join(first)} and {last}" if first else last


def _current(view: View) -> Collection[str]:
    live = [note for note in view.memory.records("persona") if note.status == "live"]
    return live[-1].data.get("topics", ()) if live else ()


def _waiting(view: View) -> list[Change]:
    return [change for change in view.plans() if change.operation == SET_GOAL]


def _set(
    view: View, sentence: str, cited: Mapping[str, object], sources: tuple[Source, ...], evidence: str, now: datetime
) -> Iterator[Change]:
    """The newest live sentence holds, so undoing one brings back the one before."""
    earlier = view.memory.records("persona")
    undone = any(note.text == sentence and note.status == "archived" for note in earlier)
    if undone or set(cited) == set(_current(view)) or _waiting(view):
        return
    goal = Note(
        f"goal-{digest(view.memory_id, sentence, len(earlier))[:12]}",
        view.memory_id,
        sentence,
        now,
        kind="procedural",
        trust="inferred",
        sources=sources,
        derived_from=restating(view, sources) if sources else (),
        form="persona",
        data={"topics": cited},
    )
    persona = view.settings.persona
    waits = persona is not None and not persona.auto_apply
    yield Change(SET_GOAL, "it is what keeps being asked for", (add(goal),), evidence=evidence, waits=waits)
