"""Checks notes against what they cite: quotes, then words, the judge and the background model."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from memtend.jobs.job import View
from memtend.language.support import asking, wording
from memtend.language.support.matching import Match
from memtend.language.support.proposition import Proposition
from memtend.language.support.transcript import Transcript
from memtend.language.support.weighing import Finding, Outcome, backs, weigh
from memtend.records.conversation import Conversation
from memtend.records.flag import SOURCE_MISSING, SOURCE_SEALED, UNSUPPORTED
from memtend.records.note import CONVERSATION_SUMMARY, TOOL_OUTPUT, Note

_MAX_CONVERSATIONS = 20  # of one note: its own first
_MAX_WEIGHED = 3


class Result(NamedTuple):
    reason: str
    detail: str = ""


CONFIRMED = Result("")
UNREADABLE = Result("unreadable")


def is_checkable(note: Note) -> bool:
    """What a note inherited from merged copies does not make it a claim about those conversations."""
    return bool(note.derived_from) or any(source.via is None for source in note.sources)


def is_summary(note: Note) -> bool:
    return note.category in (CONVERSATION_SUMMARY, "summary") or (bool(note.derived_from) and not note.sources)


class Checker:
    def __init__(self, view: View, *, asks: bool) -> None:
        self._view = view
        self.model = view.models.background if asks else None
        self.outline = cache(self._outline)
        self._transcript = lru_cache(maxsize=32)(self._read)

    def check(self, notes: Sequence[Note]) -> list[Result | None]:
        """None is for a note that has to wait for the next cycle's budget."""
        results = [self._by_code(note) for note in notes]
        matches = {i: self._matches(note) for i, note in enumerate(notes) if results[i] is None}
        judge = self._view.judge if self._view.models.judge else None
        findings = iter(weigh([m for group in matches.values() for m in group], self._view.models.embedder, judge))
        for i, group in matches.items():
            results[i] = self._conclude(notes[i], [(match, next(findings)) for match in group])
        return results

    def has_time(self, note: Note) -> bool:
        """Whether a conversation that it cites tells when it was said."""
        readable = (self._transcript(talk.id) for talk in self._cited(note) if not talk.sealed)
        return any(message.at for transcript in readable for message in transcript.messages)

    def _outline(self, conversation_id: str) -> Conversation | None:
        return self._view.conversation(conversation_id, None)

    def _read(self, conversation_id: str) -> Transcript:
        conversation = self._view.conversation(conversation_id)
        return Transcript(conversation.messages if conversation else ())

    def _cited(self, note: Note) -> list[Conversation]:
        ids = dict.fromkeys(source.conversation_id for source in note.sources)
        return [conversation for conversation in map(self.outline, ids) if conversation]

    def _by_code(self, note: Note) -> Result | None:
        if is_summary(note):
            return self._sources_exist(note)
        cited = self._cited(note)
        if not cited:
            return _missing(note.sources[0].conversation_id)
        if all(conversation.sealed for conversation in cited):
            return Result(SOURCE_SEALED, f"the conversation {cited[0].id} was sealed before the note was checked")
        if any(source.quote and source.via is None for source in note.sources):
            found = any(self._holds(note, s.conversation_id, s.quote) for s in note.sources if s.quote)
            return CONFIRMED if found else self._not_shown(note, "its quote is not in the user's own words")
        return None

    def _sources_exist(self, summary: Note) -> Result:
        for note_id in summary.derived_from:
            if (source := self._view.memory.get(note_id)) is None or source.status == "archived":
                return Result(SOURCE_MISSING, "it summarizes a note that is gone")
        absent = [s.conversation_id for s in summary.sources if s.via is None and not self.outline(s.conversation_id)]
        return _missing(absent[0]) if absent else CONFIRMED

    def _holds(self, note: Note, conversation_id: str, quote: str) -> bool:
        return self._transcript(conversation_id).holds(wording.plain(quote), any_speaker=_inferred(note))

    def _matches(self, note: Note) -> list[Match]:
        found = []
        for conversation in [talk for talk in self._cited(note) if not talk.sealed][:_MAX_CONVERSATIONS]:
            transcript = self._transcript(conversation.id)
            attribute = note.data.get("attribute", "") if note.form == "value" else ""
            claim = Proposition.of(note.text, transcript.speakers, transcript.users_keys, attribute)
            found.append(Match(claim, transcript, inferred=_inferred(note)))
        return sorted(found, key=lambda match: -match.own_share)[:_MAX_WEIGHED]

    def _conclude(self, note: Note, found: list[tuple[Match, Finding | None]]) -> Result | None:
        findings = [finding for _, finding in found if finding]
        if any(finding.outcome is Outcome.SUPPORTED for finding in findings):
            return CONFIRMED
        if len(findings) < len(found):
            return None
        unsure = next((m for m, finding in found if finding and finding.outcome is not Outcome.UNSUPPORTED), None)
        if unsure and self.model:
            return self._ask(note, unsure)
        if any(finding.outcome is Outcome.UNREADABLE for finding in findings):
            return UNREADABLE
        return self._not_shown(note, findings[0].why)

    def _ask(self, note: Note, match: Match) -> Result | None:
        answer = self._view.ask(asking.VERIFY_NOTE, asking.prompt(match))
        if answer is None:
            return None
        if not answer.supported:
            return self._not_shown(note, f"the background model finds that {match.witness} does not say it")
        sentence = asking.quoted_sentence(match, answer)
        judge = self._view.judge if self._view.models.judge else None
        backed = backs(match, sentence, self._view.models.embedder, judge) if sentence else False
        if backed is None:
            return None
        return CONFIRMED if backed else self._not_shown(note, "the background model gave no quote that shows it")

    def _not_shown(self, note: Note, why: str) -> Result:
        """The words may have been in a conversation of the note's own that can no longer be read."""
        for source in (source for source in note.sources if source.via is None):
            if (conversation := self.outline(source.conversation_id)) is None:
                return _missing(source.conversation_id)
            if conversation.sealed:
                return Result(SOURCE_SEALED, f"the conversation {conversation.id} is sealed")
        return Result(UNSUPPORTED, f"in the conversation {note.sources[0].conversation_id}, {why}")


def _inferred(note: Note) -> bool:
    return note.trust == "inferred" or note.category == TOOL_OUTPUT


def _missing(conversation_id: str) -> Result:
    return Result(SOURCE_MISSING, f"the conversation {conversation_id} is not stored")
