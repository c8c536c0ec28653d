"""Two notes in different words, with one value apart: "the dose is 50 mg" and "takes 75 mg a day".

Each note's value is put into the other's sentence. The rules can then read two aligned sentences, and the judge
can say whether the notes differ in nothing else.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memtend.language.reading import Reading
from memtend.language.values import CLASS_OF, Difference, difference
from memtend.language.vetoes import lacking_anchors
from memtend.language.words import Word

_LONGEST_VALUE = 5


class Exchange(NamedTuple):
    old_with_new_value: Reading
    new_with_old_value: Reading
    values: Difference


def exchange_values(old: Reading, new: Reading) -> Exchange | None:
    gone, come = lacking_anchors(new, old), lacking_anchors(old, new)
    if not gone and not come:
        gone, come = _rival_words(old, new), _rival_words(new, old)
    diff = difference(gone, come)
    if diff is None or not (diff.clear and len(old.stems & new.stems)):
        return None
    here, there = _span(old, gone), _span(new, come)
    if here is None or there is None or here.start() == there.start() == 0:  # two subjects, not two values
        return None
    return Exchange(_with(here, there[0]), _with(there, here[0]), diff)


def _rival_words(reading: Reading, other: Reading) -> list[Word]:
    classes = {CLASS_OF[stem] for stem in other.stems - reading.stems if stem in CLASS_OF}
    return [word for word in reading.content if word.stem not in other.stems and CLASS_OF.get(word.stem) in classes]


def _span(reading: Reading, words: Sequence[Word]) -> re.Match[str] | None:
    """Where these words stand in the note, if they stand together and only once."""
    if len(words) > _LONGEST_VALUE:
        return None
    parts = [re.escape(part) for word in words for part in word.text.split()]
    pattern = r"(?<![\w.])" + r"[\s,.-]*(?:(?:of|at|on|the) )?".join(parts) + r"(?!\w)"
    found = list(re.finditer(pattern, reading.text, re.I))
    return found[0] if len(found) == 1 else None


def _with(span: re.Match[str], value: str) -> Reading:
    return Reading(span.string[: span.start()] + value + span.string[span.end() :])
