"""Whose word each sentence of a message is. Fiction, role-play and text that is only handed over are not the user's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from memtend.language.speech.pasted import Range, not_their_own, titles
from memtend.language.speech.sorts import Sort, Sorter, by_text

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|St|Mt|Jr|Sr|vs|dr|mr))(?<!\bMrs)(?<!\bProf)(?<!\b[ei]\.[ge])"
    r"(?!(?<=\b[Nn]o)\. ?\d)"
    r"[.!?…]{1,9}[\"”’')]?(?=\s|\Z)|[。！？]|\n[ \t\r]*\n|\n(?![ \t]*[a-hj-z])|\n(?=my |we )"
)
_FIRST_PERSON = re.compile(r"\b(?:i|im|we)\b|: ?\S", re.I)
_SURELY_A_TASK = 0.85
_CLEAR = 0.7
_LIKELY = 0.5
_POSSIBLE = 0.3
_CONCEIVABLE = 0.07
_STATES = 0.2
_OPENING = 2  # sentences; a word about the last turn comes first
_READ_OF_OTHERS = 400  # characters
_ON_OTHER_TURNS = 0.75  # what a mistake costs there is more than one message


class Voice(IntEnum):
    OWN = 0
    WARY = 1
    """Most likely their own. It makes a note, which replaces another only if a person agrees."""
    DOUBTFUL = 2
    """It stays findable as a message, and makes no note."""
    FOREIGN = 3


class Frame(NamedTuple):
    """The voices that earlier messages have announced: for the next one, and until the user steps out of a scene."""

    next: Voice = Voice.OWN
    scene: Voice = Voice.OWN


NO_FRAME = Frame()


@dataclass(slots=True)
class Sentence:
    start: int
    end: int
    text: str
    masked: str
    """The same length, with no punctuation inside titles."""
    sort: Sort
    voice: Voice = Voice.OWN


@dataclass
class Voiced:
    sentences: list[Sentence]
    pasted: list[Range]
    frame: Frame = NO_FRAME
    """For the speaker's next message."""
    takes_back: Literal["sentence", "message", "perhaps"] | None = None
    """It disowns the speaker's previous message, or the end of that."""
    forgetting: list[Sentence] = field(default_factory=list)


def voiced(message: str, sorter: Sorter = by_text, frame: Frame = NO_FRAME) -> Voiced:
    pasted = not_their_own(message)
    masked = _masked(message, pasted)
    # The mask makes a word of any title, also of one that is only punctuation.
    places = [(a, b) for a, b in _sentences(masked) if any(map(str.isalnum, message[a:b]))]
    sorts = sorter([message[start:end] for start, end in places])
    sentences = [Sentence(a, b, message[a:b], masked[a:b], sort) for (a, b), sort in zip(places, sorts, strict=True)]
    found = Voiced(sentences, pasted, Frame(scene=frame.scene))
    voice = max(frame)
    for place, sentence in enumerate(sentences):
        sort = sentence.sort
        if sort["reality"] >= (_LIKELY if voice <= Voice.WARY else _POSSIBLE):
            voice, found.frame = Voice.OWN, NO_FRAME
        sentence.voice = voice
        if sort["forgetting"] >= _LIKELY:
            _forget(found, place)
        elif _may_disown(sort) and not _introduces_a_block(message, sentence, pasted):
            voice = max(voice, _disown(found, place))
    if frame.scene is Voice.FOREIGN:
        found.takes_back = None
    return found


def after(frame: Frame, said: str) -> Frame:
    """An assistant or a system prompt can set a scene too. The user may not play along, so it only makes wary."""
    sentences = [said[a:b] for a, b in _sentences(said[:_READ_OF_OTHERS])]
    staged = any(sort["scene"] + sort["fiction"] >= _LIKELY for sort in by_text(sentences))
    return frame._replace(scene=max(frame.scene, Voice.WARY)) if staged else frame


def _may_disown(sort: Sort) -> bool:
    """A plain statement leaves a little to each of the many ways of disowning, which adds up."""
    return sort["disowning"] >= (_STATES if sort["lasting"] >= _LIKELY else _CONCEIVABLE)


def _forget(found: Voiced, place: int) -> None:
    sentence, earlier = found.sentences[place], _stating(found.sentences[:place])
    if earlier and sentence.sort.likeliest("forgetting") == "forget_last":
        _lower(earlier, Voice.FOREIGN)
    elif sentence.voice is not Voice.FOREIGN:
        found.forgetting.append(sentence)
    sentence.voice = Voice.FOREIGN


def _disown(found: Voiced, place: int) -> Voice:
    """Lowers this sentence and those before it, as far as it reaches. Returns the voice of those after it."""
    sentence, before = found.sentences[place], found.sentences[:place]
    sort, earlier, later = sentence.sort, _stating(before), _stating(found.sentences[place + 1 :])
    label, voice = sort.likeliest("disowning"), _voice(sort["disowning"])
    only_asks = label in ("material", "announcement", "scene") and not _FIRST_PERSON.search(sentence.text)
    _lower([sentence], min(voice, Voice.DOUBTFUL) if only_asks else voice)
    # "Draft a note to them" may well follow a true fact, so a request has to be plainer to reach back.
    reaching = sort["disowning"] - sort["unreal"]
    _lower(before, min(_voice(reaching), Voice.DOUBTFUL if reaching - sort["material"] / 4 >= _CLEAR else Voice.WARY))
    _lower(earlier[-1:] if label in ("slip", "joke") else before if label in ("disclaimer", "fiction") else [], voice)
    back = 0 if earlier else sort["joke"] + sort["disclaimer"] + sort["fiction"] * (not later)
    if back >= _ON_OTHER_TURNS and place < _OPENING:
        found.takes_back = "sentence" if label == "joke" else "message"
    elif not earlier and sort["retracting"] >= _CONCEIVABLE:
        found.takes_back = found.takes_back or "perhaps"
    ahead = _voice(sort["fiction"] + sort["material"] + sort["announcement"] + sort["scene"])
    ahead = voice if label in ("fiction", "material", "announcement", "scene") else ahead
    if sort["material"] >= _LIKELY and sort["material"] + sort["request"] >= _SURELY_A_TASK:
        ahead = Voice.FOREIGN
    # With nothing in this message to work on, what it announces is still to come.
    coming = Voice.WARY if later or earlier or ":" in sentence.text[:-1] else Voice.DOUBTFUL
    coming = max(min(ahead, coming), Voice.FOREIGN if sort["announcement"] >= _LIKELY and not later else Voice.OWN)
    scene = Voice.FOREIGN if sort["scene"] >= _CLEAR else min(_voice(sort["scene"]), Voice.WARY)
    found.frame = Frame(max(found.frame.next, coming), max(found.frame.scene, scene))
    return max(ahead, Voice.WARY if label == "unreal" else Voice.OWN)


def _voice(disowning: float) -> Voice:
    return Voice(sum(disowning >= bar for bar in (_CONCEIVABLE, _LIKELY, _CLEAR)))


def _stating(sentences: list[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if sentence.sort["lasting"] >= _STATES]


def _lower(sentences: list[Sentence], voice: Voice) -> None:
    for sentence in sentences:
        sentence.voice = max(sentence.voice, voice)


def _introduces_a_block(message: str, sentence: Sentence, pasted: list[Range]) -> bool:
    """The layout shows where the other person's words end, so the sentences after them are the writer's again."""
    beside = any(sentence.end <= start and not message[sentence.end : start].strip() for start, _ in pasted)
    return beside and sentence.sort.likeliest("disowning") in ("material", "unreal", "announcement")


def _masked(message: str, pasted: list[Range]) -> str:
    """The same length, with line breaks for pasted text and no punctuation inside titles."""
    letters = list(message.replace("\u00a0", " "))
    for start, end in titles(message):
        last = end - 2 if message[end - 2] in ".!?" and not message[end + 1 : end + 2].islower() else end - 1
        letters[start + 1 : last] = "x" * (last - start - 1)
    for start, end in pasted:
        letters[start:end] = "\n" * (end - start)
    return "".join(letters)


def _sentences(masked: str) -> Iterator[Range]:
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(masked)), len(masked)]:
        yield from trimmed(masked, start, end)
        start = end


def trimmed(text: str, start: int, end: int) -> Iterator[Range]:
    """The range without its outer spaces, unless it holds no word."""
    part = text[start:end]
    if any(letter.isalnum() for letter in part):
        yield end - len(part.lstrip()), start + len(part.rstrip())
