"""What is stored beside a note so that recall and the merge job can find it."""

import re
import unicodedata
from collections.abc import Iterator

from memtend.language.endings import has_ending
from memtend.language.facts import Fact, facts
from memtend.language.reading import Reading
from memtend.language.terms import terms
from memtend.language.values import CLASS_OF
from memtend.language.vetoes import Sketch
from memtend.language.words import Kind, stems
from memtend.records.index import Indexed, digest

TURNING = "!"
"""The key of a note that denies, ends or changes something, and so may outdate a note on another topic."""
_ADDING_UP = stems("like dislike know speak visit collect")
_CASE_MATTERS = re.compile(r"[=`\"]|pass(?:word|code|phrase)|secret|token|\bkey\b", re.I)
_PLAIN_WORD = re.compile(r"(?<![\w./:@-])(?<!\d )[^\W\d_]+(?![\w/@-]|[.:]\w)")
_INNER_SPACE = re.compile(r"(?<=\S)[^\S\n]+")


def wording(text: str) -> str:
    """The same for exact repeats, whatever their spacing, final stop, or the case of plain words."""
    text = unicodedata.normalize("NFC", text).replace("’", "'").replace("\r\n", "\n").strip()
    text = _INNER_SPACE.sub(" ", text)
    if len(text) > 1 and text[-1] in ".!。" and text[-2] not in ". ":
        text = text[:-1]
    if _CASE_MATTERS.search(text):
        return digest(text[0].lower() + text[1:])
    return digest(_PLAIN_WORD.sub(lambda match: _evened(match[0]), text))


def _evened(word: str) -> str:
    return word.lower() if word.istitle() or word.isupper() else word


def index(text: str) -> Indexed:
    reading = Reading(text)
    stated = [fact for fact in facts(reading) if fact.clause.verb]
    keys = {digest(*topic)[:10] for fact in stated for topic in _topics(fact)}
    if has_ending(reading) or any(fact.turns for fact in stated):
        keys.add(TURNING)
    sketch = Sketch.of(reading, stated[0].clause.subject if stated else ())
    return Indexed(terms(text), (wording(text), ".".join(f"{part:x}" for part in sketch), *sorted(keys)))


def read_sketch(keys: tuple[str, ...]) -> Sketch:
    return Sketch(*(int(part, 16) for part in keys[1].split(".")))


def read_topics(keys: tuple[str, ...]) -> tuple[str, ...]:
    return keys[2:]


def _topics(fact: Fact) -> Iterator[tuple[str, ...]]:
    """What a note that outdates this one, or is outdated by it, would have in common with it."""
    if fact.clause.past and not (fact.property or fact.clause.passive or fact.ends):
        return  # events add up
    if fact.clause.verb in _ADDING_UP:  # only another note about the same thing can end a liking
        yield *fact.subject, "~", *(word.stem for word in fact.value[-1:])
        return
    yield from (fact.head, fact.frame)
    if not fact.about_a_person:
        yield fact.subject
    for word in [*fact.value[:4], *fact.clause.markers.former[:4]]:
        if word.kind is Kind.NAME or word.stem in CLASS_OF:
            yield *fact.subject, "=", CLASS_OF.get(word.stem, word.stem)
