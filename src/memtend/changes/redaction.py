"""Takes the words of erased notes out of what stays: transcripts, other records' quotes, and the journal."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from memtend.language.phrase_finding import folded, places
from memtend.language.secrets import masked
from memtend.records.change import Change
from memtend.records.conversation import Message
from memtend.records.entity import Assertion
from memtend.records.note import CONVERSATION_SUMMARY, MESSAGE, Note, Source
from memtend.records.reach import UNDER

ERASED = "[erased]"
_DISTINCTIVE = 12  # characters; a shorter text would be found in other people's sentences by chance
_QUOTING = {"detail", UNDER}  # in a record's data


class Redaction:
    def __init__(self, erased: Sequence[Note], spared: Iterable[str] = ()) -> None:
        """`spared` texts go only from the conversations that an erased note cites."""
        self._cited: dict[str, set[str]] = defaultdict(set)
        self._anywhere: set[str] = set()
        for note in (note for note in erased if note.form in ("note", "value", MESSAGE)):
            claim = Assertion.of(note)
            value = str(claim.value) if claim and not claim.many else ""
            text = _phrase(note.text) if note.form == "note" else ""
            for source in note.sources:
                words = (_phrase(source.quote or ""), folded(value) * (len(value) > 3), text)
                self._cited[source.conversation_id].update(filter(None, words))
            if len(text) >= _DISTINCTIVE:
                self._anywhere.add(text)
        self._lead_ins = {bare_words(note.text) for note in erased if note.form == "note"}
        self._anywhere -= set(map(_phrase, spared))
        self._sentences = self._anywhere | {w for ws in self._cited.values() for w in ws if len(w) >= _DISTINCTIVE}

    def message(self, conversation_id: str, message: Message) -> Message:
        phrases = self._in(conversation_id)
        calls = (replace(call, arguments=_without(phrases, call.arguments)) for call in message.tool_calls)
        return replace(message, text=_without(phrases, message.text), tool_calls=tuple(calls))

    def record(self, note: Note) -> Note:
        """A record that stays keeps its own text, and loses what it only repeats."""
        sources = tuple(map(self._source, note.sources))
        data = {**note.data, **{key: _without(self._sentences, note.data[key]) for key in _QUOTING & note.data.keys()}}
        if UNDER in data and bare_words(note.data[UNDER]) in self._lead_ins:
            data[UNDER] = ERASED
        return replace(note, sources=sources, data=data, reason=note.reason and _without(self._sentences, note.reason))

    def repeats(self, note: Note) -> bool:
        """Whether it summarizes or indexes a conversation with words that are erased there."""
        cited = note.sources if note.category == CONVERSATION_SUMMARY or note.form == MESSAGE else ()
        return any(places(self._in(source.conversation_id), note.text) for source in cited)

    def is_in(self, text: str) -> bool:
        return bool(places(self._sentences, text))

    def stains(self, change: Change, staying: Mapping[str, Note]) -> bool:
        """Whether an entry holds erased words, other than as the text of a record that stays."""
        texts: set[str | None] = {change.reason, change.evidence}
        for edit in change.edits:
            own = staying[edit.note_id].text if edit.note_id in staying else None
            for side in (edit.before, edit.after):
                if any(self._source(source) != source for source in side.get("sources", ())):
                    return True
                texts |= {edit.text, side.get("text"), side.get("reason"), *map(side.get("data", {}).get, _QUOTING)} - {
                    own
                }
        return any(self.is_in(text) for text in texts if text)

    def _in(self, conversation_id: str) -> Collection[str]:
        return self._anywhere | self._cited[conversation_id] if conversation_id in self._cited else self._anywhere

    def _source(self, source: Source) -> Source:
        if not source.quote:
            return source
        quote = _phrase(source.quote)
        shared = (part for erased in self._cited.get(source.conversation_id, ()) for part in _overlaps(quote, erased))
        return replace(source, quote=_without({*self._in(source.conversation_id), *shared}, source.quote))


def shows_any(lines: Iterable[str], shown: str, *whole: str) -> bool:
    """Whether a fix holds one of these lines. `shown` has its credentials masked, and may be cut short."""
    phrases = {_phrase(text) for line in lines for text in (line, masked(line))}
    start = _phrase(shown.removesuffix("…"))
    cut = (part for phrase in phrases for part in _overlaps(start, phrase))
    return any(places(phrases, text) for text in (shown, *whole)) or any(cut)


def bare_words(text: str) -> str:
    """A line is kept without its marks by the records that stand under it."""
    return " ".join(re.findall(r"[^\W_]+", text))


def _phrase(text: str) -> str:
    return folded(text).strip().rstrip(".:")


def _overlaps(quote: str, erased: str) -> Iterator[str]:
    """Two quotes from one sentence can share a clause, though neither holds the other whole."""
    if len(quote) >= _DISTINCTIVE and quote in erased:
        yield quote
    for first, second in ((quote, erased), (erased, quote)):
        start = first.find(second[:_DISTINCTIVE]) if len(second) >= _DISTINCTIVE else -1
        if start >= 0 and second.startswith(first[start:]):
            yield first[start:]


def _without(phrases: Collection[str], text: str) -> str:
    for start, end in reversed(places(phrases, text)):
        text = text[:start] + ERASED + text[end:]
    return text
