"""A new wording may lose no name, number, path or negation, and add none."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from memtend.compare import symbols
from memtend.compare.anchors import lacking_anchors
from memtend.compare.exact import differs_in_negation
from memtend.compare.roles import Roles
from memtend.language import secrets
from memtend.language.lexicon import grammar
from memtend.language.marks import marks
from memtend.language.reading import MAX_CHARACTERS, Reading
from memtend.language.words import Kind

_SHOWN = 5


def fault(originals: Sequence[str], wording: str) -> str | None:
    """Why `wording` may not stand for the originals."""
    if max(map(len, originals)) > MAX_CHARACTERS:
        return f"a text of more than {MAX_CHARACTERS:,} characters cannot be checked; reword a smaller part"
    if secrets.MASK in wording or secrets.kind_in([*originals, wording]):
        return "a text that holds a credential is not reworded"
    return next(_faults([Reading(text) for text in originals], Reading(wording)), None)


def _faults(old: Sequence[Reading], new: Reading) -> Iterator[str]:
    if lost := [word for one in old for word in (*_lacking(new, one), *_lost_capitals(one, new))]:
        yield f"the wording loses {_listed(lost)}"
    if added := [word for word in _lacking(old[0], new) if all(word in _lacking(one, new) for one in old[1:])]:
        yield f"the wording adds {_listed(added)}"
    denied = {stem for one in old for stem in _denied(one)}
    moved = (denied & new.stems) - _denied(new) or (_denied(new) - denied) & {s for one in old for s in one.stems}
    counts = [one.negations for one in old]
    dropped = len(old) > 1 and new.negations < len(denied)
    if moved or dropped or not max(counts) <= new.negations <= sum(counts):
        yield "the wording loses, adds or moves a negation"
    if len(old) == 1 and differs_in_negation(old[0], new):
        yield "the wording turns a word into its opposite"
    if any(Roles(new.words, one.words).swapped() for one in old):
        yield "the wording changes who or what goes with which"
    if any(marks(one.text) != marks(new.text) for one in old):
        yield "the wording changes a check box, a tag or a strike"


def _lacking(reading: Reading, other: Reading) -> list[str]:
    """The names, figures, paths and flags of `other` that `reading` lacks."""
    signed = symbols.tokens(other.text).exact - symbols.tokens(reading.text).every
    names = (word for word in other.anchors if word.kind is Kind.NAME and word.stem not in reading.stems)
    return [*(word.text for word in (*lacking_anchors(reading, other), *names)), *sorted(signed)]


def _lost_capitals(old: Reading, new: Reading) -> list[str]:
    """An ordinary word that opens a sentence may be a name, as Bill is. One before a comma is let go."""
    capitals = {word.lower() for word in re.findall(r"\b[A-Z][a-z]+\b(?!,)", old.text)}
    return [word.text for word in old.content if word.text in capitals - {"user"} and word.stem not in new.stems]


def _denied(reading: Reading) -> set[str]:
    """The first word after each negation."""
    words = [word for word in reading.words if word.is_content or word.text in grammar.NEGATIONS]
    return {word.stem for before, word in pairwise(words) if before.text in grammar.NEGATIONS}


def _listed(words: Sequence[str]) -> str:
    return ", ".join(f'"{word}"' for word in list(dict.fromkeys(words))[:_SHOWN])
