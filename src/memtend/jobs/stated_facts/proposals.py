"""What the background model is asked for, and the checks that each of its facts has to pass."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from memtend.language import secrets
from memtend.language.lexicon import grammar, personal
from memtend.language.reading import VERB_STEMS, Reading
from memtend.language.speech.extract import holds_secret
from memtend.language.speech.spans import spans
from memtend.language.words import USER, Kind, Word, split, stems
from memtend.models.tasks import Task

_LONGEST_FACT = 300
_UNSURE = stems(grammar.HEDGES | grammar.INTENTIONS - {"like"}) | stems("former once")
_OTHERS = stems(personal.KIN | personal.PETS) | {"he", "she", "they", "his", "her", "their", "you", "your"}
_NEGATIONS = grammar.NEGATIONS | {"cannot"}
_AGAINST = stems("dislike stop quit avoid")


class Proposal(BaseModel):
    text: str = Field(description="One fact, as a short sentence about the speaker.")
    quote: str = Field("", description="The speaker's exact words that state it.")
    message: int | None = Field(None, description="The number of the message that holds the quote.")
    kind: Literal["semantic", "episodic"] = Field("semantic", description="episodic for something that happened once.")


class Proposals(BaseModel):
    items: list[Proposal]


TASK = Task(
    "stated_facts",
    "List the lasting facts that the writers of these messages state about themselves and their own affairs. "
    'Word each as a short sentence that starts with "User", or with the name before the message if there is one, '
    "in the language of the message. Copy the words that state it exactly, as the quote. Questions, requests, "
    "hypotheticals, jokes, small talk, pasted text and other people's words state no fact. Often there is none.",
    Proposals,
)


@dataclass(frozen=True)
class Grounded:
    """A proposal whose quote was found, and whose words do not go against it."""

    text: str
    quote: str
    """The whole clauses, so that no "not" is cut off."""
    for_judge: tuple[str, str] | None
    """None if it says the same in the same words."""


def ground(proposal: Proposal, message: str, speaker: str | None) -> Grounded | None:
    text, quote = " ".join(proposal.text.split()), _whole_clauses(proposal.quote.strip(), message)
    if not quote or not text or len(text) > _LONGEST_FACT or holds_secret(f"{quote} {text}"):
        return None
    if secrets.touches(quote, message):
        return None
    name = speaker or "User"
    text = re.sub(r"^(?:the )?user\b", lambda _: name, text, flags=re.I)
    if not Reading(quote).readable:  # no check can read it, so only the speaker's own words are kept
        return Grounded(f"{speaker} said: {quote}" if speaker else quote, quote, None)
    if not text.startswith(name) and _is_predicate(text):
        text = f"{name} {text[0].lower()}{text[1:]}"
    about_speaker = text.startswith(name)
    hypothesis = "The user" + text.removeprefix(name) if about_speaker else text
    said, claimed = split(quote), split(hypothesis)
    if (speaker and not about_speaker) or _goes_beyond(said, claimed, about_speaker=about_speaker):
        return None
    same_words = _content(said) == _content(claimed)
    premise = f'The user said: "{quote}"'
    return Grounded(text.rstrip(".") + ".", quote, None if same_words else (premise, hypothesis))


def _is_predicate(text: str) -> bool:
    """ "Owns a canoe" has no subject, so it is about the speaker."""
    first = split(text)[0]
    return (first.stem in VERB_STEMS and first.text.endswith(("s", "ed"))) or first.text in grammar.AUXILIARIES


def _whole_clauses(quote: str, message: str) -> str | None:
    start = message.find(quote) if quote else -1
    if start < 0:
        return None
    touched = [span for span in spans(message) if span.start < start + len(quote) and span.end > start]
    if not touched or any(span.mood != "asserted" for span in touched):
        return None
    return message[touched[0].start : touched[-1].end]


def _goes_beyond(said: list[Word], claimed: list[Word], *, about_speaker: bool) -> bool:
    theirs, mine = ({word.stem for word in words} for words in (said, claimed))
    anchors = {word.stem for word in claimed if word.kind not in (Kind.WORD, Kind.GLUE, Kind.MARK)}
    speaks_of_self = USER in said or not {"we", "our", "us"}.isdisjoint(theirs)
    opening = {word.stem for word in said[:5]} if said[:1] != [USER] or said[1:2] == split("'s") else set()
    return bool(
        anchors - theirs
        or not _content(claimed)
        or _denies(said) != _denies(claimed)
        or (theirs & _UNSURE and not mine & _UNSURE)
        or (about_speaker and (not speaks_of_self or (opening & _OTHERS) - mine))
    )


def _denies(words: list[Word]) -> bool:
    text = " ".join(word.text for word in words)
    return " used to " in text or any(word.text in _NEGATIONS or word.stem in _AGAINST for word in words)


def _content(words: list[Word]) -> str:
    return " ".join(word.stem for word in words if word.is_content and word is not USER)
