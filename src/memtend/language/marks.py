"""Marks that change how a text stands without changing its words: a strike, a tag, a check box."""

import re
from functools import lru_cache
from typing import NamedTuple

_CODE = re.compile(r"(?<!`)(`++)[^`]++\1")
_STRUCK = re.compile(
    r"~~(?=[^\s~])[^~]*(?:~[^~]+)*~~|^\W*~(?=[^\W\d])[^~]+(?<=\S)~\W*$|<(?:del|s|strike)>|\u0336|^\s*<!--.*-->\s*$",
    re.I,
)
_VOID = (
    r"(?:out[- ]?dated|out of date|obsolete|deprecated|superseded|stale|retracted|withdrawn|wrong|incorrect|false|"
    r"invalid|void|cancell?ed|revoked|expired|archived|removed|deleted|rejected|replaced|reverted|disabled|old|legacy|"
    r"ignore|no longer (?:true|valid|applies|current))"
)
_VOID_LABEL = re.compile(
    rf"[\[({{<]\W{{0,4}}{_VOID}(?:\W{{0,4}}|\s*[:,;—–-].{{0,80}}?| (?:as of|since|by|on|in|\d).{{0,80}}?)[\])}}>]"
    rf"|^[\W_]*{_VOID}(?: [^:]{{0,20}}\d)?[*_]*\s*(?::|[—–]|- )"
    rf"|^\W*(?:\*\*|__){_VOID}\W?(?:\*\*|__)|(?:[—–#]|\s-+|<!--|status:)[\s*_]*{_VOID}[\W_]*$",
    re.I,
)
_SHOUTED = re.compile(rf"^[\W_]*{_VOID.upper()}\b|\b{_VOID.upper()}[\W_]*$")
_CROSSED = re.compile(r"[❌❎✗✘✖🚫⛔🗑]")
_OPEN = re.compile(r"^\W*?(?:\[ \]|[☐⬜⏳])")
_DONE = re.compile(r"^\W*?\[[xX]\]|[✅✓✔☑]")
_TAG = re.compile(r"^[\s*_-]*\[([^\W\d][^\[\]]{1,30}|\?)\](?![(\[])|\s\[([^\W\d][^\[\]\d]{1,30}|\?)\][\s*_.]*$")


class Marks(NamedTuple):
    withdrawn: bool
    """All or part of it is struck through, crossed out or labelled as no longer true."""
    labels: frozenset[str]
    """Its check box and its tags in square brackets, whatever they mean."""


@lru_cache(maxsize=4096)
def marks(text: str) -> Marks:
    text = _CODE.sub("code", text)
    withdrawn = any(pattern.search(text) for pattern in (_STRUCK, _VOID_LABEL, _SHOUTED, _CROSSED))
    boxes = [label for label, pattern in (("open", _OPEN), ("done", _DONE)) if pattern.search(text)]
    return Marks(withdrawn, frozenset([*boxes, *((first or last).casefold() for first, last in _TAG.findall(text))]))
