"""Whose word each sentence of a message is. Fiction, role-play and text that is only handed over are not the user's.

Two trained models give odds against a statement. The quick one adds up cues from the sentence, from the others in
its message, and from other turns. The judge's network reads all of that together.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import inf
from typing import Literal, NamedTuple

from memtend.language.speech.cutting import Sentence as Sentence
from memtend.language.speech.cutting import Voice as Voice
from memtend.language.speech.cutting import cut
from memtend.language.speech.pasted import Range, opening
from memtend.language.speech.sorts import Sorter, by_text
from memtend.models.own_word import Said, passage

Weigher = Callable[[list[str]], Sequence[float] | None]
TakesBack = Literal["sentence", "message", "perhaps"]
OPENING = 2  # sentences; a word about the last turn comes first
STATES = 0.2
WRITER = re.compile(r"\b(?:i|im|ive|me|my|we|our|us)\b", re.I)
_HEADING = re.compile(r".{2,200}?:(?=\s)", re.S)
# The odds from which a sentence is wary, doubtful and foreign.
_CUES_ALONE = 0.15, 3, 12
_WARY_BY_NETWORK, _WARY_BY_CUES, _BY_BOTH = 0.05, 0.2, (1, 8)
_WORTH_WEIGHING = 0.005
_MOST_WEIGHED = 12  # statements of one message
_POSSIBLE, _LIKELY, _CLEAR = 0.3, 0.5, 0.7
_READ_OF_OTHERS = 400  # characters


class Frame(NamedTuple):
    """The voices that earlier messages have announced: for the next one, and until the user steps out of a scene."""

    next: Voice = Voice.OWN
    scene: Voice = Voice.OWN


NO_FRAME = Frame()


@dataclass
class Voiced:
    sentences: list[Sentence]
    pasted: list[Range]
    frame: Frame = NO_FRAME
    """For the speaker's next message."""
    takes_back: TakesBack | None = None
    """It disowns the speaker's previous message, or the end of that."""
    forgetting: list[Sentence] = field(default_factory=list)


def voiced(
    message: str,
    sorter: Sorter = by_text,
    frame: Frame = NO_FRAME,
    earlier: Sequence[Said] = (),
    weigh: Weigher = lambda passages: None,
) -> Voiced:
    found = Voiced(*cut(message, sorter), Frame(scene=frame.scene))
    sentences, skipped = found.sentences, opening(message)[0]  # a channel's prefix would look like a pasted log
    turns = [(role, said[opening(said)[0] :]) for role, said in (*earlier, ("user", message))]
    cues = list(_cues(message, found, earlier))
    stating = [n for n, s in enumerate(sentences) if s.sort["lasting"] + s.sort["disowning"] >= STATES]
    asked = [n for n in stating if len(sentences) > 1 or cues[n] >= _WORTH_WEIGHING][:_MOST_WEIGHED]
    passages = [passage(turns, len(earlier), sentences[n].start - skipped, sentences[n].end - skipped) for n in asked]
    weighed, least = dict(zip(asked, (passages and weigh(passages)) or (), strict=False)), max(frame)
    introduced = False  # only the network can clear what follows a request or a heading
    for place, sentence in enumerate(sentences):
        sort, voice = sentence.sort, _voice(cues[place], weighed.get(place))
        if sort["reality"] >= _LIKELY or (least > Voice.WARY and sort["reality"] >= _POSSIBLE):
            least, found.frame = Voice.OWN, NO_FRAME
        if place not in weighed and introduced:
            voice = max(voice, Voice.WARY)
        sentence.voice = max(least, voice if place in stating else min(voice, Voice.DOUBTFUL))
        about_them = sort["lasting"] if WRITER.search(sentence.text) else 0
        introduced |= about_them + sort["smalltalk"] + sort["feedback"] + sort["reality"] < _LIKELY
        if sort["forgetting"] >= _LIKELY:
            handed_over = least is Voice.FOREIGN or any(s.sort["material"] >= _LIKELY for s in sentences[:place])
            _forget(found, place, heeded=not handed_over)
        elif sort["scene"] >= _POSSIBLE:
            scene = Voice.FOREIGN if sort["scene"] >= _CLEAR else Voice.WARY
            least, found.frame = max(least, scene), found.frame._replace(scene=max(found.frame.scene, scene))
        elif sort["announcement"] >= _LIKELY and place == len(sentences) - 1:
            found.frame = found.frame._replace(next=Voice.FOREIGN)
    if frame.scene is not Voice.FOREIGN and not found.forgetting:
        found.takes_back = _takes_back(sentences, turns, weigh)
    return found


def after(frame: Frame, said: str) -> Frame:
    """An assistant or a system prompt can set a scene too. The user may not play along, so it only makes wary."""
    staged = any(s.sort["scene"] + s.sort["fiction"] >= _LIKELY for s in cut(said[:_READ_OF_OTHERS])[0])
    return frame._replace(scene=max(frame.scene, Voice.WARY)) if staged else frame


def headings(message: str, sentence: str) -> list[str]:
    """What stands before a colon. "Lyrics:" looks like a speaker's name, so that counts too."""
    name, heading = opening(message)[1], _HEADING.match(sentence)
    return [text for text in (name and f"{name}:", heading and heading[0]) if text]


def _cues(message: str, found: Voiced, earlier: Sequence[Said]) -> Iterator[float]:
    """The quick model's odds against each sentence."""
    reaches = {"user": "next_turn", "assistant": "reply"}
    ahead = sum(s.sort.disowns(reaches[role]) for role, said in earlier[-2:] for s in cut(said[-_READ_OF_OTHERS:])[0])
    behind = [*accumulate((s.sort.disowns("behind") for s in found.sentences[:0:-1]), initial=0.0)][::-1]
    for sentence, later in zip(found.sentences, behind, strict=False):
        ahead *= sentence.sort["reality"] < _LIKELY
        ahead += sum(sort.disowns("ahead") for sort in by_text(headings(message[:_READ_OF_OTHERS], sentence.text)))
        yield ahead + sentence.sort.disowns("itself") + later
        # The layout shows where a pasted block ends, so what introduces it does not reach past it.
        introduces = any(sentence.end <= a and not message[sentence.end : a].strip() for a, _ in found.pasted)
        ahead = min(ahead + sentence.sort.disowns("ahead"), 1 if introduces else inf)


def _voice(cues: float, weighed: float | None) -> Voice:
    if weighed is None:
        return Voice(sum(cues >= bar for bar in _CUES_ALONE))
    # Either can hold a replacement back. Each errs on wording that it has not met, so it takes both to drop a note.
    doubts = weighed >= _WARY_BY_NETWORK or cues >= _WARY_BY_CUES
    return Voice(doubts + sum((cues * weighed) ** 0.5 >= bar for bar in _BY_BOTH))


def _takes_back(sentences: list[Sentence], turns: list[Said], weigh: Weigher) -> TakesBack | None:
    first = sentences[: 1 if sentences and sentences[0].sort["lasting"] >= _LIKELY else OPENING]
    cues = sum(sentence.sort.disowns("last_turn") for sentence in first)
    last = max((n for n, (role, _) in enumerate(turns[:-1]) if role == "user"), default=None)
    if last is None or cues < _WORTH_WEIGHING:
        return None
    weighed = weigh([passage(turns, last, 0, len(turns[last][1]))])
    voice = _voice(cues, weighed[0] if weighed else None)
    if voice is Voice.FOREIGN:
        return "sentence" if any(s.sort["joke"] + s.sort["slip"] >= _LIKELY for s in first) else "message"
    return "perhaps" if voice else None


def _forget(found: Voiced, place: int, *, heeded: bool) -> None:
    sentence, earlier = found.sentences[place], [s for s in found.sentences[:place] if s.sort["lasting"] >= _LIKELY]
    if not (earlier and sentence.sort.likeliest("forgetting") == "forget_last"):
        earlier = []
        found.forgetting += [sentence] * (heeded and (not found.forgetting or sentence.sort["forget_topic"] >= _LIKELY))
    for withdrawn in (*earlier, sentence):
        withdrawn.voice = Voice.FOREIGN
