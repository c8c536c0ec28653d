"""Hears a conversation's user messages in order, each in the light of what came before it."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import partial

from memtend.errors import ModelError
from memtend.jobs.job import View
from memtend.language.sentences import sentence_texts
from memtend.language.speech.extract import Heard, Turn, hear
from memtend.language.speech.sorts import SENTENCES, Sort
from memtend.language.speech.voice import NO_FRAME, Frame, Voice, Voiced, after
from memtend.models.own_word import OwnWordJudge, Said
from memtend.records.conversation import Message
from memtend.records.index import Vectors

LOOK_BACK = 4  # messages
_FRAME_LASTS = timedelta(hours=12)  # of silence; people leave a role-play without saying so
_LONGEST_QUESTION = 160
_log = logging.getLogger(__name__)


def listen(view: View, messages: Sequence[Message], start: int, frame: Frame) -> Iterator[tuple[Message, Heard]]:
    """The messages before `start` are only there for what they ask. `frame` is the one that they left."""
    last_heard = max((m.index for m in messages if m.role == "user" and m.index < start), default=-1)
    earlier: deque[Message] = deque(maxlen=LOOK_BACK)
    for before, message in zip([None, *messages], messages, strict=False):
        earlier.extend([before] if before else [])
        if before and before.at and message.at and message.at - before.at > _FRAME_LASTS:
            frame = NO_FRAME if message.index >= start else frame
        if message.role in ("assistant", "system") and message.index > last_heard:
            frame = after(frame, message.text)
        if message.role == "user" and message.index >= start:
            turn = Turn(message.text, message.at, message.name, _question(before), frame, _talk(earlier, message))
            heard = hear(turn, partial(sorts, view), partial(_weigh, view))
            if before and before.role == "user" and before.name != message.name:
                _among_people(heard.voiced)
            yield message, heard
            frame = heard.voiced.frame


def _among_people(voiced: Voiced) -> None:
    """Their "let's" and "that was" are meant for each other, so on other turns they only cast doubt."""
    voiced.frame = Frame(*(min(voice, Voice.WARY) for voice in voiced.frame))
    voiced.takes_back = voiced.takes_back and "perhaps"


def _talk(earlier: Iterable[Message], message: Message) -> list[Said]:
    """What other people have said is read as the assistant's words are: it is not the speaker's to take back."""
    said = (m for m in earlier if m.role in ("user", "assistant") and m.text)
    return [("user" if (m.role, m.name) == ("user", message.name) else "assistant", m.text) for m in said]


def _weigh(view: View, passages: list[str]) -> Sequence[float] | None:
    """After a turn, a failing judge must not lose a correction either."""
    try:
        return judge.doubt(passages) if isinstance(judge := view.models.judge, OwnWordJudge) else None
    except ModelError as error:
        if not view.urgent:
            raise
        _log.warning("a message is read without the judge: %s", type(error.__cause__ or error).__name__)
        return None


def sorts(view: View, sentences: Sequence[str]) -> list[Sort]:
    embedder = view.models.embedder
    known = vectors(view, sentences) if embedder and SENTENCES.reads(embedder.name) else {}
    return [Sort(sentence, known.get(sentence)) for sentence in sentences]


def vectors(view: View, texts: Sequence[str]) -> dict[str, Vectors]:
    """After a turn, a failing embedder must not lose a correction. The next cycle's `compact` reports it."""
    try:
        return view.embed_texts(texts)
    except ModelError as error:
        if not view.urgent:
            raise
        _log.warning("a message is read without vectors: %s", type(error.__cause__ or error).__name__)
        return {}


def _question(message: Message | None) -> str:
    if message is None or message.role != "assistant":
        return ""
    asked = [text.strip() for text in sentence_texts(message.text[-1_000:])[-2:] if text.rstrip().endswith("?")]
    return " ".join(asked[-1].split()) if asked and len(asked[-1]) <= _LONGEST_QUESTION else ""
