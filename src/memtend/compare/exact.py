"""Where code has the last word, whatever any model says: numbers, names, symbols, negation and roles."""

import re
from enum import IntEnum
from itertools import pairwise

from memtend.compare import symbols
from memtend.compare.anchors import lacking_anchors
from memtend.compare.roles import Roles
from memtend.language.frames import bare
from memtend.language.lexicon import grammar
from memtend.language.reading import SURE_VERB_STEMS, Reading, is_past
from memtend.language.words import Kind, Word, stems

_NEGATIVE = stems(grammar.NEGATIVE)
_FIGURES = (Kind.NUMBER, Kind.DATE, Kind.TIME)
_YEAR = re.compile(r"^(?:19|20)\d\d$")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]+"|“[^”]+”|‘.+?’(?!\w)|'.+?'(?!\w))""")
_SHOWN = 4  # words of a value


class Limit(IntEnum):
    """The most that code allows."""

    NEVER = 0
    ASK = 1
    APPLY = 2


def merge_limit(survivor: Reading, copy: Reading) -> Limit:
    if survivor.text.casefold() == copy.text.casefold():
        return Limit.NEVER  # they are no exact repeat, so their case matters: a password, or Mb and MB
    if not (survivor.readable and copy.readable and (limit := _by_anchors(survivor, copy))):
        return Limit.NEVER
    if differs_in_negation(survivor, copy) or _quotes(survivor, copy):
        return Limit.NEVER
    for check in (_by_symbols, _by_roles, _by_qualifier, _by_time):
        if not (limit := min(limit, check(survivor, copy))):
            return limit
    return min(limit, _by_language(copy))


def update_doubt(older: Reading, newer: Reading) -> str | None:
    """Why a person has to decide that one ends the other."""
    if twins := symbols.respelled(symbols.tokens(older.text), symbols.tokens(newer.text)):
        return f"{twins[0][0]} and {twins[0][1]} may be two things"
    if older.text.casefold() == newer.text.casefold():
        return "the two differ only in their capitals"
    if min(_by_language(older), _by_language(newer)) < Limit.APPLY:
        return "the judge may not have understood the two"
    if _numbered_apart(older, newer):
        return "the two may be about things with different numbers"
    return "each may give a figure for another thing" if _own_thing(older, newer) and _own_thing(newer, older) else None


def changed_values(older: Reading, newer: Reading) -> str:
    """Such as "lisbon → porto"; empty if the two have no values to set side by side."""
    anchors = lacking_anchors(newer, older), lacking_anchors(older, newer)
    words = [[w for w in one.content if w.stem not in other.stems] for one, other in ((older, newer), (newer, older))]
    sides = next((both for both in (anchors, words) if all(0 < len(side) <= _SHOWN for side in both)), ())
    return " → ".join(" ".join(word.text for word in side) for side in sides)


def differs_in_negation(one: Reading, other: Reading) -> bool:
    """The same words, with a "not" or an "un" on one side. In other words, it is for the judge to say."""
    for mine, theirs in ((one, other), (other, one)):
        for word in mine.content if one.negations == other.negations else ():
            unshared = word.text.startswith(grammar.NEGATIVE_PREFIXES) and word.text not in theirs.texts
            if unshared and not theirs.texts.isdisjoint(map(word.text.removeprefix, grammar.NEGATIVE_PREFIXES)):
                return True
    more, fewer = sorted((one, other), key=lambda reading: -reading.negations)
    if fewer.negations or not more.negations:
        return False
    denied = _denied(more)
    in_its_place = [word for word in fewer.content if word.stem not in more.stems]
    return bool(denied & fewer.stems) and not any(map(_is_negative, in_its_place)) and len(in_its_place) <= 1


def _quotes(reading: Reading, other: Reading) -> bool:
    """To quote a sentence is not to say it."""
    spans = (Reading(span[1:-1]).stems for span in _QUOTED.findall(reading.text) if span not in other.text)
    return any(2 * len(other.stems & span) > len(other.stems) > 1 and reading.stems - span for span in spans)


def _denied(reading: Reading) -> set[str]:
    """The first word after each negation."""
    content = [word for word in reading.words if word.text in grammar.NEGATIONS or word.is_content]
    content = [word for word in content if word.text != "longer"]
    return {word.stem for before, word in pairwise(content) if before.text in grammar.NEGATIONS}


def _is_negative(word: Word) -> bool:
    return word.stem in _NEGATIVE or word.text.startswith(grammar.NEGATIVE_PREFIXES) or "less" in word.text[3:]


def _by_anchors(survivor: Reading, copy: Reading) -> Limit:
    """One that is only missing may be there in other words. One with a rival in its place is not."""
    if not (lost := lacking_anchors(survivor, copy)):
        return Limit.APPLY
    reworded = len(copy.stems ^ survivor.stems) > 2 * len(lost) + 1
    if reworded or set(map(_sort, lost)).isdisjoint(map(_sort, lacking_anchors(copy, survivor))):
        return Limit.ASK
    return Limit.NEVER


def _sort(word: Word) -> bool:
    return word.kind in _FIGURES


def _by_symbols(survivor: Reading, copy: Reading) -> Limit:
    kept, retired = symbols.tokens(survivor.text), symbols.tokens(copy.text)
    if symbols.respelled(kept, retired) or symbols.lone_signs(retired) - kept.every:
        return Limit.NEVER
    # A further flag or argument makes another command.
    longer = (
        any(token.startswith("-") for token in kept.exact - retired.every) or symbols.lone_signs(kept) - retired.every
    )
    flags = any(token.startswith("-") for token in retired.exact - kept.every)
    return Limit.ASK if flags or (longer and retired.exact) else Limit.APPLY


def _by_roles(survivor: Reading, copy: Reading) -> Limit:
    roles = Roles(survivor.words, copy.words)
    if roles.swapped():  # other words may turn the roles back: "reports to", "manages"
        return Limit.ASK if len(survivor.stems ^ copy.stems) > 1 else Limit.NEVER
    return Limit.ASK if roles.unclear() else Limit.APPLY


def _by_qualifier(survivor: Reading, copy: Reading) -> Limit:
    """One word in front may make another thing: "a toy gun", "New York"."""
    extra = {word.stem for word in bare(survivor) if word.is_content} - copy.stems
    if len(extra) != 1 or not copy.stems <= survivor.stems:
        return Limit.APPLY
    in_front = extra - SURE_VERB_STEMS
    qualified = (word for one, word in pairwise(survivor.words[1:]) if one.stem in in_front and not is_past(one))
    return Limit.ASK if any(word.is_content and word.kind not in _FIGURES for word in qualified) else Limit.APPLY


def _by_time(survivor: Reading, copy: Reading) -> Limit:
    """What happened in some year, or has stopped, may not say what holds now."""
    dated = any(_YEAR.search(word.stem) for word in lacking_anchors(copy, survivor))
    past = dated and any(map(is_past, survivor.words)) and not any(map(is_past, copy.words))
    stopped = survivor.negations > copy.negations == 0 and not survivor.texts.isdisjoint(("longer", "anymore"))
    return Limit.ASK if past or stopped else Limit.APPLY


def _by_language(reading: Reading) -> Limit:
    return Limit.APPLY if reading.is_plain_english else Limit.ASK


def _own_thing(reading: Reading, other: Reading) -> bool:
    """It gives a figure for something that the other does not name or count."""
    own = lacking_anchors(other, reading)
    figures = [word for word in own if word.kind is Kind.NUMBER]
    counted = (word for before, word in pairwise(reading.words) if before in figures and not before.unit)
    counts_another = any(word.kind is Kind.WORD and word.stem not in other.stems for word in counted)
    return counts_another or (bool(figures) and not all(map(_sort, own)))


def _numbered_apart(older: Reading, newer: Reading) -> bool:
    """Both begin alike but for a number, and go on alike: "Parcel 5521 weighs", "Parcel 5527 weighs"."""
    for place, (mine, theirs) in enumerate(zip(older.content[:4], newer.content, strict=False)):
        if mine.stem != theirs.stem:
            numbers = all(any(map(str.isdigit, word.text)) and not word.unit for word in (mine, theirs))
            labelled = place > 0 and older.words[older.words.index(mine) - 1].is_content
            return numbers and labelled and min(len(older.content), len(newer.content)) > place + 1
    return False
