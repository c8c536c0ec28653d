"""Small readings of a run of words: its main noun, where its value ends, when it happened."""

from collections.abc import Sequence

from memtend.language.lexicon import grammar
from memtend.language.words import USER, Kind, Word, stems

BOUNDARIES = (grammar.PREPOSITIONS - {"of"}) | grammar.SUBORDINATORS | {",", "(", "but"}
_FREQUENCIES = grammar.FREQUENCIES | {"overnight", "every", "each"}
_REASONS = grammar.words("because due since following starting effective")
_WHEN = (Kind.DATE, Kind.TIME)


def main_noun(words: Sequence[Word]) -> str:
    """The stem of "deadline" in "the deadline for the report"."""
    noun = ""
    for word in words:
        if noun and (word.text in grammar.PREPOSITIONS or word.text in grammar.SUBORDINATORS or word.text == ","):
            break
        noun = word.stem if word.is_content else noun
    return noun


def may_be_a_person(words: Sequence[Word]) -> bool:
    """A bare name, the user, or a relative or colleague."""
    content = [word for word in words if word.is_content]
    if not content:
        return False
    named = all(word.kind is Kind.NAME for word in content) and words[0].text != "the"
    return named or content[-1] is USER or not stems(grammar.PEOPLE).isdisjoint(word.stem for word in content)


def is_year(word: Word) -> bool:
    year = word.kind is Kind.NUMBER and not word.unit and len(word.text) == 4 and word.text[:2] in ("19", "20")
    return year or (word.kind is Kind.DATE and "y" in word.stem and not is_weekday(word))


def is_weekday(word: Word) -> bool:
    return word.kind is Kind.DATE and word.stem.endswith("day")


def value_end(words: Sequence[Word]) -> int:
    """Where the value stops and its circumstances begin: after "$5" in "$5 on Sundays"."""
    for i in range(1, len(words)):
        word, before, after = words[i], words[i - 1].kind, words[i + 1].kind if i + 1 < len(words) else None
        joins_times = (before in _WHEN and after in _WHEN) or (before is Kind.NUMBER and after is Kind.TIME)
        joins_names = word.text == "," and after in (Kind.NAME, Kind.CODE)
        how_often = (word.text in _FREQUENCIES and word.kind is Kind.WORD) or word.unit == "time"
        if how_often or word.text in ("last", "this", "next"):
            return i
        if word.text in BOUNDARIES and not (joins_times or joins_names):
            return i
    return len(words)


def without_occasion(words: Sequence[Word]) -> Sequence[Word]:
    """Cut off when and why a change happened: "last week", "in January", "because of the audit"."""
    return words[: next((i for i in range(len(words)) if _opens_occasion(words[i], words[i + 1 : i + 3])), len(words))]


def _opens_occasion(word: Word, later: Sequence[Word]) -> bool:
    following = later[0] if later else word
    if word.text in ("in", "on"):
        return is_year(following) or (following.kind is Kind.DATE and not is_weekday(following))
    if word.text in ("last", "this"):
        return following.text in grammar.SPAN_WORDS or following.kind is Kind.DATE
    if word.text == "after":
        return following.text in grammar.ARTICLES | grammar.POSSESSIVES
    # "A month ago" has become "monthly ago" by now.
    counts = word.kind is Kind.NUMBER or word.text in ("a", "monthly", "yearly")
    return word.text in _REASONS or (counts and any(other.text == "ago" for other in later))
