"""The words that mark a kind of request, and how well a new request shows them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from memtend.language.lexicon.grammar import GLUE, words
from memtend.language.masking import PLACEHOLDER
from memtend.language.personal import parts
from memtend.language.terms import stem

_MAX_CUES = 8
_MAX_REQUEST = 4_000
_LEAST_WEIGHT = 0.2
_LEAST_SHARE = 0.35
_GOAL_WEIGHT = 0.5
_SHARE_NEEDED = 0.6  # of what a typical request for the skill scores
_MOST_NEEDED = 1.5
_STRAYS = 0.1  # the share of other requests that may match
_FILLER = GLUE | words(
    """hi hello hey thanks thank please sure yes no not ok okay sorry i me my mine myself need want like help assist
    assistance get got make just also really very now today here all any one two how why let know see look looking
    hoping hope trying try wondering go ahead possible id ids number name up out more much thing something actually
    reason reasons course right
    proceed remember way great good quick use using tool tools detail details info information"""
)


class Request(NamedTuple):
    """A masked request. Each message is a line of `text`, and `key` is equal for two that were worded alike."""

    key: str
    memory: str
    text: str


def telling_words(text: str) -> dict[str, str]:
    """By stem."""
    found = parts(re.sub(r"\w+n['’]t|['’]\w+", "", PLACEHOLDER.sub(" ", text[:_MAX_REQUEST])))
    return {stem(word): word for word in found if len(word) > 2 and word not in _FILLER and not word.isdigit()}


def learn_cues(own: Sequence[Request], others: Sequence[Request], tools: Sequence[str]) -> dict[str, float]:
    """Words that are commoner in a workflow's requests than in others, scaled so that a sum of 1 is a match."""
    inside, outside = _shares(own), _shares(others)
    spelling = {key: word for request in own for key, word in telling_words(request.text).items()}
    weights = {key: inside[key] - outside.get(key, 0) for key in _shared(own) if inside[key] >= _LEAST_SHARE}
    earlier = telling_words(" ".join(tools[:-1]))
    for key, word in telling_words(tools[-1]).items():  # the last tool says what the workflow is for
        if key not in earlier and (key in weights or not weights) and outside.get(key, 0) <= inside.get(key, 0):
            weights[key], spelling[key] = weights.get(key, 0) + _GOAL_WEIGHT, word
    best = sorted((key for key in weights if weights[key] >= _LEAST_WEIGHT), key=lambda key: (-weights[key], key))
    cues = {spelling[key]: weights[key] for key in best[:_MAX_CUES]}
    needed = _needed(cues, own, others)
    return {word: round(weight / needed + 0.004, 2) for word, weight in cues.items()}


def _needed(cues: Mapping[str, float], own: Sequence[Request], others: Sequence[Request]) -> float:
    """The score that most of its own requests reach, and few others do."""

    def scores(requests: Sequence[Request]) -> list[float]:
        return sorted(max(cue_score(cues, line) for line in request.text.split("\n")) for request in requests)

    typical = median(scores(own) or [0]) or sum(cues.values())
    strays = scores(others)[: len(others) - int(_STRAYS * len(others))]
    above_strays = min(1.05 * max(strays, default=0), max(scores(own), default=0))
    return max(min(_SHARE_NEEDED * typical, _MOST_NEEDED), _GOAL_WEIGHT, above_strays)


def cue_score(cues: Mapping[str, float], request: str) -> float:
    said = telling_words(request)
    return sum(weight for word, weight in cues.items() if stem(word) in said)


def _shares(requests: Sequence[Request]) -> dict[str, float]:
    distinct = {request.key: request.text for request in requests}
    counts = Counter(key for text in distinct.values() for key in telling_words(text))
    return {key: count / len(distinct) for key, count in counts.items()}


def _shared(requests: Sequence[Request]) -> list[str]:
    """A word of one request, or of one user among several, is about that user and not about the workflow."""
    users: dict[str, list[Request]] = defaultdict(list)
    for request in requests:
        for key in telling_words(request.text):
            users[key].append(request)
    memories = min(2, len({request.memory for request in requests}))
    return [
        key
        for key, found in users.items()
        if len({request.key for request in found}) >= 2 and len({request.memory for request in found}) >= memories
    ]
