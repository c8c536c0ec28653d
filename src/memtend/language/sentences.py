"""Cuts a note into sentences, list items and blocks of code, each with its place in the text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.language.lexicon import grammar

_MAY_BREAK = re.compile(r"\n|[.!?][\"'”’)*_`]*\s|[。！？].")
_LINE = re.compile(r"^[ \t]*(```|~~~).*?(?:\n[ \t]*\1[^\n]*|\Z)|^[^\n]*\S", re.M | re.S)
_MARKER = re.compile(r"[ \t]*(?:[-*+•>][ \t]+|(?P<number>\d{1,3}[.)][ \t]+))?")
_OWN_LINE = re.compile(r"[#|]|\*\*|```|~~~|[\w .-]{1,40}[:=]")
_STOP = re.compile(r"(?<![.!?])[.!?]+[\"'”’)*_]*(?=\s)|[。！？]+")
_ENCLOSED = re.compile(r"`[^`]{1,300}`|\([^()]{1,300}\)|\"[^\"]{1,300}\"|“[^“”]{1,300}”")
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"\s*(\w*)")
_ABBREVIATIONS = grammar.words(
    """dr mr mrs ms st inc ltd co corp jr sr vs etc no prof mt approx dept fig vol ave rd apt ext est cf incl min max
    jan feb mar apr jun jul aug sep sept oct nov dec"""
)
_WRAPPED_FROM = 60  # characters


class Sentence(NamedTuple):
    start: int
    end: int
    indent: int = 0
    numbered: bool = False


def sentences(text: str) -> list[Sentence]:
    if not _MAY_BREAK.search(text):
        return [Sentence(0, len(text))]
    return [sentence for line in _lines(text) for sentence in _cut(text, line)] or [Sentence(0, len(text))]


def sentence_texts(text: str) -> list[str]:
    return [text[place.start : place.end] for place in sentences(text)]


def is_code(text: str) -> bool:
    return text.startswith(("```", "~~~"))


def without(text: str, sentence: Sentence) -> str:
    """`text` less this sentence, and less its line if nothing else is on it. The rest stays as it was written."""
    before, after = text[: sentence.start], text[sentence.end :].lstrip(" \t")
    if after[:1] not in "\r\n":
        return before + after
    line = before.rfind("\n") + 1
    if _MARKER.fullmatch(before, line):
        return before[:line] + after.removeprefix("\r").removeprefix("\n")
    return before.rstrip(" \t") + after


def _lines(text: str) -> list[Sentence]:
    """Lines without their list markers. One that was only wrapped is joined to the line before it."""
    lines: list[Sentence] = []
    for found in _LINE.finditer(text):
        marker = _MARKER.match(text, found.start(), found.end())
        start = marker.end() if marker else found.start()
        bare = not text[found.start() : start].strip()
        if bare and lines and _wraps(text, lines[-1], start):
            lines[-1] = lines[-1]._replace(end=found.end())
        else:
            indent = len(found[0]) - len(found[0].lstrip(" \t"))
            lines.append(Sentence(start, found.end(), indent, bool(marker and marker["number"])))
    return lines


def _wraps(text: str, line: Sentence, start: int) -> bool:
    previous = text[max(line.start, text.rfind("\n", line.start, line.end) + 1) : line.end].strip()
    if text.count("\n", line.end, start) > 1 or _OWN_LINE.match(text, start) or previous[0] in "#|`~":
        return False
    unfinished = previous.endswith(",") or previous.split()[-1] in grammar.GLUE
    prose = previous.count(" ") > 2 and (text[start].islower() or len(previous) >= _WRAPPED_FROM)
    return unfinished or (prose and not previous.endswith(":"))


def _cut(text: str, line: Sentence) -> Iterator[Sentence]:
    words = text[line.start : line.end]
    # A stop inside brackets, quotes or code ends nothing, unless it is the last thing in them.
    masked = _ENCLOSED.sub(lambda found: "x" * (len(found[0]) - 2) + found[0][-2:], words)
    start = 0
    for stop in () if is_code(words) else _STOP.finditer(masked):
        if masked[stop.end() :][:80].strip() and not _abbreviates(masked, stop):
            yield line._replace(start=line.start + start, end=line.start + stop.end())
            start = len(words) - len(words[stop.end() :].lstrip())
    yield line._replace(start=line.start + start)


def _abbreviates(text: str, stop: re.Match[str]) -> bool:
    """ "Dr. Lee" and "at 3 p.m. on Fridays" go on; "at 3 p.m. The shop" does not."""
    last, following = (
        _LAST_WORD.search(text[max(0, stop.start() - 20) : stop.start()]),
        _NEXT_WORD.match(text, stop.end()),
    )
    if stop[0] != "." or not (last and following):
        return False
    short = last[0].lower() in _ABBREVIATIONS or re.fullmatch(r"(?:[A-Za-z]\.)*[A-Za-z]", last[0])
    opens = following[1].istitle() and following[1].lower() in grammar.GLUE | {"i", "my", "user"}
    return bool(short) and (not opens or last[0] in ("e.g", "i.e", "vs", "cf"))
