"""Reads a sentence's asserted clauses for known attributes."""

import re
from dataclasses import dataclass, replace

from memtend.language.speech import attributes, tastes
from memtend.language.speech.cutting import Sentence, cut
from memtend.language.speech.plain import predicates, sets_the_scene, without_lead_in
from memtend.language.speech.spans import Span, clauses_of
from memtend.language.speech.stated import Avowal

MAX_CLAUSE = 500
"""Characters. A longer run of words without a break is not somebody talking."""
_GIVES_NAME = re.compile(r"\W*(?:please |just )?call me\b", re.I)


@dataclass(frozen=True)
class Clause:
    span: Span
    parts: list[tuple[str, list[Avowal]]]
    """Each predicate in its plain form, with the claims that it makes. A question or a request has none."""

    @property
    def claims(self) -> list[Avowal]:
        return [claim for _, claims in self.parts for claim in claims]


def read_clauses(message: str, sentence: Sentence) -> list[Clause]:
    spans: list[Span] = []
    for span in clauses_of(message, sentence):
        if spans and message[spans[-1].end : span.start] == ", " and sets_the_scene(spans[-1].text):
            start = spans.pop().start  # "In 2010, I moved to Porto" is one clause
            span = replace(span, start=start, text=message[start : span.end])
        spans.append(span)
    return [Clause(span, _parts(span, sentence.text)) for span in spans if without_lead_in(span.text)]


def claims_in(note: str) -> list[Avowal]:
    return [claim for sentence in cut(note)[0] for clause in read_clauses(note, sentence) for claim in clause.claims]


def _parts(span: Span, sentence: str) -> list[tuple[str, list[Avowal]]]:
    own = span.mood == "asserted" or (span.mood == "requested" and _GIVES_NAME.match(span.text))
    parts = predicates(span.text) if own and len(span.text) <= MAX_CLAUSE else []
    return [(part, [*attributes.claims(part, span.text, sentence), *tastes.claims(part, span.text)]) for part in parts]
