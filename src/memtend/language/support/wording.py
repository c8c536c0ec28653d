"""The words of a claim or a message, loosely enough that a retelling still matches what was said."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from memtend.language.lexicon import grammar
from memtend.language.lexicon.verbs import VERBS
from memtend.language.terms import terms
from memtend.language.words import USER, Kind, Word, canonical, split, stems

_PREFIX = 5  # "counsellor" meets "counseling", and "Portuguese" "Portugal"
_SPOKEN = """picture pic photo|business biz|family fam|thank grateful gratitude thankful appreciate|friend buddy pal
congratulate congrats|important essential vital crucial|excited stoked pumped thrilled psyched|dog pup puppy|happy glad
difficult tough hard|like prefer preference favourite fave fan fond keen|have own|work job employ employer"""
_SAME = {canonical(word): canonical(g.split()[0]) for g in re.split(r"[|\n]", _SPOKEN) for word in g.split()}
_INTENTIONS = stems(grammar.INTENTIONS) - stems("like decide need ask going")
_QUOTES = str.maketrans("‘’“”", "''\"\"")
_DROPPED_G = re.compile(r"(?<=\w\w)in['’](?!\w)")

# A note adds these when it reports speech.
REPORTING = stems("mention express share say tell note state reveal indicate report currently recently now also")
# These say little about what a note is about, or name an act that the speaker performs without naming it.
LIGHT = REPORTING | stems(
    """believe feel think find recent current acknowledge emphasize consider view see describe show include involve
    various conversation plan want get make go take very really just use way thing time such both other new well more
    someone person own highlight value encourage support suggest offer agree ask advise compliment admire praise
    recognize interest important experience provide receive attend participate engage activity specifically especially
    despite due regarding past previous day last great good lot much one all sense bring give keep come look try start
    continue help able hope intend aim inquire comment discuss talk name request need seek assure willing
    willingness empathize complain remark observe explain confirm realize reflect source"""
)
_ACTS = [
    (re.compile(rf"\b(?:{cue})\b".replace("'", "['’]"), re.I), names)
    for names, cue in {
        "support encourage assure believe": "you(?:'ve)? got this|you can do|keep (?:it |on )?(?:up|\\w+ing)|good luck"
        "|don't (?:give up|quit)|(?:here|rooting) for you|got your back|believe in you|proud of you|hang in there",
        "empathize sympathy": "sorry (?:to hear|about|for)|must (?:be|have been) (?:hard|tough)",
        "offer willing help": "(?:can i|i can|i could|happy to|love to) (?:\\w+ ){0,2}?(?:help|assist)|if you need",
        "admire praise compliment": "you(?:'re| are) (?:so|such|really|an?)|well done|great job|impressive",
        "complain": "too (?:\\w+)|annoying|frustrating",
        "like": "(?:'m|am|been|'re) (?:\\w+ )?into",
    }.items()
]
PEOPLE = stems(grammar.PEOPLE | grammar.words("child baby family boss doctor teacher dog cat pet"))
_DENIALS = grammar.NEGATIONS - {"without"}
_NOT_DENIED = ("only", "wait", "just", ",")  # "not only", "can't wait", and the "no" that opens an answer
_AGAINST = stems("dislike avoid refuse stop quit former formerly ex cancel")
_OPINIONS = stems("think believe suggest propose")
_SCOPE_ENDS = grammar.words("but that what which who because since so , ; . ( - —")
_REACH = 4
_PLANS = frozenset({"will", "gonna", "wanna", "someday"})


class Stance(NamedTuple):
    """The keys that a text denies, and those that it only plans, hopes or supposes."""

    denied: frozenset[str]
    unreal: frozenset[str]


def read(text: str) -> list[Word]:
    return split(_DROPPED_G.sub("ing", text))


def plain(text: str) -> str:
    """The text without what copying it may change: case, spacing, the style of quotation marks, the full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTES).casefold().split()).strip(" .!。")


def acts(text: str) -> list[str]:
    """The keys by which a note would name what a clause does: "you got this" encourages."""
    return [key for cue, names in _ACTS if cue.search(text) for key in keys(read(names))]


def key(word: Word) -> str:
    return _SAME.get(word.stem, word.stem)[:_PREFIX] if word.kind in (Kind.WORD, Kind.NAME) else word.stem.lower()


def keys(words: Sequence[Word]) -> list[str]:
    found: list[str] = []
    for word in words:
        if word.kind is Kind.DATE:
            found += word.stem.split()
        elif word.kind is Kind.CODE and not word.text.isascii():
            found += terms(word.text)
        elif word.is_content and word is not USER:
            found.append(key(word))
    return found


@lru_cache(maxsize=1024)
def name_keys(name: str) -> frozenset[str]:
    return frozenset(word.text for word in read(name.replace("_", " ").title()) if word.is_content and word is not USER)


def neighbours(found: Sequence[str], reach: int) -> set[frozenset[str]]:
    """The pairs of keys that stand within `reach` of each other."""
    return {frozenset(pair) for gap in range(1, reach + 1) for pair in zip(found, found[gap:], strict=False)}


def stance(words: Sequence[Word]) -> Stance:
    denied: set[str] = set()
    unreal: set[str] = set()
    for i, word in enumerate(words):
        if _denies(words, i):
            denied.update(
                _governed(words, i)[:_REACH] or keys(words[:i]), keys([word]) if word.stem in _AGAINST else ()
            )
        elif _supposes(words, i):
            unreal.update(_governed(words, i))
    return Stance(frozenset(denied), frozenset(unreal))


def up_to_aside(words: Sequence[Word], wanted: Collection[str]) -> Sequence[Word]:
    """The words as far as they bear on these keys: "I am vegan so no cheese" up to its "so"."""
    last = max((i for i, word in enumerate(words) if any(key in wanted for key in keys([word]))), default=0)
    return words[: next((i for i in range(last + 1, len(words)) if words[i].text in ("so", "because")), len(words))]


def _governed(words: Sequence[Word], i: int) -> list[str]:
    return keys(list(takewhile(lambda word: word.text not in _SCOPE_ENDS, words[i + 1 :])))


def _denies(words: Sequence[Word], i: int) -> bool:
    word, following = words[i], words[i + 1].text if i + 1 < len(words) else ""
    if word.text == "used":
        return following == "to" and (i == 0 or words[i - 1].text not in grammar.BE | {"get", "got", "getting"})
    return (word.text in _DENIALS and following not in _NOT_DENIED) or word.stem in _AGAINST or word.text == "sold"


def _supposes(words: Sequence[Word], i: int) -> bool:
    word, following = words[i], words[i + 1 : i + 3]
    if word.stem in _OPINIONS:
        return any(later.text in ("about", "of") for later in following[:1])
    if word.text == "going":  # "going to meetings" is no plan
        return len(following) == 2 and following[0].text == "to" and following[1].text in VERBS | {"be", "move"}
    return word.text in _PLANS or hedges(list(words), i)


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
