"""Decides on a match: by its words if they suffice, else by meaning and with the judge."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

from memtend.language.support import wording
from memtend.language.support.matching import Match
from memtend.language.words import Kind
from memtend.models.embedder import Embedder, embed
from memtend.models.judge import Verdict

AskJudge = Callable[[Sequence[tuple[str, str]]], Sequence[Verdict | None]]

_FOLLOWS, _LIKELY, _CONTRADICTS = 0.8, 0.5, 0.9
_ON_TOPIC, _JUDGES_SHARE = 1.11, 0.3
_RIGHT_SPEAKER, _WRONG_SPEAKER = -0.45, -0.6
_NEAR_COPY = 0.8
_RELATED, _POSSIBLE = 0.3, 0.05
_OWN_SHARE = 0.15
_MAX_PREMISE = 1200  # characters


class Outcome(Enum):
    SUPPORTED = "supported"
    UNSUPPORTED = "unsupported"
    DOUBTFUL = "doubtful"
    """Not shown, and not ruled out: a background model may know better."""
    UNREADABLE = "unreadable"


class Finding(NamedTuple):
    outcome: Outcome
    why: str = ""
    """It holds no words of the conversation's."""


SUPPORTED = Finding(Outcome.SUPPORTED)


def weigh(matches: Sequence[Match], embedder: Embedder | None, judge: AskJudge | None) -> list[Finding | None]:
    """A finding for each match, or None where the judge was needed and its budget is spent."""
    findings = [by_words(match) for match in matches]
    unsettled = {i: match for i, match in enumerate(matches) if findings[i] is None}
    meanings = dict(zip(unsettled, _meanings(list(unsettled.values()), embedder), strict=True))
    asked = [i for i, match in unsettled.items() if judge and _needs_judge(match, meanings[i])]
    verdicts = dict(zip(asked, judge([_question(matches[i]) for i in asked]), strict=True)) if judge else {}
    for i, match in unsettled.items():
        if i not in verdicts or verdicts[i]:
            findings[i] = _decide(match, meanings[i], verdicts.get(i))
    return findings


def by_words(match: Match) -> Finding | None:
    claim = match.claim
    if not match.witnessed:
        return Finding(Outcome.UNSUPPORTED, f"{match.witness} says nothing")
    if match.verbatim or (claim.required and any(map(match.says_it, match.clauses))):
        return SUPPORTED
    if not match.readable:
        return SUPPORTED if match.own_share >= 0.6 else Finding(Outcome.UNREADABLE, "it is not in English")
    if missing := match.lacks() or match.misdates():
        # A name may be implied, as Portugal is by Porto. A number or an identifier cannot.
        implied = missing.kind is Kind.NAME and match.topic >= _OWN_SHARE and not objection(match)
        return Finding(Outcome.DOUBTFUL if implied else Outcome.UNSUPPORTED, f"nobody says {missing.text!r}")
    return None


def backs(match: Match, sentence: str, embedder: Embedder | None, judge: AskJudge | None) -> bool | None:
    """Whether a sentence that a model has pointed to bears on the claim and does not contradict it."""
    if not match.readable:
        return True
    verdict = judge([_question(match, sentence)])[0] if judge else Verdict(0.0, 0.0)
    if verdict is None:
        return None
    if verdict.contradicts >= _LIKELY:
        return False
    if verdict.entails >= _LIKELY or embedder is None:
        return verdict.entails >= _LIKELY or not match.claim.telling.isdisjoint(wording.keys(wording.read(sentence)))
    claim, said = embed(embedder, [match.claim.as_spoken, sentence])
    return bool(claim @ said >= _RELATED)


def objection(match: Match) -> bool:
    """The clause that is closest to the claim denies it, only supposes it, or says it of someone else."""
    if not match.clauses:
        return False
    closest = match.clauses[0]
    return match.differs(closest) and (match.claim.is_short or match.cover(closest.keys) >= _NEAR_COPY)


def _meanings(matches: Sequence[Match], embedder: Embedder | None) -> list[float]:
    """The cosine between each claim and the sentences that match it. With no embedder, their shared words."""
    if embedder is None:
        return [match.topic for match in matches]
    vectors = embed(embedder, [text for match in matches for text in (match.claim.as_spoken, match.gist)])
    return [float(cosine) for cosine in (vectors[::2] * vectors[1::2]).sum(axis=1)]


def _topic(match: Match, meaning: float) -> float:
    return match.topic + 0.8 * meaning + 0.2 * match.phrasing + 0.1 * bool(match.claim.of_listener)


def _by_the_right_speaker(match: Match) -> bool:
    """People take up each other's words, so among them only a clear lead of someone else's counts."""
    return match.speaker >= (_RIGHT_SPEAKER if match.among_people else 0)


def _retold(match: Match, meaning: float, entails: float = 0) -> bool:
    """Shared words, meaning and the judge's leaning add up, where none would do alone."""
    spoken = _by_the_right_speaker(match) and match.own_share >= _OWN_SHARE
    return spoken and _topic(match, meaning) + _JUDGES_SHARE * entails >= _ON_TOPIC and not objection(match)


def _leaves_no_gap(match: Match, verdict: Verdict | None) -> bool:
    """A long note may be a loose retelling. A short one that does not plainly follow needs all of its words."""
    claim = match.claim
    if not claim.is_short:
        return all(not part.isdisjoint(match.own_keys) for part in claim.parts)
    closest = match.clauses[0]
    if verdict and verdict.contradicts >= _LIKELY:
        return False
    if len(claim.telling) < 2:
        return claim.telling <= closest.keys and (closest.mood == "asserted" and not match.adds_a_verb(closest))
    if verdict is None:
        return claim.telling <= closest.keys and not match.reorders(closest)
    return claim.telling <= match.own_keys


def _needs_judge(match: Match, meaning: float) -> bool:
    if match.speaker < _WRONG_SPEAKER or not match.sentences:
        return False
    near_copy = bool(match.clauses) and match.cover(match.clauses[0].keys) >= _NEAR_COPY / 2
    return match.claim.is_short or near_copy or not _retold(match, meaning)


def _question(match: Match, sentence: str = "") -> tuple[str, str]:
    claim, said = match.claim, (sentence or " ".join(match.sentences))[:_MAX_PREMISE]
    if claim.subject == "other":
        return said, claim.reading.for_judge
    who = claim.name or f"The {claim.subject}"
    return f'{who} said: "{said}"', claim.reading.for_judge


def _decide(match: Match, meaning: float, verdict: Verdict | None) -> Finding:
    entails, contradicts = verdict or (0.0, 0.0)
    if match.speaker < _WRONG_SPEAKER:
        return Finding(Outcome.UNSUPPORTED, f"someone other than {match.witness} says it")
    if contradicts >= _CONTRADICTS:
        return Finding(Outcome.UNSUPPORTED, f"the judge finds that {match.witness} says otherwise")
    if objection(match) and (match.claim.is_short or entails < _FOLLOWS):
        return Finding(Outcome.UNSUPPORTED, "it is denied, only asked or supposed, or said of someone else")
    if entails >= (_LIKELY if match.claim.is_short else _FOLLOWS):
        return SUPPORTED
    if _retold(match, meaning, entails) and _leaves_no_gap(match, verdict):
        return SUPPORTED
    if not _by_the_right_speaker(match) and match.topic >= _LIKELY:
        return Finding(Outcome.DOUBTFUL, f"someone other than {match.witness} seems to say it")
    near = meaning >= _RELATED or match.own_share >= _RELATED or entails >= _POSSIBLE
    return Finding(Outcome.DOUBTFUL if near else Outcome.UNSUPPORTED, f"{match.witness} does not say it")
