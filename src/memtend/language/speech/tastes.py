"""Likes, dislikes and goals, in their plainest wordings, for the speaker's entity. The note keeps their own words."""

import re
from collections.abc import Iterator

from memtend.language.speech.plain import Plain
from memtend.language.speech.stated import DISLIKES, GOAL, LIKES, Avowal
from memtend.language.speech.vocabulary import POINTERS

_LIKE = r"(?:like|love|enjoy|adore|(?:am|be)(?: not)? (?:into|an? (?:\w+ )?fan of))"
_TASTE = re.compile(
    rf"I (?:(?P<ended>used to {_LIKE}|(?:have gone|went) off)|(?P<against>hate|dislike|can not stand|do not {_LIKE})"
    rf"|{_LIKE}) (?P<thing>[^,;:()]+?)(?: (?:now|too|a lot|any ?more|these days|lately|at all))?"
)
_LONGEST_THING = 4  # words
_GOAL = re.compile(r"my (?:\w+ )?goal is |I (?:want to|am (?:aiming|trying|hoping) to|am (?:training|saving) )", re.I)


def claims(clause: str, context: Plain) -> Iterator[Avowal]:
    if _GOAL.match(clause):
        yield Avowal(GOAL, clause, "", many=True)
    found = _TASTE.fullmatch(clause)
    if not found or len(words := found["thing"].split()) > _LONGEST_THING or not POINTERS.isdisjoint(words):
        return
    against = found["against"] or (" not " in clause and "not")
    ended = bool(found["ended"] or (against and "not" in against and "stand" not in against and context.changed))
    yield Avowal(DISLIKES if against and not ended else LIKES, found["thing"], "", many=True, denied=ended)
