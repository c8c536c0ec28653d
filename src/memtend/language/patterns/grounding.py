"""The check that a summary's claim has to pass against each text that it cites."""

import re
from collections.abc import Sequence

from memtend.language.patterns.episodes import Episode
from memtend.language.patterns.leaning import without_scale_words
from memtend.language.reading import Reading
from memtend.language.support import wording
from memtend.language.support.weighing import AskJudge

_FOLLOWS = 0.5
# A summary may say that something keeps happening, which no single episode does.
_HABITUALLY = re.compile(r"\b(?:often|usually|regularly|repeatedly|frequently|consistently|generally|typically) ", re.I)


def grounded(pairs: Sequence[tuple[str, str]], judge: AskJudge | None) -> list[bool | None]:
    """For each (source, claim), whether the source bears the claim out. None is past the judge's budget."""
    pairs = [(source, _HABITUALLY.sub("", claim)) for source, claim in pairs]
    found = [_by_words(source, claim) for source, claim in pairs]
    if judge is None:
        return [bool(verdict) for verdict in found]
    asked = [i for i, verdict in enumerate(found) if verdict is None]
    questions = [(Reading(pairs[i][0]).for_judge, Reading(pairs[i][1]).for_judge) for i in asked]
    for i, verdict in zip(asked, judge(questions), strict=True):
        found[i] = None if verdict is None else verdict.entails >= _FOLLOWS
    return found


def _by_words(source: str, claim: str) -> bool | None:
    said, told = Episode(source), Episode(claim)
    if wording.plain(said.text) == wording.plain(told.text):
        return True
    known = set(wording.keys(wording.read(source)))
    if not (told.reading.readable and told.figures <= known):
        return False
    if told.leaning and said.leaning:
        beyond = Episode(without_scale_words(told.text)).claim.telling - known
        return None if beyond and told.leaning == said.leaning else told.leaning == said.leaning
    return None
