"""What two lines' words alone show. Fragments such as "OKX DEX SDK" are too short for the judge, and are common."""

import re
from collections.abc import Collection

from memtend.compare.exact import Limit, merge_limit
from memtend.language.lexicon.properties import CHANGE_VERBS
from memtend.language.terms import query_terms, stem, telling_words
from memtend.tending.rot.parts import Part

_SHOWN = 8  # words
_OPENING = 4  # terms
_CHANGE_VERBS = frozenset(map(stem, CHANGE_VERBS))
_CHANGED = re.compile(r"(?i)\b(?:now|no longer|any ?more|instead|removed|dropped|replace[ds]|deprecated|reverted)\b")
_LABEL = re.compile(r"([^:.]{1,40}):[*_]*\s")
_TURNED = re.compile(r"(?i)\b(?:no|not|never|don['’]?ts?|avoid|wrong|bad|forbidden|anti-?patterns?)\b|❌")


def same_words(one: Part, other: Part) -> bool:
    return wording(one) == wording(other)


def wording(line: Part) -> str:
    return " ".join(line.text.split()).removesuffix(".")


def lacks_a_figure(line: Part, terms: Collection[str]) -> bool:
    return any(any(map(str.isdigit, term)) for term in line.terms if term not in terms)


def exactly_differs(survivor: Part, copy: Part) -> bool:
    """In a number, a name, a symbol, a negation or who does what."""
    if is_denied(survivor) != is_denied(copy) or lacks_a_figure(copy, survivor.terms_in_place):
        return True
    return merge_limit(survivor.reading, copy.reading) is Limit.NEVER


def is_denied(line: Part) -> bool:
    return bool(line.reading.negations)


def tells_of_change(text: str) -> bool:
    return bool(_CHANGED.search(text)) or not _CHANGE_VERBS.isdisjoint(query_terms(text)[:_OPENING])


def label_of(text: str) -> frozenset[str]:
    """The terms of "Port" in "Port: 8080"."""
    found = _LABEL.match(text)
    return frozenset(query_terms(found[1]) if found else ())


def opposite_places(one: Part, other: Part) -> bool:
    """One of them stands under a heading such as "Never do these", which its own words do not repeat."""
    turned = [bool(_TURNED.search(line.said.under)) and not is_denied(line) for line in (one, other)]
    return turned[0] != turned[1]


def lacking_words(line: Part, terms: Collection[str]) -> list[str]:
    return [word for word in telling_words(line.text) if stem(word) not in terms][:_SHOWN]
