"""Who does what to whom: notices when two texts use the same words in other roles.

The judge reads "Anna reports to Ben" and "Ben reports to Anna" as the same far too often.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise

from memtend.language.lexicon import grammar
from memtend.language.lexicon.verbs import PARTICIPLES
from memtend.language.words import USER, Kind, Word, stems

_MUTUAL = stems("marry date engage meet")
_PARTIES = (Kind.NAME, Kind.CODE)
_SAME_MARKER = {"into": "to", "onto": "to", "toward": "to", "towards": "to", "via": "through"}
_SAME_MARKER |= dict.fromkeys(("at", "on", "inside", "during", "within"), "in")
_OPPOSITE_MARKERS = {frozenset(pair.split()) for pair in grammar.OPPOSITE_PREPOSITIONS}
_LONG = 7  # shared words
_MOST_SHARED = 60  # past this, any change of order counts as a change of roles


class Roles:
    """The words that two texts share, and where each text has them."""

    def __init__(self, first: Sequence[Word], second: Sequence[Word]) -> None:
        self._first, self._second = _active(first, second), _active(second, first)
        here, there = _places(self._first), _places(self._second)
        self._shared = [(here[token], there[token]) for token in here if token in there]
        self._order = [place for _, place in self._shared]
        self._in_order = self._order == sorted(self._order)
        self._own = len(here) + len(there) - 2 * len(self._shared)
        self._passive = any(_passive_at(words) for words in (self._first, self._second))

    def swapped(self) -> bool:
        """Two things have plainly taken each other's place."""
        words = [self._first[i] for i, _ in self._shared]
        if len(words) <= 3 and not _MUTUAL.isdisjoint(word.stem for word in words):
            return False
        if len(words) > _MOST_SHARED:
            return not self._in_order
        return (not self._in_order and self._exchanged_slots()) or self._changed_markers()

    def unclear(self) -> bool:
        """The order differs in a way that may matter, and that the judge cannot be trusted with."""
        if self._in_order:
            return False
        same_words = self._own <= 1 and (self._reverses_three() or self._modifier_moved())
        return same_words or self._parties_reordered() or self._shuffled()

    def rebuilt(self) -> bool:
        """The sentence is built another way, so only a judge that is sure in both directions will do."""
        return not self._in_order and (self._reverses_three() or self._modifier_moved())

    def _exchanged_slots(self) -> bool:
        """Each of two words stands after, or before, what the other did: "Anna pays Ben", "Ben pays Anna"."""
        for (i, j), (k, m) in combinations(self._shared, 2):
            if j > m and _alike(self._first[i], self._first[k]) and not _side_by_side(self._first[i + 1 : k]):
                for step in (-1, 1):
                    here = _beside(self._first, i, step), _beside(self._first, k, step)
                    if here == (_beside(self._second, m, step), _beside(self._second, j, step)) and here[0] != here[1]:
                        return True
        return False

    def _reverses_three(self) -> bool:
        """Moving a phrase never reverses three words; exchanging two things around a third does."""
        words = [self._first[i] for i, _ in self._shared]
        for middle, place in enumerate(self._order):
            before = [words[i] for i in range(middle) if self._order[i] > place]
            after = [words[i] for i in range(middle + 1, len(words)) if self._order[i] < place]
            if any(_alike(one, other) for one in before for other in after):
                return True
        return False

    def _changed_markers(self) -> bool:
        old, new = _markers(self._first), _markers(self._second)
        moves = [(old[i], new[j], self._first[i]) for i, j in self._shared if old[i] != new[j]]
        if any(frozenset((before, after)) in _OPPOSITE_MARKERS for before, after, _ in moves):
            return True
        moves = [move for move in moves if self._own <= 1 or move[2].kind is not Kind.WORD]
        return any(a[0] == b[1] and a[1] == b[0] and _alike(a[2], b[2]) for a, b in combinations(moves, 2))

    def _parties_reordered(self) -> bool:
        """As in "Anna supervises Ben" and "Ben manages Anna". In "Anna and Ben" the order means nothing."""
        joined = {i + step for i, word in enumerate(self._first) if word.text in ("and", "or") for step in (-1, 1)}
        parties = [j for i, j in self._shared if self._first[i].kind is Kind.NAME and i not in joined]
        subjects = self._first[0].kind is Kind.NAME and self._second[0].kind is Kind.NAME
        reordered = subjects and parties != sorted(parties) and not self._passive
        return reordered and self._own > 0 and len(self._shared) <= len(parties) + 1

    def _modifier_moved(self) -> bool:
        """As in "the old server runs the app" and "the server runs the old app"."""
        in_first = {j: i for i, j in self._shared}
        in_second = dict(self._shared)
        return any(
            self._first[i].kind is Kind.WORD and abs(in_second[i + 1] - j) > 2 and abs(in_first[j + 1] - i) > 2
            for i, j in self._shared
            if i + 1 in in_second and j + 1 in in_first and self._first[i] is not USER
        )

    def _shuffled(self) -> bool:
        """Many words, nearly all shared, in another order: the judge cannot follow that. A fronted phrase is fine."""
        ranks = {place: rank for rank, place in enumerate(sorted(self._order))}
        cuts = sum(ranks[b] != ranks[a] + 1 for a, b in pairwise(self._order))
        return len(self._order) >= _LONG and self._own <= len(self._order) * 0.5 and cuts > 1


def _beside(words: Sequence[Word], i: int, step: int) -> str:
    """The next word in that direction, past articles and copulas; empty at the edge of the sentence."""
    i += step
    while 0 <= i < len(words) and (words[i].text in grammar.ARTICLES | grammar.BE or words[i].kind is Kind.MARK):
        i += step
    return words[i].stem if 0 <= i < len(words) else ""


def _side_by_side(between: Sequence[Word]) -> bool:
    return all(word.text in grammar.ARTICLES | grammar.BE | {"and", "or", ","} for word in between)


def _passive_at(words: Sequence[Word]) -> tuple[int, int, int] | None:
    """Where "is ... managed ... by" has its three parts."""
    for i in range(2, len(words)) if any(word.text == "by" for word in words) else ():
        helper = i - 1 - words[i - 1].text.endswith("ly")
        if (words[i].text in PARTICIPLES or words[i].text.endswith("ed")) and words[helper].text in grammar.BE:
            by = next((j for j in range(i, len(words)) if words[j].text == "by"), None)
            if by is not None:
                return helper, i, by
    return None


def _active(words: Sequence[Word], other: Sequence[Word]) -> Sequence[Word]:
    """Turn "X is managed by Y" round, if the other text has that verb too."""
    if found := _passive_at(words):
        helper, verb, by = found
        if any(word.stem == words[verb].stem for word in other):
            return [*words[by + 1 :], *words[helper + 1 : verb + 1], *words[:helper], *words[verb + 1 : by]]
    return words


def _places(words: Sequence[Word]) -> dict[tuple[str, int], int]:
    """The position of each content word, by its stem and which occurrence it is."""
    seen: Counter[str] = Counter()
    places = {}
    for i, word in enumerate(words):
        if word.is_content:
            places[word.stem, seen[word.stem]] = i
            seen[word.stem] += 1
    return places


def _alike(one: Word, other: Word) -> bool:
    """Only things of one sort can take each other's place."""
    if USER in (one, other):
        other = other if one is USER else one
        return other.kind in _PARTIES or other.text in grammar.PEOPLE
    return one.kind is other.kind or (one.kind in _PARTIES and other.kind in _PARTIES)


def _markers(words: Sequence[Word]) -> list[str]:
    """For each word, the preposition that governs it; a possessor counts as governed by "of"."""
    markers, current = [], ""
    for i, word in enumerate(words):
        if word.text in grammar.PREPOSITIONS:
            current = _SAME_MARKER.get(word.text, word.text)
        elif word.text in grammar.AUXILIARIES or word.text in ",.;:()":
            current = ""
        markers.append("of" if i + 1 < len(words) and words[i + 1].text == "'s" else current)
    return markers
