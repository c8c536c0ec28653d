"""Which statements may replace a fact unasked: those with nothing around them that could make them someone else's.

The ways of disowning words are endless, so this does not look for one. It asks that the rest is plainly harmless.
"""

import re
from collections.abc import Sequence

from memtend.language.speech.pasted import OWN_LABELS
from memtend.language.speech.plain import without_lead_in
from memtend.language.speech.sorts import Sort
from memtend.language.speech.stated import Stated
from memtend.language.speech.voice import Sentence, Voice

WRITER = re.compile(r"\b(?:i|im|ive|me|my|we|our|us)\b", re.I)
_POINTS_AT_WORDS = re.compile(r"\b(?:that|this|these|those|it|above|s?he|they|him|her|them)\b", re.I)
_COLON = re.compile(r":\s")
_LIKELY = 0.5
_CONCEIVABLE = 0.07
_LONGEST_OPENING = 4  # words before the writer comes in


class Framing:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._harmless = [_is_harmless(sentence.text, sentence.sort) for sentence in sentences]
        self._introduced = self._first_introduced()

    def may_frame(self, fact: Stated) -> bool:
        places = [n for n, s in enumerate(self._sentences) if fact.quote in s.text or s.text in fact.quote]
        if not places or places[-1] >= self._introduced or any(self._sentences[n].voice is Voice.WARY for n in places):
            return True
        after = [self._sentences[n] for n in range(places[-1] + 1, len(self._sentences)) if not self._harmless[n]]
        # An attribute's value is often the ground for a request. Any other ending is already the judge's guess.
        return any(not fact.claim or s.sort["request"] < _LIKELY or _POINTS_AT_WORDS.search(s.text) for s in after)

    def _first_introduced(self) -> int:
        """The place from which all may be text that is handed over."""
        for place, sentence in enumerate(self._sentences):
            if _opens_with_a_frame(sentence):
                return place
            if not self._harmless[place] or (sentence.text.endswith(":") and not _is_own_label(sentence.text)):
                return place + 1
        return len(self._sentences)


def _opens_with_a_frame(sentence: Sentence) -> bool:
    """A heading before a colon, or a long way to the first word for the writer."""
    words = without_lead_in(sentence.masked)
    if colon := _COLON.search(words):
        return not _is_own_label(words[: colon.start()])
    writer = WRITER.search(words)
    late = writer and len(words[: writer.start()].split()) > _LONGEST_OPENING
    return bool(late) and sentence.sort["lasting"] >= _LIKELY


def _is_own_label(heading: str) -> bool:
    return bool(OWN_LABELS.fullmatch(heading.rstrip(": ")))


def _is_harmless(text: str, sort: Sort) -> bool:
    """Small talk, a word of earnest or complaint, or one more statement about the writer."""
    if sort["reality"] >= _LIKELY or _is_own_label(text.rstrip(".!")):
        return True
    about_them = WRITER.search(text) or sort["change"] >= _LIKELY
    return sort["disowning"] < _CONCEIVABLE and (
        sort["smalltalk"] + sort["feedback"] + sort["lasting"] * bool(about_them) >= _LIKELY
    )
