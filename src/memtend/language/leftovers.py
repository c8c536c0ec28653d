"""Finds a replaced value in other texts. When in doubt it finds nothing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from memtend.language.lexicon import grammar, properties
from memtend.language.lexicon.verbs import VERBS
from memtend.language.reading import Reading, is_past
from memtend.language.sentences import sentence_texts
from memtend.language.words import USER, Kind, Word, canonical, split, stems

_COMMON = stems(properties.COMMON_WORDS | properties.COLOURS | VERBS) | stems(
    "active inactive open closed done pending true false yes none basic free premium pro standard gold high low medium"
)
_VAGUE = stems("user now new use get go make take set keep currently also actually")
_PAST = stems("formerly former previously previous earlier originally ago ex old until left anymore instead replace")
_PAST_VERBS = grammar.words("was were had did")
_BEFORE_ADJECTIVE = grammar.ARTICLES | grammar.POSSESSIVES | {"'s", "get", "gets"}
_TITLES = frozenset(word.stem for word in split("Mr Mrs Ms Dr Prof"))
_MAX_WORDS = 8
_VERBS_OF: dict[str, set[str]] = {}
for _phrase, _noun in properties.PROPERTY_OF.items():
    _VERBS_OF.setdefault(canonical(_noun), set()).add(canonical(_phrase.split()[0]))
_VERBS_OF[canonical("city")] = _VERBS_OF[canonical("home")]


@dataclass(frozen=True)
class OldValue:
    words: Sequence[Word]
    new: Sequence[Word]
    """What took its place; nothing if it was only withdrawn."""
    owner: frozenset[str]
    """The stems that name whose value it was; none for the user."""
    attribute: frozenset[str]
    owner_words: frozenset[str]
    """As they are written, for the keyword index."""
    holder: frozenset[str]
    """The stems of the person or thing that had it, named or not; none if it was the user's own."""

    @property
    def probe(self) -> str:
        """Lower-case text that any mention must contain, to sift many notes quickly."""
        return max((part for word in self.words for part in searchable(word.text).split()), key=len)

    @property
    def is_common(self) -> bool:
        """A number, a date or an everyday word, which many things may share."""
        content = [word for word in self.words if word.is_content]
        if len(content) == 1 and content[0].kind is Kind.NAME:
            return content[0].stem in _COMMON or len(content[0].text) < 2
        return not any(word.kind is Kind.NAME or (word.kind is Kind.CODE and len(word.text) > 2) for word in content)

    def written_in(self, text: str) -> str:
        """The value as `text` spells it."""
        value = " ".join(word.text for word in self.words)
        start = text.lower().find(value.lower())
        return text[start : start + len(value)] if start >= 0 else value


def searchable(text: str) -> str:
    """As a `probe` has to be looked for: "$1,200" is "$1200"."""
    return text.lower().replace(",", "")


def of_attribute(old: str, new: str, owner: Collection[str], attribute: str) -> list[OldValue]:
    words = [word for name in owner for word in split(name) if word.is_content and word is not USER]
    names, written = frozenset(word.stem for word in words), frozenset(word.text for word in words)
    nouns = {word.stem for word in split(attribute.replace("_", " ")) if word.is_content}
    verbs = {verb for noun in nouns for verb in _VERBS_OF.get(noun, ())}
    return _kept(
        [OldValue(_trimmed(split(old)), _trimmed(split(new)), names, frozenset(nouns | verbs), written, names)]
    )


def of_texts(old: str, new: str) -> list[OldValue]:
    """The words of a superseded note that its successor has replaced."""
    before, after = Reading(old), Reading(new)
    gone, come = _changed(before, after), _changed(after, before)
    shared = [word for word in before.content if word.stem in after.stems and word.stem not in _VAGUE]
    values = [_whole_name(run, before.words) for run in gone if _names(run)]
    if not values and len(gone) == len(come) == 1 and len(gone[0]) <= 2:
        values = [before.words[gone[0][0][0] : gone[0][-1][0] + 1]]
    inside = {word.stem for value in values for word in value}
    owner = frozenset(word.stem for word in shared if word.kind in (Kind.NAME, Kind.CODE)) - inside
    attribute = frozenset(word.stem for word in shared) - owner - inside
    successor = [
        word for run in [run for run in come if _names(run)][-1:] or come[-1:] for _, word in _names(run) or run
    ]
    written = frozenset(word.text for word in shared if word.stem in owner)
    found = _kept([OldValue(value, successor, owner, attribute, written, _holder(before) - inside) for value in values])
    return [value for value in found if not _extended(value, after)]


def mentions(text: str, value: OldValue, *, widespread: bool = False) -> bool:
    """Whether the text still relies on the value. A `widespread` one is in so many notes that its owner must be too."""
    for sentence in sentence_texts(text):
        if value.probe not in searchable(sentence):
            continue
        reading = Reading(sentence)
        for start in _places(reading, value.words):
            if _is_whole(reading, start, value) and _concerns(reading, start, value, text, widespread):
                return not _speaks_of_the_past(reading) and not _has_moved_on(text, value)
    return False


Run = list[tuple[int, Word]]


def _changed(reading: Reading, other: Reading) -> list[Run]:
    def is_own(entry: tuple[int, Word]) -> bool:
        word = entry[1]
        return word.is_content and word.stem not in other.stems and word.stem not in _VAGUE

    return [list(run) for own, run in groupby(enumerate(reading.words), is_own) if own]


def _names(run: Run) -> Run:
    return [(i, word) for i, word in run if word.kind is not Kind.WORD]


def _whole_name(run: Run, words: Sequence[Word]) -> Sequence[Word]:
    """ "12 Elm Street", although the new address is a street too."""
    start, end = _names(run)[0][0], _names(run)[-1][0] + 1
    while end < len(words) and words[end].kind is Kind.NAME and words[end - 1].kind in (Kind.NAME, Kind.NUMBER):
        end += 1
    while start > 1 and words[start - 1].kind is Kind.NAME and words[start].kind in (Kind.NAME, Kind.NUMBER):
        start -= 1
    return words[start:end]


def _trimmed(words: list[Word]) -> list[Word]:
    content = [i for i, word in enumerate(words) if word.is_content]
    return words[content[0] : content[-1] + 1] if content else []


def _kept(values: list[OldValue]) -> list[OldValue]:
    """ "Acme" that became "Acme Robotics" was only extended."""
    return [v for v in values if 0 < len(v.words) <= _MAX_WORDS and next(_starts(v.new, v.words), None) is None]


def _extended(value: OldValue, successor: Reading) -> bool:
    return next(_starts(successor.words, value.words), None) is not None


def _starts(words: Sequence[Word], phrase: Sequence[Word]) -> Iterator[int]:
    for start in range(len(words) - len(phrase) + 1):
        if all(_same(word, wanted) for word, wanted in zip(words[start:], phrase, strict=False)):
            yield start


def _same(word: Word, wanted: Word) -> bool:
    if wanted.kind is Kind.NAME:  # a stemmer would make one name of Julie and Juli
        return word.text == wanted.text
    return word.stem.lower() == wanted.stem.lower() and (word.unit == wanted.unit or not (word.unit and wanted.unit))


def _places(reading: Reading, phrase: Sequence[Word]) -> Iterator[int]:
    """ "Apple" the employer is not the fruit, unless the writer uses no capitals at all."""
    for start in _starts(reading.words, phrase):
        lowered = phrase[0].kind is Kind.NAME and reading.words[start].kind is Kind.WORD and start > 0
        if not lowered or reading.text.islower():
            yield start


def _is_whole(reading: Reading, start: int, value: OldValue) -> bool:
    """It is no part of a longer name, as York is of New York."""
    words, end = reading.words, start + len(value.words)
    beside = [*words[start - 1 : start] * (start > 1 or words[0].text == "new"), *words[end : end + 1]]
    longer = (w for w in beside if w.kind is Kind.NAME and w.text not in reading.acronyms and w.stem not in value.owner)
    return value.words[0].kind is not Kind.NAME or next(longer, None) is None


def _concerns(reading: Reading, start: int, value: OldValue, text: str, widespread: bool) -> bool:
    present = Reading(text).stems or reading.stems
    if value.owner & present:
        return not _names_a_namesake(reading, value)
    if _is_about_another(reading, start) or (widespread and (value.owner or USER.stem not in present)):
        return False
    if value.holder and not value.holder & present and _is_about_the_user(reading):
        shared = any(word.kind is Kind.NAME for word in value.words)  # a town is, and a host's address is not
        if shared or value.attribute & present:
            return False  # the user's own home, where Ben's has changed
    return not (value.is_common or widespread) or bool(value.attribute & present)


def _is_about_the_user(reading: Reading) -> bool:
    """A note with no subject is if it gives a person's property: "Lives in Lisbon", not "Ships from Lisbon"."""
    words = [word for word in reading.words if word.text not in grammar.ARTICLES]
    if len(words) < 2 or words[0] is not USER:
        return False
    return USER in split(reading.text)[:2] or any(words[1].stem in verbs for verbs in _VERBS_OF.values())


def _holder(reading: Reading) -> frozenset[str]:
    subject = frozenset(word.stem for word in takewhile(lambda w: not _is_verb(w), reading.words) if word.is_content)
    if _is_about_the_user(reading):
        return subject & stems(grammar.PEOPLE) - {USER.stem}
    return subject - {USER.stem} or frozenset(word.stem for word in reading.content[:1])


def _names_a_namesake(reading: Reading, value: OldValue) -> bool:
    """Where the owner is Ana Silva, it speaks of Ana Costa or of Ben Silva, and not of her."""
    own = {word.stem for word in value.words}

    def in_a_name(word: Word) -> bool:
        apart = word is reading.opening or word.text in reading.acronyms or word.stem in own | _TITLES
        return word.kind is Kind.NAME and (word.stem in value.owner or not apart)

    names = [{word.stem for word in run} for is_name, run in groupby(reading.words, in_a_name) if is_name]
    alike = [name for name in names if name & value.owner]
    return bool(alike) and all(name - value.owner and value.owner - name for name in alike)


def _is_about_another(reading: Reading, start: int) -> bool:
    """Its subject is a named thing or a relative, who may well have the same value: "Ben lives in Lisbon"."""
    words = reading.words[:start]
    verb = next((i for i, word in enumerate(words) if i and _is_verb(word)), 0)
    if verb == 1 and words[0].text.endswith("s") and not words[1].text.endswith("s"):
        return False  # "Couriers go to": a plural, and no name
    people = stems(grammar.PEOPLE)
    return any((word.kind is Kind.NAME and word is not reading.opening) or word.stem in people for word in words[:verb])


def _is_verb(word: Word) -> bool:
    return word.text in grammar.AUXILIARIES or (word.kind is Kind.WORD and word.stem in stems(VERBS))


def _speaks_of_the_past(reading: Reading) -> bool:
    words = reading.words
    for i, word in enumerate(words):
        before = [earlier.text for earlier in words[max(0, i - 2) : i]]
        adjective = not (_BEFORE_ADJECTIVE.isdisjoint(before[-1:]) and grammar.BE.isdisjoint(before))
        tells = word.kind is Kind.WORD and is_past(word) and not adjective
        if tells or word.text in _PAST_VERBS or word.stem in _PAST or word.text in ("longer", "used"):
            return not (word.text == "used" and adjective)
    return False


def _has_moved_on(text: str, value: OldValue) -> bool:
    """A text with both values tells of the change."""
    return bool(value.new) and next(_starts(split(text), value.new), None) is not None
