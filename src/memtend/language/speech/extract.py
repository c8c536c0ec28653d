"""What a message states. The classifier says what lasts; that is kept in the writer's words, or as an attribute."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memtend.language import relative_dates, secrets
from memtend.language.speech.attributes import COMPANIONS
from memtend.language.speech.clauses import MAX_CLAUSE, Clause, read_clauses
from memtend.language.speech.keeping import FRAGMENT, Keeping
from memtend.language.speech.pasted import Range, opening
from memtend.language.speech.plain import sets_the_scene, without_lead_in
from memtend.language.speech.sorts import ANSWERS, Sort, Sorter, by_text, exchange
from memtend.language.speech.spans import opens_as_request
from memtend.language.speech.stated import GOAL, Avowal, Stated
from memtend.language.speech.voice import NO_FRAME, WRITER, Frame, Sentence, Voice, Voiced, Weigher, voiced
from memtend.language.terms import query_terms
from memtend.models.own_word import Said

MAX_MESSAGE = 20_000
"""Characters. What comes later in a message is taken for a pasted document."""
LASTS = 0.5
_WITH_A_VALUE = 0.2  # a pattern has read an attribute, which is evidence too
_IMPERSONAL = 0.8
_PLAINLY = 0.8
_MOST_COMMAS = 3
_COMMA = re.compile(r"[,;] (?!(?:but|so|and|or|not|no|if|unless|until|except)\b)")
_CONDITION = re.compile(r"\b(?:if|unless|when|once)\b", re.I)
_ANSWERS = 0.5
_SHORT_ANSWER = 12  # words
_SECRET = re.compile(
    r"\b(?:pass(?:word(?! manager)|code|phrase)|api[ _-]?key|secret key|access (?:key|token)|token is|cvv"
    r"|pin(?: code| number)? is|(?:card|social security|passport|account) number|ssn)\b|\[erased\]",
    re.I,
)
_POINTS_BACK = re.compile(r"\b(?:it|them|s?he|they|his|her|him)\b", re.I)
_OWN_SUBJECT = re.compile(r"(?:i|im|ive|my|we|our)\b", re.I)


@dataclass(frozen=True)
class Turn:
    text: str
    at: datetime | None = None
    speaker: str | None = None
    """Its `name`, where several people talk."""
    question: str = ""
    """What the assistant has just asked."""
    frame: Frame = NO_FRAME
    earlier: Sequence[Said] = ()


@dataclass
class Heard:
    voiced: Voiced
    speaker: str | None
    facts: list[Stated] = field(default_factory=list)
    rest: list[Stated] = field(default_factory=list)
    """The writer's own words that no fact holds."""


def stated(message: str, at: datetime | None = None, speaker: str | None = None) -> list[Stated]:
    """The facts of a message that is read alone, and from its text alone."""
    return hear(Turn(message, at, speaker)).facts


def hear(turn: Turn, sorter: Sorter = by_text, weigh: Weigher = lambda passages: None) -> Heard:
    return _Hearing(turn, sorter, weigh).heard()


def holds_secret(text: str) -> bool:
    return bool(_SECRET.search(text) or secrets.find(text))


class _Hearing:
    def __init__(self, turn: Turn, sorter: Sorter, weigh: Weigher) -> None:
        self._turn, self._sorter, self._text = turn, sorter, turn.text[:MAX_MESSAGE]
        self._voiced = voiced(self._text, sorter, turn.frame, turn.earlier, weigh)
        self._speaker = turn.speaker or opening(self._text)[1]
        self._keep = Keeping(self._text, self._voiced.sentences, self._speaker, turn.at)
        self._run: list[Sentence] = []
        """Neighbouring sentences that make one note, since one needs the other to be understood."""

    def heard(self) -> Heard:
        sentences = self._sayable()
        question = self._turn.question if len(self._text.split()) <= _SHORT_ANSWER else ""
        if question and holds_secret(question):
            sentences = []
        if question and self._answers(question, sentences):
            self._keep.words(sentences[0].start, sentences[-1].end, sentences[0].sort, asked=question)
        else:
            for before, sentence in zip([None, *sentences], sentences, strict=False):
                self._read(sentence, before)
            self._close_run()
        return Heard(self._voiced, self._speaker, self._keep.facts(), self._keep.remains(question))

    def _sayable(self) -> list[Sentence]:
        hidden = secrets.find(self._text)
        whole = self._voiced.sentences[: -1 if len(self._turn.text) > MAX_MESSAGE else None]
        own = (s for s in whole if s.voice is not Voice.FOREIGN and not _SECRET.search(s.text))
        return [s for s in own if not any(secret.start < s.end and s.start < secret.end for secret in hidden)]

    def _answers(self, question: str, sentences: list[Sentence]) -> bool:
        """A few words that only state something together with the question."""
        if (
            not sentences
            or sentences != self._voiced.sentences
            or any(s.voice > Voice.WARY for s in sentences)
            or self._voiced.pasted
        ):
            return False
        if any(clause.claims for sentence in sentences for clause in read_clauses(self._text, sentence)):
            return False
        fragment = sentences[0].sort["lasting"] >= LASTS and not _OWN_SUBJECT.match(without_lead_in(self._text))
        lasting = ANSWERS.chances(exchange(question, self._text))["lasting"]
        return not self._text.rstrip().endswith("?") and lasting > (_WITH_A_VALUE if fragment else _ANSWERS)

    def _read(self, sentence: Sentence, before: Sentence | None) -> None:
        sort, short = sentence.sort, len(sentence.text.split()) <= FRAGMENT
        lasts, beside = sort["lasting"], before is not None and not self._text[before.end : sentence.start].strip()
        readable = sentence.voice <= Voice.WARY and len(sentence.text) <= MAX_CLAUSE
        likely = readable and lasts + sort["reality"] >= _WITH_A_VALUE
        clauses = read_clauses(self._text, sentence) if likely else []
        claims = [claim for clause in clauses for claim in clause.claims]
        if any(_stands_alone(claim) and (claim.attribute != GOAL or lasts >= LASTS) for claim in claims):
            self._close_run()
            return self._by_clause(clauses, sort)
        # "My cat Miso died" does not say that there is a cat.
        if mentioned := [] if sort["change"] >= LASTS / 2 else [c for c in claims if c.wording]:
            for claim in mentioned:
                self._keep.value(claim, sentence.text)
            if sentence.text.rstrip(".! ").endswith(mentioned[-1].value) and sort.likeliest("lasting") == "fact":
                return self._close_run()
        adds_a_detail = short and self._run and sort["smalltalk"] < LASTS and sentence.text.istitle()
        if not readable or not (
            lasts >= _bar(sentence.text) or sort["feedback"] >= LASTS or (adds_a_detail and beside)
        ):
            self._close_run()
            return self._keep.rest.append((sentence.start, sentence.end))
        words = without_lead_in(sentence.text)
        leans = _POINTS_BACK.search(" ".join(words.split()[:4]))
        brief = self._run and min(len(s.text.split()) for s in (self._run[-1], sentence)) <= FRAGMENT + 1
        if not (beside and (leans or (brief and not _OWN_SUBJECT.match(words)))):
            self._close_run()
        elif not self._run and before and self._keep.rest[-1:] == [(before.start, before.end)] and _may_name_it(before):
            self._run.append(before)
            self._keep.rest.pop()
        return self._run.append(sentence)

    def _close_run(self) -> None:
        if run := self._run:
            start, end = self._without_requests(run)
            self._keep.words(start, end, max((s.sort for s in run), key=lambda sort: sort["lasting"]))
        self._run = []

    def _without_requests(self, run: list[Sentence]) -> Range:
        """A request that follows a fact is no part of it. Nor is one before it, if the fact has its own subject."""
        start, end = run[0].start, run[-1].end
        for comma in list(_COMMA.finditer(run[-1].masked))[:_MOST_COMMAS]:
            parts = (start, run[-1].start + comma.start()), (run[-1].start + comma.end(), end)
            head, tail = texts = [self._text[a:b] for a, b in parts]
            if min(len(head.split()), len(tail.split())) < FRAGMENT or sets_the_scene(head) or _CONDITION.search(head):
                continue
            sorts = self._sorter(texts)
            for fact, request in ((0, 1), (1, 0))[: 1 + bool(_OWN_SUBJECT.match(tail))]:
                asks = opens_as_request(texts[request]) or texts[request].endswith("?")
                if asks and sorts[fact]["lasting"] >= _PLAINLY and sorts[request]["request"] >= LASTS:
                    self._keep.rest.append(parts[request])
                    return parts[fact]
        return start, end

    def _by_clause(self, clauses: list[Clause], sort: Sort) -> None:
        """Each value is a note of its own. Kept whole, "I live in Leeds and own a boat" would outlast the home."""
        for place, clause in enumerate(clauses):
            span, following = clause.span, clauses[place + 1 : place + 2]
            if place and clauses[place - 1].claims and _comments(clauses[place - 1], clause):
                continue
            if not clause.claims:
                [own] = self._sorter([span.text])
                if span.mood != "asked" and own["lasting"] >= LASTS and len(without_lead_in(span.text).split()) > 2:
                    self._keep.words(span.start, span.end, own)
                elif len(query_terms(without_lead_in(span.text))) > 1:
                    self._keep.rest.append((span.start, span.end))
            elif following and _comments(clause, following[0]):
                ended = clause.claims[0].denied and "still" not in following[0].span.text
                self._keep.words(
                    span.start,
                    following[0].span.end,
                    sort,
                    clause.claims[0] if ended and sort["change"] > LASTS else None,
                )
            else:
                self._by_predicate(clause, sort)

    def _by_predicate(self, clause: Clause, sort: Sort) -> None:
        span = clause.span
        for part, claims in clause.parts:
            worded = [claim for claim in claims if claim.wording]
            for claim in worded:
                self._keep.value(claim, span.text)
            if worded and _says_more(part, worded):
                self._keep.rest.append((span.start, span.end))
            elif not worded and (claims or self._sorter([part])[0]["lasting"] >= LASTS):
                words = part if len(clause.parts) > 1 else span.text
                self._keep.words(span.start, span.end, sort, claims[0] if claims else None, words=words)


def _bar(sentence: str) -> float:
    """A full sentence with no word for its writer is more often a remark about the world."""
    full = len(sentence.split()) > FRAGMENT + 2 or sentence.endswith(("!", "?"))
    remark = sentence[0].isupper() and full and not WRITER.search(sentence)
    return max(LASTS, _IMPERSONAL) if remark else LASTS


def _stands_alone(claim: Avowal) -> bool:
    return claim.attribute not in COMPANIONS


def _comments(first: Clause, second: Clause) -> bool:
    """ "I used to love opera, but I've gone off it": the second clause is nothing without the first."""
    in_own_words = len(first.parts) == 1 and first.claims and not any(claim.wording for claim in first.claims)
    if not in_own_words or second.claims or not second.parts:
        return False
    return bool(first.claims[0].denied or _POINTS_BACK.search(second.span.text))


def _may_name_it(sentence: Sentence) -> bool:
    return sentence.voice <= Voice.WARY and sentence.sort["smalltalk"] < LASTS and not sentence.text.endswith("?")


def _says_more(part: str, claims: list[Avowal]) -> bool:
    """Words follow its values: "I live in Bergen with my two sons"."""
    end = max(part.casefold().rfind(claim.value.casefold()) + len(claim.value) for claim in claims)
    tail = part[end:].replace(relative_dates.find(part) or "\0", "")
    return len(query_terms(f"{tail} x")) > 2 or bool(re.search(r"\b(?:my|with|at) \w", tail))
