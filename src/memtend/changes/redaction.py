"""Takes the words of erased notes out of the transcripts and the summaries of transcripts that stay."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from memtend.records.conversation import Message
from memtend.records.entity import Claim
from memtend.records.note import CONVERSATION_SUMMARY, Note

ERASED = "[erased]"
_DISTINCTIVE = 12  # characters; a shorter text would be found in other people's sentences by chance


class Redaction:
    def __init__(self, erased: Sequence[Note], everything: Iterable[Note]) -> None:
        self._everything = everything
        self._quotes: dict[str, set[str]] = defaultdict(set)
        for note in (note for note in erased if note.form in ("note", "value")):
            claim = Claim.of(note)
            value = str(claim.value) if claim and not claim.many else ""
            for source in note.sources:
                self._quotes[source.conversation_id].update(filter(None, [source.quote, value * (len(value) > 3)]))
        texts = {note.text.strip().rstrip(".") for note in erased if note.form == "note"}
        self._texts = {text for text in texts if len(text) >= _DISTINCTIVE}

    def message(self, conversation_id: str, message: Message) -> Message:
        calls = (replace(c, arguments=self._without(conversation_id, c.arguments)) for c in message.tool_calls)
        return replace(message, text=self._without(conversation_id, message.text), tool_calls=tuple(calls))

    def repeaters(self) -> list[str]:
        """The summaries of conversations that repeat an erased quote."""
        return [
            note.id
            for note in self._everything
            if note.category == CONVERSATION_SUMMARY
            and any(self._without(source.conversation_id, note.text) != note.text for source in note.sources)
        ]

    def _without(self, conversation_id: str, text: str) -> str:
        found = [words for words in (*self._quotes.get(conversation_id, ()), *self._texts) if words in text]
        for words in sorted(found, key=len, reverse=True):
            text = text.replace(words, ERASED)
        return text
