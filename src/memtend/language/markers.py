"""Takes out of a clause the words that say how it is meant: "not", "now", "also", "instead of X"."""

from dataclasses import dataclass, field

from memtend.language.lexicon import grammar
from memtend.language.words import USER, Kind, Word, stems

_BY_ROLE = {
    "now": "now|these days|nowadays|going forward|instead|actually|recently|just|finally|officially|yesterday"
    "|from now on|from here on|at present",
    "ended": "no longer|anymore|any more|any longer",
    "not": "not|never",
    "": "currently|still|always|exactly|only|directly|exclusively|usually|normally|typically|generally"
    "|really|at all|fully|completely|then|back|legally|roughly|approximately|entirely|after all",
    "open": "|".join((*grammar.PASSING, *grammar.ADDITIVE, "as well", "a second", "?", "sometimes")),
    "instead": "instead of|rather than|in place of|replacing|, not|previously|formerly|up from|down from|( was",
}
_ROLE_OF = {tuple(phrase.split()): role for role, phrases in _BY_ROLE.items() for phrase in phrases.split("|")}
_OPENERS = {phrase[0] for phrase in _ROLE_OF}
_INTENTIONS = stems(grammar.INTENTIONS) - stems("like decide need ask going")
_CORRECTIONS = grammar.words("correction update updated actually edit")
_REPORTING = stems("say mention state confirm note report clarify")


@dataclass
class Markers:
    negated: bool = False
    changed: bool = False
    """The clause says that things are different now."""
    open: bool = False
    """It is hedged, passing or "also" true, so it replaces nothing."""
    normative: bool = False
    """It says what should be, which replaces nothing that is."""
    former: list[Word] = field(default_factory=list)
    """The value that the clause says it replaces."""


def take(words: list[Word]) -> tuple[list[Word], Markers]:
    marks = Markers()
    words = _without_preamble(words, marks)
    marks.open = bool(words) and words[0].text in grammar.INDEFINITE
    marks.normative = any(word.text in ("should", "must", "ought") for word in words)
    kept: list[Word] = []
    i = 0
    while i < len(words):
        word = words[i]
        following = words[i + 1].text if i + 1 < len(words) else ""
        length, role = _phrase_at(words, i)
        if role == "instead" and _has_verb_before(kept):
            marks.former, marks.changed = words[i + length :], True
            break
        if word.text == "used" and following == "to" and kept and kept[-1].text not in grammar.BE:
            kept.append(Word("does", "does", Kind.GLUE))
            length, role = 2, "ended"
        elif word.text == "no" and not length and following and kept and kept[-1].text in grammar.AUXILIARIES:
            length, role = 1, "not"
        marks.open |= role == "open" or hedges(words, i)
        marks.changed |= role in ("now", "ended", "instead")
        marks.negated |= role in ("not", "ended")
        if not length or role == "open":
            kept.append(word)
        i += length if length and role != "open" else 1
    while kept and kept[-1].kind is Kind.MARK:
        kept.pop()
    return kept[bool(kept) and kept[0].text == "," :], marks


def hedges(words: list[Word], i: int) -> bool:
    """The word at `i` makes the clause a guess, a wish or a plan."""
    return (words[i].kind in (Kind.WORD, Kind.GLUE) and words[i].text in grammar.HEDGES) or _intends(words, i)


def _intends(words: list[Word], i: int) -> bool:
    """ "Plans to move" and "is going to move", but not "goes to yoga" or "wants to be called Sam"."""
    after = [word.text for word in words[i + 1 : i + 3]]
    if words[i].stem == "plan" and (
        (words[i].text == "planning" and i > 0 and words[i - 1].text in grammar.BE) or after[:1] == ["to"]
    ):
        return True
    return after[:1] == ["to"] and after[1:] != ["be"] and (words[i].stem in _INTENTIONS or words[i].text == "going")


def _has_verb_before(kept: list[Word]) -> bool:
    return sum(word.is_content for word in kept) >= 2 and kept[-1].text not in grammar.AUXILIARIES


def _phrase_at(words: list[Word], i: int) -> tuple[int, str]:
    if words[i].text in _OPENERS and (words[i].kind is not Kind.NAME or i == 0):
        texts = tuple(word.text for word in words[i : i + 3])
        for length in range(len(texts), 0, -1):
            if texts[:length] in _ROLE_OF:
                return length, _ROLE_OF[texts[:length]]
    return 0, ""


def _without_preamble(words: list[Word], marks: Markers) -> list[Word]:
    """Drop "Correction:", "Since the move," and "The user said that they"."""
    if len(words) > 2 and words[0].text in _CORRECTIONS and words[1].text in (":", ",", "-"):
        marks.changed = True
        return words[2:]
    if [word.text for word in words[:3]] == ["scratch", "that", ","]:
        marks.changed, words = True, words[3:]
    if not words:
        return words
    if words[0].text in ("since", "after") or [word.text for word in words[:2]] == ["as", "of"]:
        for i in range(2, min(len(words) - 1, 10)):
            if words[i].text == "," or (words[i] is USER and words[i + 1].text != "'s" and words[i - 1].is_content):
                marks.changed |= words[0].text != "after"
                return words[i + (words[i] is not USER) :] if marks.changed else words
    start = int(words[0].text == "the")
    if len(words) > start + 3 and words[start] is USER and words[start + 1].stem in _REPORTING:
        said = words[start + 2 + (words[start + 2].text == "that") :]
        if said[0].text in ("they", "he", "she"):
            return [USER, *said[1:]]
    return words
