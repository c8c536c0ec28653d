"""Text that was never a memory, or has stopped being one."""

import re

from memtend.language.sentences import sentences

_MAX_LENGTH = 400
_COMMANDS = "tar|cd|ls|rm|mv|cp|cat|grep|curl|wget|git|npm|npx|pip|sudo|docker|kubectl|ssh|chmod|mkdir|echo|export|make"
_FRAGMENTS = [
    (what, re.compile(pattern, re.S))
    for what, pattern in {
        "punctuation or markup alone": r"[!-/:-@\[-`{-~\s…–—]+|```\w*|(?:</?\w+[^<>]*>\s*)+",
        "a heading alone": r"#{1,6} [^\n.:=]{1,60}|(?:\*\*)?(?:\w+ ){0,3}\w+:(?:\*\*)?",
        "a bare shell command": rf"\$ [a-z].*|(?:{_COMMANDS})(?: [\w./~-]+){{0,2}} (?:--?\w\S*|&&|\|)"
        r"(?!.* (?:is|are|the|to) ).*",
        "a list of scores": r"[(\[](?:[a-z_]+[ :=]+[\d.]+[,;]? ?){1,8}[)\]]",
        "an empty value": r"(?i:null|none|nil|undefined|nan|n/a|\[object object\]"
        r"|\{\s*\"\w+\":\s*(?:\[\]|\{\}|null)\s*\})",
        "small talk": r"(?i:(?:(?:ok|okay|thanks|thank you|hi|hello|hey|bye|goodbye"
        r"|sure|got it|great|yes|no)[\s,.!]*){1,3})",
    }.items()
]
_PASSING = re.compile(
    r"\b(?:right now|at the moment|just now|at this moment|as we speak|for the next (?:few|\d+) (?:minutes|hours))\b"
    r"|\b\d{1,3} ?% (?:done|complete|completed|finished|uploaded|downloaded)\b"
    r"|\b(?:is|are|am|'m) (?:currently|still) (?:waiting|uploading|downloading|loading|running late|on hold|offline)\b"
    r"|\b(?:is|are|am|'m|feels?|has) (?:\w+ ){1,4}(?:today|tonight|this (?:morning|afternoon|evening))\b",
    re.I,
)


def fragment(text: str) -> str | None:
    """What kind of fragment `text` is, if it is one."""
    text = text.strip()
    if len(text) > _MAX_LENGTH:
        return None
    return next((what for what, pattern in _FRAGMENTS if pattern.fullmatch(text)), None)


def passing_state(text: str) -> str | None:
    """The words that tie a one-sentence note to the moment it was written."""
    if len(text) > _MAX_LENGTH or len(sentences(text)) > 1:
        return None
    found = _PASSING.search(text)
    return found[0] if found else None
