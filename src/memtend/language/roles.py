"""Who does what to whom: notices when two texts use the same words in other roles.

The judge reads "Anna reports to Ben" and "Ben reports to Anna" as the same far too often.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from memtend.language.lexicon import grammar
from memtend.language.lexicon.verbs import PARTICIPLES
from memtend.language.words import USER, Kind, Word, stems

_MUTUAL = stems("marry date engage meet")
_SAME_MARKER = {"into": "to", "onto": "to", "toward": "to", "towards": "to", "at": "in", "on": "in", "inside": "in"}
_SAME_MARKER |= {"during": "in", "within": "in", "via": "through"}
_DIRECTED = frozenset({"to", "from", "before", "after", "above", "below", "over", "under", "until", "since"})

_Token = tuple[str, int]  # a stem, and which of its occurrences this is


def swapped(first: Sequence[Word], second: Sequence[Word]) -> bool:
    first, second = _active(first), _active(second)
    here, there = _places(first), _places(second)
    shared = [token for token in here if token in there]
    if not _MUTUAL.isdisjoint(stem for stem, _ in shared) and len(shared) <= 3:
        return False
    return _changed_places(first, second, shared, here, there) or _changed_markers(first, second, shared, here, there)


def names_reordered(first: Sequence[Word], second: Sequence[Word]) -> bool:
    """Two parties appear in the other order, as in "Anna supervises Ben" and "Ben manages Anna"."""
    here, there = _parties(_active(first)), _parties(_active(second))
    return [name for name in here if name in there] != [name for name in there if name in here]


def _parties(words: Sequence[Word]) -> list[str]:
    joined = {i + step for i, word in enumerate(words) if word.text in ("and", "or") for step in (-1, 1)}
    return list(dict.fromkeys(w.stem for i, w in enumerate(words) if w.kind is Kind.NAME and i not in joined))


def _active(words: Sequence[Word]) -> Sequence[Word]:
    """Turn "X is managed by Y" round, so that the doer comes first in both texts."""
    for i, word in enumerate(words):
        passive = (word.text in PARTICIPLES or word.text.endswith("ed")) and i and words[i - 1].text in grammar.BE
        by = next((j for j in range(i, len(words)) if words[j].text == "by"), None) if passive else None
        if by is not None:
            return [*words[by + 1 :], word, *words[: i - 1], *words[i + 1 : by]]
    return words


def _places(words: Sequence[Word]) -> dict[_Token, int]:
    seen: Counter[str] = Counter()
    places = {}
    for i, word in enumerate(words):
        if (word.is_content and word is not USER) or (word is USER and not seen["user"]):
            places[word.stem, seen[word.stem]] = i
            seen[word.stem] += 1
    return places


def _changed_places(
    first: Sequence[Word],
    second: Sequence[Word],
    shared: list[_Token],
    here: dict[_Token, int],
    there: dict[_Token, int],
) -> bool:
    """Moving a phrase never reverses three words; exchanging two things around a third does."""
    order = [there[token] for token in shared]
    for middle, place in enumerate(order):
        before = [i for i in range(middle) if order[i] > place]
        after = [i for i in range(middle + 1, len(order)) if order[i] < place] if before else []
        for i in before:
            if any(_alike(first[here[shared[i]]], first[here[shared[j]]]) for j in after):
                return True
    return False


def _alike(one: Word, other: Word) -> bool:
    """Only things of one sort can take each other's place."""
    parties = (Kind.NAME, Kind.CODE)
    if USER in (one, other):
        return (other if one is USER else one).kind in parties or not grammar.PEOPLE.isdisjoint((one.text, other.text))
    return one.kind is other.kind or (one.kind in parties and other.kind in parties)


def _markers(words: Sequence[Word]) -> list[str]:
    """For each word, the preposition that governs it, or "'s" if it is a possessor."""
    markers, current = [], ""
    for i, word in enumerate(words):
        if word.text in grammar.PREPOSITIONS:
            current = _SAME_MARKER.get(word.text, word.text)
        elif word.text in grammar.AUXILIARIES or word.text in ",.;:()":
            current = ""
        markers.append("of" if i + 1 < len(words) and words[i + 1].text == "'s" else current)
    return markers


def _changed_markers(
    first: Sequence[Word],
    second: Sequence[Word],
    shared: list[_Token],
    here: dict[_Token, int],
    there: dict[_Token, int],
) -> bool:
    old, new = _markers(first), _markers(second)
    moves = [(old[here[t]], new[there[t]], first[here[t]]) for t in shared if old[here[t]] != new[there[t]]]
    if any(before in _DIRECTED and after in _DIRECTED for before, after, _ in moves):
        return True
    return any(a[0] == b[1] and a[1] == b[0] and _alike(a[2], b[2]) for a, b in combinations(moves, 2))
