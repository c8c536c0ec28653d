"""How far the judge's odds can be trusted, given how the two notes are worded.

Two logistic regressions, one for merges and one for updates, fitted by training/judge/fit_confidence.py.
"""

import json
import math
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from pathlib import Path

from memtend.language.lexicon import grammar
from memtend.language.reading import Reading
from memtend.language.words import USER, Kind
from memtend.models.relation_model import Odds

Signs = Mapping[str, float]
WEIGHTS = Path(__file__).with_name("confidence.json")
LEAST_ODDS = 0.4
"""The regressions have seen no pair with lower odds."""
_INDEFINITE = grammar.words("a an some someone somebody several")


def cover_confidence(survivor: Reading, copy: Reading, odds: Odds, entails: float) -> float:
    """That the survivor says it all, though it lacks some of the copy's words. `entails` is the backbone's opinion."""
    return _probability(_weights()["cover"], cover_signs(survivor, copy, odds, entails))


def ending_confidence(older: Reading, newer: Reading, odds: Odds) -> float:
    """That nothing of the older note still holds."""
    whole = odds.ends + odds.ended
    return _probability(_weights()["ending"], ending_signs(older, newer, odds)) if whole >= LEAST_ODDS else whole


def cover_signs(survivor: Reading, copy: Reading, odds: Odds, entails: float) -> Signs:
    """The judge overlooks one swapped word, and takes what is likely in a scene for what was said of it."""
    ongoing, unnamed = (any(map(shows, (survivor, copy))) for shows in (_is_ongoing, _opens_unnamed))
    return {
        "judge": _logit(odds.covers),
        "backbone": _logit(entails),
        "backbone in a scene": _logit(entails) * (ongoing or unnamed),
        "worded alike": _likeness(survivor, copy) * bool(survivor.stems - copy.stems),
        "something going on": ongoing,
        "of someone unnamed": unnamed,
    }


def ending_signs(older: Reading, newer: Reading, odds: Odds) -> Signs:
    """Real news mostly names what it ends, and says which way the change went."""
    whole, before, after = odds.ends + odds.ended, _about(older), _about(newer)
    return {
        "judge": _logit(whole),
        "order told": odds.ends / whole,
        "a part ended": _logit(odds.ends_part),
        "words kept": len(before & after) / len(before),
        "words dropped": math.log1p(len(before - after)),
        "worded alike": _likeness(older, newer),
    }


def _about(reading: Reading) -> frozenset[str]:
    """Its words, where "we" names the user as "I" does."""
    return reading.stems if reading.texts.isdisjoint(("we", "our")) else reading.stems | {USER.stem}


def _likeness(one: Reading, other: Reading) -> float:
    """The share of their words that stand in the same order."""
    mine, theirs = ([word.stem for word in side.words if word.kind is not Kind.MARK] for side in (one, other))
    return SequenceMatcher(None, mine, theirs, autojunk=False).ratio()


def _is_ongoing(reading: Reading) -> bool:
    return any(word.text in grammar.BE and then.text.endswith("ing") for word, then in pairwise(reading.words))


def _opens_unnamed(reading: Reading) -> bool:
    """ "A courier", "Two workers"."""
    return reading.words[0].text in _INDEFINITE or reading.words[0].kind is Kind.NUMBER


def _logit(share: float) -> float:
    return math.log((share + 1e-3) / (1 - min(share, 1) + 1e-3))


def _probability(weights: Mapping[str, float], signs: Signs) -> float:
    return 1 / (1 + math.exp(-weights["offset"] - sum(weights[name] * value for name, value in signs.items())))


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS.read_text("utf-8")))
