"""Likes, dislikes and goals, in their plainest wordings, for the speaker's entity. The note keeps their own words."""

import re
from collections.abc import Iterator

from memtend.language.lexicon.grammar import PREPOSITIONS
from memtend.language.lexicon.personal import POINTERS
from memtend.language.speech.stated import DISLIKES, GOAL, LIKES, Avowal
from memtend.language.words import split

_LIKE = r"(?:(?:like|love|enjoy|prefer)d?|enjoyed|(?:am|be|was)(?: not)?(?: really)? (?:into|an? (?:\w+ )?fan of))"
_TASTE = re.compile(
    rf"I (?:(?P<ended>used to (?:think I )?{_LIKE}|(?:have gone|went) off)|(?P<against>hate|dislike|can not stand)"
    rf"|(?:do not )?(?!\w+ed |was |prefer){_LIKE}) "
    r"(?P<thing>[^,;:()]+?)(?: (?:now|too|a lot|any ?more|these days|lately|at all))?"
)
_LIKING = re.compile(
    r"\bI(?:['’]m| am)? (?:(?:\w+ly|just|also|do) )*(?:like|love|enjoy|into|an? (?:\w+ )?fan of) "
    r"(?P<how>how )?(?:the )?(?P<thing>\w[^,;:.!?]*)"
)
_ENDED = re.compile(r"\b(?:no longer|any ?more|now|these days)\b", re.I)
_LONGEST_THING = 7  # words
_GOAL = re.compile(r"my (?:\w+ )?goal is |I (?:want to|am (?:aiming|hoping) to|am (?:training|saving) )", re.I)


def claims(predicate: str, clause: str) -> Iterator[Avowal]:
    if _GOAL.match(predicate):
        yield Avowal(GOAL, predicate, "", many=True)
    found = _TASTE.fullmatch(predicate)
    if found and len(words := found["thing"].split()) <= _LONGEST_THING and POINTERS.isdisjoint(words[:1] + words[-1:]):
        denies = " not " in predicate[: found.start("thing")] and not found["against"]
        ended = bool(found["ended"] or (denies and _ENDED.search(clause)))
        against = (found["against"] or denies) and not ended
        yield Avowal(DISLIKES if against else LIKES, found["thing"], "", many=True, denied=ended)


def only_likes(note: str, thing: str) -> bool:
    """The note says that its writer likes the thing, in more words perhaps, and nothing else about them."""
    found, wanted = _LIKING.search(note), _stems(thing)
    if not found or re.search(r"\b(?:I|[Mm]y|[Ww]e)\b.*\b(?:and|but|because) (?!how)", note[: found.start()]):
        return False
    liked, goes_on = found["thing"], re.search(r"\b(?:I|my|we|our)\b|^, (?!it\b)", note[found.end() :])
    if goes_on or re.search(r"\bI\b", liked) or (not found["how"] and liked.count(" and ") > thing.count(" and ")):
        return False
    if len(wanted) > 1:
        return set(wanted) <= set(_stems(liked))
    # One word may be part of something else: "table tennis", "coffee cake", "tea without sugar".
    first, *more = liked.split()
    return _stems(first) == wanted and bool(found["how"] or not more or more[0] in PREPOSITIONS)


def _stems(text: str) -> list[str]:
    return [word.stem for word in split(text) if word.is_content]
