"""Takes out of recall what the user disowns ("just kidding") or asks to have forgotten."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from memtend.jobs.claims import give_way
from memtend.jobs.flagging import raising
from memtend.jobs.job import View
from memtend.jobs.stated_facts.listening import vectors
from memtend.language.speech.summary import without_echoes
from memtend.language.speech.voice import Sentence
from memtend.language.terms import query_terms
from memtend.records import operations
from memtend.records.change import LIVE, Change, Edit, keep, retire, update
from memtend.records.conversation import Message
from memtend.records.flag import FORGOTTEN
from memtend.records.note import CONVERSATION_SUMMARY, MESSAGE, SPEAKER, Note

# What is left of a request without these is its topic.
_REQUEST = re.compile(
    r"\b(?:please|pls|actually|forget|delete|erase|remove|wipe|scrub|remember(?:ing)?|keep|saved?|stored?|want"
    r"|do ?n['’]?o?t|can|could|you|your|said|told|mentioned|know|what|everything|anything|things?|stuff|bit|part|about"
    r"|memory|notes?|records?|yesterday|earlier|just|ever|it)\b",
    re.I,
)
_RECALLS = re.compile(r"\b(?:said|told|mention|that|thing|stuff)", re.I)  # not "forget my allergy"
_RECENT = {"forget_last": timedelta(days=3), "forget_topic": timedelta(days=14)}  # in another conversation
_MATCHES = 0.45
_JUST_SAID = 0.3  # counts towards a match
_NEARLY = 0.85  # of the best match
_CANDIDATES = 50


def take_back(view: View, conversation_id: str, earlier: Message, how: str, now: datetime) -> Iterator[Change]:
    """What the earlier message gave goes, and what that replaced holds again. A joke reaches its last sentence."""
    rows = view.memory.said_in(conversation_id, earlier.index)
    last = max((earlier.text.rfind(source.quote or "") for row in rows for source in row.sources[:1]), default=0)
    for row in (row for stale in rows if (row := view.memory.get(stale.id)) and row.status == "live"):
        replaced = [
            n for n in view.memory.at(np.flatnonzero(view.memory.facts["superseded"])) if n.replaced_by == row.id
        ]
        reached = how == "message" or replaced or earlier.text.rfind(row.sources[0].quote or "") == last
        back = [update(note, **LIVE) for note in replaced]
        if how == "perhaps" and back:
            reason = "the next message casts doubt on what replaced it"
            yield Change(operations.RESTORE, reason, (*back, keep(row)))
            restored = (note for old in replaced if (note := view.memory.get(old.id)) and note.status == "live")
            yield from (replace(give_way(view, note, row, now, waits=True), evidence=reason) for note in restored)
        elif how != "perhaps" and reached and row.mentions == 1 and not row.pinned:
            reason = (
                "the user said that it was a joke"
                if how == "sentence"
                else "the user said that it was not true of them"
            )
            yield retire(operations.SUPPRESS, row, "suppressed", reason, now, *back, *_summaries(view, row))


def forget(
    view: View, conversation_id: str, message: Message, request: Sentence, speaker: str | None, now: datetime
) -> Iterator[Change]:
    """Suppression can be undone. Erasure cannot, so a flag leaves that to a person."""
    for meant in _meant(view, conversation_id, message, request, speaker):
        derived = (row for row in view.memory.derived_from(meant.id) if row.form == "note")
        for row in (view.memory.survivor(meant) or meant, *derived):
            if (row := view.memory.get(row.id) or row).status != "live":
                continue
            if not row.pinned and row.trust != "host":
                reason = "the user asked to have it forgotten"
                change = retire(operations.SUPPRESS, row, "suppressed", reason, now, *_summaries(view, row))
                yield replace(change, evidence=f"message {message.index + 1} of {conversation_id}")
            row = view.memory.get(row.id) or row
            state = "it is out of recall" if row.status == "suppressed" else "it is still recalled"
            detail = f"the user asked to have it forgotten, and {state}; to remove it for good, erase it"
            if not view.refused(operations.SUPPRESS, row):
                yield from raising(view, row, FORGOTTEN, detail, now)


def _meant(view: View, conversation_id: str, message: Message, request: Sentence, speaker: str | None) -> list[Note]:
    """Chosen among rows of any status, so that a request that is read twice means the same both times."""
    kind = request.sort.likeliest("forgetting")
    latest = _just_said(view, conversation_id, message, speaker, _RECENT[kind])
    said = message.text[: request.start]
    own = [row for row in view.memory.said_in(conversation_id, message.index) if (row.sources[0].quote or "") in said]
    if kind == "forget_last":
        # What stands before it is meant, and may only name the last message: "The audition. Forget it."
        named = {term for row in own for term in query_terms(row.text)}
        return [*own, *(row for row in latest if not own or named <= set(query_terms(row.text)))]
    topic = " ".join(_REQUEST.sub("", request.text).split())
    near = (*own, *latest, *view.closest(topic, _CANDIDATES)) if query_terms(topic) else ()
    found = {row.id: row for row in near}
    rows = [row for row in found.values() if _could_be_meant(row, conversation_id, message, speaker)]
    vector, wanted = vectors(view, [topic]).get(topic), set(query_terms(topic))
    matches, recalls = {}, bool(_RECALLS.search(message.text))
    for row in rows:
        cosine = 0 if vector is None else float(view.memory.vectors[view.memory.position[row.id]] @ vector)
        shared = len(wanted & set(query_terms(row.text))) / len(wanted)
        matches[row.id] = max(cosine, shared, (cosine + shared) / 1.5) + _JUST_SAID * (recalls and row in latest)
    bar = max(_MATCHES, _NEARLY * min(max(matches.values(), default=0), 1))
    chosen = [row for row in rows if matches[row.id] >= bar]
    beside = (
        other for row in chosen for s in row.sources[:1] for other in view.memory.said_in(s.conversation_id, s.message)
    )
    return [*chosen, *(row for row in beside if row.form == MESSAGE)]


def _just_said(view: View, conversation_id: str, message: Message, speaker: str | None, ago: timedelta) -> list[Note]:
    """The rows of the speaker's last message that gave any: in this conversation, or else lately in another."""
    memory, earlier = view.memory, replace(message, index=message.index - 1)
    here = memory.places_said_in(conversation_id)
    places = here if any(_could_be_meant(row, conversation_id, earlier, speaker) for row in memory.at(here)) else None
    for place in (np.flatnonzero(memory.facts["said"]) if places is None else places)[::-1]:
        row = memory.notes[place]
        if _could_be_meant(row, conversation_id, earlier, speaker):
            recent = places is not None or not message.at or message.at - row.when <= ago or row.kind == "episodic"
            return memory.said_in(row.sources[0].conversation_id, row.sources[0].message) if recent else []
    return []


def _could_be_meant(row: Note, conversation_id: str, request: Message, speaker: str | None) -> bool:
    if row.form not in ("note", MESSAGE) or row.category == CONVERSATION_SUMMARY:
        return False
    if row.sources and row.sources[0].quote and row.data.get(SPEAKER) != speaker:
        return False
    here = [s.message for s in row.sources[:1] if s.conversation_id == conversation_id and s.message is not None]
    return here[0] <= request.index if here else request.at is None or row.when <= request.at


def _summaries(view: View, row: Note) -> Sequence[Edit]:
    """Takes its words out of the summaries of the conversations that it cites."""
    talks = {source.conversation_id for source in row.sources}
    cited = (other for talk in sorted(talks) for other in view.memory.at(view.memory.places_said_in(talk)))
    quotes = [source.quote for source in row.sources if source.quote]
    return [
        update(summary, text=text)
        for summary in cited
        if summary.category == CONVERSATION_SUMMARY and (text := without_echoes(summary.text, quotes)) != summary.text
    ]
