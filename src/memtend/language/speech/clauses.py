"""Reads a sentence's asserted clauses for known attributes."""

import re
from dataclasses import dataclass, replace

from memtend.language.speech import attributes, tastes
from memtend.language.speech.plain import leaves_i_as_subject, plain, predicates, sets_the_scene, without_lead_in
from memtend.language.speech.spans import Span, clauses_of
from memtend.language.speech.stated import Avowal
from memtend.language.speech.vocabulary import KIN, any_of
from memtend.language.speech.voice import Sentence, Voice, voiced

MAX_CLAUSE = 500
"""Characters. A longer run of words without a break is not somebody talking."""
_GIVES_NAME = re.compile(r"\W*(?:please |just )?call me\b", re.I)
_ABOUT_ANOTHER = re.compile(
    rf"(?i:s?he|they|(?:my|our) {any_of(KIN)}s?)\b(?! and I)|(?!It|Th|Life|Work|Everything)[A-Z][a-z]+ (?:is|was|has) "
)
_TOPICS = {
    "work": re.compile(r"\b(?:jobs?|employers?|compan(?:y|ies)|work(?:ing)? (?:at|for)|(?:left|quit) [A-Z])"),
    "move": re.compile(r"\b(?:I|[Ww]e)(?:['’]ve)? (?:\w+ )?(?:moved|relocated)\b(?! (?:my|the|our|it)\b)"),
}


@dataclass(frozen=True)
class Clause:
    span: Span
    parts: list[tuple[str, list[Avowal]]]
    """Each predicate in its plain form, with the claims that it makes. A question or a request has none."""

    @property
    def claims(self) -> list[Avowal]:
        return [claim for _, claims in self.parts for claim in claims]


def read_clauses(message: str, sentence: Sentence, before: str = "") -> list[Clause]:
    """`before` is the previous sentence, whose subject this one may leave out."""
    topics = frozenset(name for name, words in _TOPICS.items() if words.search(sentence.text))
    clauses: list[Clause] = []
    last, follows = without_lead_in(before), False
    for span in _with_their_scenes(message, clauses_of(message, sentence)):
        own = span.mood == "asserted" or (span.mood == "requested" and _GIVES_NAME.match(span.text))
        if not own or len(span.text) > MAX_CLAUSE:
            clauses.append(Clause(span, []))
            continue
        follows_i, follows_another = follows and leaves_i_as_subject(last), bool(_ABOUT_ANOTHER.match(last))
        said = replace(plain(span.text, follows_i=follows_i, follows_another=follows_another), topics=topics)
        parts = [(part, [*attributes.claims(part, said), *tastes.claims(part, said)]) for part in predicates(said.text)]
        clauses.append(Clause(span, parts))
        last, follows = said.text, True
    return clauses


def claims_in(text: str) -> list[Avowal]:
    sentences = (sentence for sentence in voiced(text).sentences if sentence.voice is not Voice.FOREIGN)
    return [claim for sentence in sentences for clause in read_clauses(text, sentence) for claim in clause.claims]


def _with_their_scenes(message: str, found: list[Span]) -> list[Span]:
    """ "In 2010, I moved to Porto" is one clause."""
    kept: list[Span] = []
    for span in found:
        if kept and message[kept[-1].end : span.start] == ", " and sets_the_scene(kept[-1].text):
            start = kept.pop().start
            span = replace(span, start=start, text=message[start : span.end])
        kept.append(span)
    return kept
