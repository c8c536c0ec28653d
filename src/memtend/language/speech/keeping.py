"""Words what a message states as notes, and the rest of its writer's words as findable messages."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from memtend.language import plan_dates, relative_dates
from memtend.language.speech.clauses import MAX_CLAUSE
from memtend.language.speech.cutting import Sentence, Voice
from memtend.language.speech.pasted import Range
from memtend.language.speech.plain import without_lead_in
from memtend.language.speech.sorts import Sort, by_text
from memtend.language.speech.stated import Avowal, Stated, new_values_first

FRAGMENT = 3  # words
_POSSIBLE, _LIKELY = 0.2, 0.5
_THIRD_PERSON = {"my": "their", "me": "them", "myself": "themselves", "I am": "they are", "I": "they"}
_FIRST_PERSON = re.compile(r"\b(?:my|me|myself)\b|(?<=[a-z] )(?<!Part )(?<!War )I(?: am)?\b(?= [a-z])")


def dated(fact: Stated, said_at: datetime | None, *, plan: bool = False) -> Stated:
    if said_at is None or (fact.claim and fact.claim.wording):
        return replace(fact, at=said_at)  # with no time, its "yesterday" stays as it is, and verify flags it
    resolved = relative_dates.resolve(fact.text, said_at) if fact.kind == "episodic" else None
    last = plan_dates.last_day(fact.quote, said_at) if plan else None
    at = min(resolved.at, said_at) if resolved else said_at
    return replace(
        fact, text=relative_dates.annotate(fact.text, said_at), at=at, until=last and last + timedelta(days=1)
    )


class Keeping:
    def __init__(self, text: str, sentences: list[Sentence], speaker: str | None, at: datetime | None) -> None:
        self._text, self._sentences, self._speaker, self._at = text, sentences, speaker, at
        self._facts: list[Stated] = []
        self.rest: list[Range] = []

    def facts(self) -> list[Stated]:
        facts = {fact.text: replace(fact, wary=self._is_wary(fact)) for fact in self._facts[::-1]}
        return new_values_first([*facts.values()][::-1])

    def value(self, claim: Avowal, quote: str) -> None:
        wording = _FIRST_PERSON.sub(lambda word: _THIRD_PERSON[word[0]], claim.wording)
        text = f"{self._speaker or 'User'}{wording}."
        self._facts.append(Stated(text, quote, claim=claim, at=self._at, changes=claim.changed))

    def words(
        self, start: int, end: int, sort: Sort, claim: Avowal | None = None, *, words: str = "", asked: str = ""
    ) -> None:
        quote, label = self._text[start:end], sort.likeliest("lasting")
        words = " ".join((quote if asked else without_lead_in(words or quote) or quote).split()).rstrip(" ,;:")
        words = words[:1].upper() + words[1:] if words.split()[0].isalpha() and words.split()[0].islower() else words
        words += "" if words.rstrip("\"”'").endswith((".", "!", "?", "。")) else "."
        feedback = sort["feedback"] >= _LIKELY and not asked
        episode = feedback or (label == "event" and not claim and not asked)
        fact = Stated(
            self._worded(words, asked),
            quote,
            "episodic" if episode else "semantic",
            claim,
            feedback=feedback,
            changes=sort["change"] >= _POSSIBLE,
        )
        self._facts.append(dated(fact, self._at, plan=label == "plan" or bool(asked and sort["plan"] > _POSSIBLE)))

    def _worded(self, words: str, asked: str) -> str:
        return f"(Asked: {asked}) " * bool(asked) + f"{self._speaker} said: " * bool(self._speaker) + words

    def remains(self, question: str) -> list[Stated]:
        joined: list[Range] = []
        for start, end in sorted(set(self.rest)):
            apart = not joined or self._text[joined[-1][1] : start].strip() or end - joined[-1][0] > MAX_CLAUSE
            if apart or any(self._text[start:end] in fact.quote for fact in self._facts):
                joined.append((start, end))
            else:
                joined[-1] = joined[-1][0], end
        quotes = [self._text[start:end] for start, end in joined]
        kept = [
            (quote, sort) for quote, sort in zip(quotes, by_text(quotes), strict=True) if not _is_noise(quote, sort)
        ]
        asked = "" if self._facts or self._text.rstrip().endswith("?") else question
        rest = []
        for quote, sort in kept:
            changes, wary = sort["change"] >= _POSSIBLE, self._voice(quote) >= Voice.DOUBTFUL
            words = Stated(
                self._worded(quote, asked * (sort["smalltalk"] < _LIKELY)), quote, changes=changes, wary=wary
            )
            rest.append(dated(words, self._at, plan=sort["plan"] >= _POSSIBLE))
        return rest

    def _is_wary(self, fact: Stated) -> bool:
        """With no value, what it ends is only the judge's guess. Beside a request, that is one guess too many."""
        asks = any(s.sort["request"] >= _LIKELY and s.text not in fact.quote for s in self._sentences)
        return self._voice(fact.quote) >= Voice.WARY or (asks and not fact.claim)

    def _voice(self, quote: str) -> Voice:
        return max((s.voice for s in self._sentences if s.text in quote or quote in s.text), default=Voice.WARY)


def _is_noise(quote: str, sort: Sort) -> bool:
    """ "Thanks!" and "ok" answer no question."""
    return len(quote.split()) <= FRAGMENT and sort["smalltalk"] >= 0.8
