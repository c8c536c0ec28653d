"""Reads from a Markdown note's surroundings when it was true, and which other notes it may be compared with."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from memtend.language.junk import fragment
from memtend.language.lexicon.grammar import AUXILIARIES, PRONOUNS, words
from memtend.language.lexicon.verbs import PAST_FORMS, VERBS
from memtend.language.marks import marks
from memtend.records.index import digest
from memtend.tending.stores.markdown_blocks import Block
from memtend.tending.stores.markdown_index import link_target
from memtend.tending.stores.markdown_stamps import DATE, dates_in, unstamped

_TASK = re.compile(r"\[[ xX]\] ")
# Titles that file a note without saying what it is about.
_GENERAL = words(
    """memory memories note notes fact facts preference preferences prefs user profile about me general misc
    miscellaneous other more index project feedback reference references context info information important
    personal long term log logs daily journal session sessions learned learnings things to remember key my the and
    of claude agents md later new recent update updates"""
)
# Under one of these a sentence is not simply asserted.
TURNS_AROUND = re.compile(
    r"\b(?:old|former|previous|past|deprecated|obsolete|outdated|archived?|history|rejected|wrong|myths?|don'?t|"
    r"not|never|avoid|examples?|if|when|ideas?|maybe|questions?|todos?|before)\b",
    re.I,
)
_ORDERS = words("always never do don't please use prefer avoid keep")
_ABOUT_THE_USER = re.compile(r"(?:the )?user\b|(?:i|my)\b", re.I)
_WITH_A_NAME = re.compile(r"(?:[^\W\d_a-z][\w'’.-]* ){1,3}(?P<next>[a-z]\w+)")


def meaning(block: Block, id: str, file: str, front: Mapping[str, str]) -> dict[str, Any]:
    """The fields of its record that follow from where it stands."""
    text, own = unstamped(block.text)
    at = own or _date([*reversed(block.headings), PurePosixPath(file).name, front.get("date", "")])
    fields: dict[str, Any] = {"text": text, "at": at}
    if not at and (modified := _date([front.get("modified", "")])):  # the line may be older than its file's last edit
        fields |= {"at": modified, "time_unsure": True}
    fields["under"] = _plain(block.lead_in or "".join(block.headings[-1:]))
    fields["terse"] = not names_its_subject(text)
    if block.fixed:
        return fields | {"category": id, "pinned": True}
    if target := link_target(text):
        return fields | {"category": digest(file, target), "pinned": True}
    topic = [part for part in PurePosixPath(file).with_suffix("").parts if _specific(part)]
    headings = [heading for heading in block.headings if _specific(heading)]
    lead_in = block.lead_in if _specific(block.lead_in) else ""
    setting = " > ".join([*topic, *headings, lead_in]).casefold()
    first = re.findall(r"[\w']+", text.casefold())[:3]
    turned = any(TURNS_AROUND.search(heading) or marks(heading).withdrawn for heading in headings)
    if lead_in or _TASK.match(text) or turned or not _is_sentence(text, first):
        fields["category"] = digest(setting) if setting else None
    elif names_its_subject(text):
        fields["context"] = digest(headings[-1].casefold()) if headings else ""
    else:
        fields["context"] = digest(setting)
    if at and first and _is_past(first[0]):
        fields["kind"] = "episodic"
    elif at and any(map(_is_past, first)):
        fields["context"] = f"{at:%Y-%m-%d}"  # the same thing may have happened again
    # "None" under "Allergies" is an answer, and a command in backticks was put there on purpose.
    answers = bool(lead_in or headings) and text.casefold().rstrip(".") in ("none", "yes", "no", "n/a")
    fields["pinned"] = bool(fragment(text)) and (answers or bool(lead_in) or text.startswith("`"))
    if block.numbered:
        fields["hold"] = "it is a step of a numbered list"
    elif block.explained:
        fields["hold"] = "the next paragraph explains it"
    return fields


def _plain(title: str) -> str:
    return re.sub(r"\[([^\]]*)\]\([^)]*\)|\*+|`", r"\1", title).strip().removesuffix(":")


def _date(places: Iterable[str]) -> datetime | None:
    """A heading such as "Launch on 2026-05-01" names a date, but not that of what stands under it."""
    for place in places:
        found = next(dates_in(place), None)
        if found and not _specific(place[: found.start], "added as noted updated saved"):
            return found.at
    return None


def _specific(title: str, also_general: str = "") -> bool:
    return bool(specific_words(title) - set(also_general.split())) or marks(title).withdrawn


def specific_words(title: str) -> set[str]:
    """Those that say what it is about."""
    undated = re.sub(rf"{DATE}|^(?:19|20)\d\d(?:-\d\d)?$", "", title)
    return set(re.findall(r"[^\W_]+", undated.casefold())) - _GENERAL


def _is_sentence(text: str, first: list[str]) -> bool:
    """It has a subject of its own or gives an order, unlike "Port: 5432", "Likes tea" and "It is slow"."""
    if len(first) < 3 or first[0] in PRONOUNS | AUXILIARIES - _ORDERS or re.match(r"[^.:]{1,40}:[*_]*\s", text):
        return False
    return not (first[0].endswith("s") and first[0][:-1] in VERBS) and not _is_past(first[0])


def names_its_subject(text: str) -> bool:
    named = _WITH_A_NAME.match(text)
    verb = named and named["next"] not in AUXILIARIES and text.split()[0].casefold() not in VERBS | _ORDERS | {"the"}
    return bool(_ABOUT_THE_USER.match(text) or (named and verb and _is_verb(named["next"])))


def _is_verb(word: str) -> bool:
    return word == "now" or word.removesuffix("s") in VERBS or _is_past(word)


def _is_past(word: str) -> bool:
    return word in PAST_FORMS or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))
