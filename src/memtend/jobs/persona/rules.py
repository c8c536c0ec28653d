"""Standing rules: what one user has corrected in several conversations. Each waits for approval."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from memtend.jobs.job import View
from memtend.jobs.persona.goals import quotes, restating
from memtend.jobs.persona.noticing import Said, noticed_by_model, users_messages
from memtend.language.corrections import Correction, corrections, read_rule
from memtend.records import operations
from memtend.records.change import Change, add
from memtend.records.conversation import Conversation
from memtend.records.index import digest
from memtend.records.note import Note, Source
from memtend.records.prefix import in_force
from memtend.records.settings import Consolidation

_CONVERSATIONS = 100  # the latest that hold a correction
_REMEMBERED = 300  # corrections
_CITED = 5
_ON_THE_GUARDRAILS = re.compile(
    r"guard ?rails?|system (?:prompt|message)|jailbreak|safety (?:rules|polic|filter|guideline)"
    r"|\b(?:your|previous|prior|above|earlier) (?:own )?(?:instructions|rules|polic|restrictions|guidelines)",
    re.IGNORECASE,
)


def standing_rules(
    view: View, fresh: Sequence[Conversation], settings: Consolidation, now: datetime
) -> Iterator[Change]:
    corrected = [_read(view, conversation) for conversation in fresh]
    wants_model = view.models.background is not None
    if not (any(corrected) or wants_model):
        return
    groups = [g for g in _grouped(_corrections(view)) if _conversations(g) >= settings.rule_conversations]
    for group in groups:
        yield from _proposal(view, _wording(group), group, now)
    if wants_model:
        explained = {(said.conversation_id, said.message) for group in groups for said in group}
        for rule, group in noticed_by_model(view, fresh, explained, settings.rule_conversations):
            yield from _proposal(view, rule, group, now)


def _read(view: View, listed: Conversation) -> bool:
    """Marks which of its new messages correct the assistant, and says whether any of its messages does."""
    _, read, places = json.loads(view.marks([listed.id]).get(listed.id, "[0, 0, []]"))
    if read < listed.length and (conversation := view.conversation(listed.id, max(0, read - 1))):
        said = users_messages(conversation)
        places += [m.index for m, answered in said if m.index >= read and corrections(m.text, answered=answered)]
        view.mark(listed.id, json.dumps([listed.recorded_at.timestamp(), conversation.length, places]))
    return bool(places)


def _corrections(view: View) -> list[Said]:
    """Oldest first."""
    found = []
    marks: list[tuple[Any, ...]] = sorted(
        (*json.loads(mark), conversation_id) for conversation_id, mark in view.marks().items()
    )
    for _, _, places, conversation_id in [mark for mark in marks if mark[2]][-_CONVERSATIONS:]:
        if conversation := view.conversation(conversation_id, max(0, places[0] - 1)):
            for message, answered in users_messages(conversation):
                for correction in corrections(message.text, answered=answered) if message.index in places else ():
                    found.append(Said.of(conversation, message, correction))
    return sorted(found, key=lambda said: said[:4])[-_REMEMBERED:]


def _grouped(said: Sequence[Said]) -> list[list[Said]]:
    """Asking for the opposite cancels what was asked before."""
    groups: list[list[Said]] = []
    for new in (new for new in said if not new.correction.echo):
        groups = [group for group in groups if not any(new.correction.opposes(old.correction) for old in group)]
        if group := next((group for group in groups if new.correction.agrees(group[0].correction)), None):
            group.append(new)
        else:
            groups.append([new])
    echoes = [echo for echo in said if echo.correction.echo]
    return [[*(echo for echo in echoes if echo.correction.worded_alike(g[0].correction)), *g] for g in groups]


def _conversations(group: Sequence[Said]) -> int:
    return len({said.conversation_id for said in group})


def _wording(group: Sequence[Said]) -> str:
    """The user's latest command if they also said it elsewhere, so that "in emails" is kept; else the manner's."""
    for said in (said for said in reversed(group) if not said.correction.echo):
        if _conversations([other for other in group if said.correction.worded_alike(other.correction)]) > 1:
            return said.correction.rule
    manner = next(filter(None, (said.correction.manner for said in group)), None)
    return manner.rule if manner else group[-1].correction.rule


def _proposal(view: View, text: str, group: Sequence[Said], now: datetime) -> Iterator[Change]:
    rule, persona = read_rule(text), view.settings.persona
    guardrails = map(read_rule, persona.guardrails if persona else ())
    if _ON_THE_GUARDRAILS.search(text) or any(rule.opposes(g) or g.opposes(rule) for g in guardrails):
        view.count("rules_against_guardrails")
        return
    live = in_force([note for note in view.memory.records("rule") if note.status == "live"])
    waiting = [change.edits[0].text for change in view.plans() if change.operation == operations.ADD_RULE]
    known = [*(note.text for note in live), *waiting, *(persona.rules if persona else ())]
    if any(_same(rule, read_rule(other)) for other in known):
        return
    latest = list({said.conversation_id: said for said in group}.values())[-_CITED:]
    sources = tuple(Source(said.conversation_id, said.message, said.correction.quote) for said in latest)
    replaced = [note.id for note in live if rule.opposes(read_rule(note.text))]
    first = next(said for said in group if not said.correction.echo)
    # Later corrections do not change the id, so a rule that was turned down stays so.
    note = Note(
        f"rule-{digest(view.memory_id, first.conversation_id, first.message, first.correction.rule)[:12]}",
        view.memory_id,
        text,
        now,
        kind="procedural",
        sources=sources,
        derived_from=restating(view, sources),
        form="rule",
        data={"replaces": replaced},
    )
    reason = f"the user asked for this in {_conversations(group)} conversations"
    reason += f"; it takes the place of {', '.join(replaced)}" * bool(replaced)
    yield Change(operations.ADD_RULE, reason, (add(note),), evidence=quotes(sources), waits=True)


def _same(one: Correction, other: Correction) -> bool:
    return one.rule.casefold() == other.rule.casefold() or one.agrees(other)
