"""Finds, by layout alone, the parts of a message that its writer did not say: code, quotations, a channel's prefix."""

import re
from collections.abc import Iterator

Range = tuple[int, int]

_BLOCKS = re.compile(
    r"""
    (```|~~~|\"\"\").*?(?:\1|\Z)
  | ^[ \t]*>[^\n]*
  | ^[ \t]*\[(?i:repl(?:y|ying|ied)|quot(?:e|ing|ed))\b[^\]\n]*\].*?\[/\w+\]
  | ^[ \t]*\[(?i:repl(?:y|ying|ied)|quot(?:e|ing|ed))\b[^\]\n]*:[ ][^\]]*\]
  | ^[ \t]*\[?(?i:(?:replied|quoted)[ ]message|(?:replying|in[ ]reply)[ ]to)\b[^\n]*?[:\]]\s*
    (?:```.*?(?:```|\Z)|"[^"]*"(?=\s|\Z)|(?:>[^\n]*\n?)+|.*?(?=\n[ \t\r]*\n|\Z))
  | ^[ \t]*\[\w*_id:[^\]\n]*\]
  | (?<=\S\n\n)(?:(?:[ ]{4}|\t)(?![ \t]*(?:[-*•]|\d+[.)])[ ])[^\n]*\n?)+
  | ^[ \t]*(?:-{2,}[ ]*(?i:forwarded|original)|(?i:begin[ ]forwarded)|(?:From|Subject):[ ]|Dear[ ][A-Z]).*
    """,
    re.X | re.S | re.M,
)
# What a channel puts before a message: a time or an envelope in brackets, and the mention that called the bot.
_PREFIX = re.compile(
    r"(?:\s*(?:\[[^\]\n]{0,120}\d[^\]\n]{0,120}\]|\([\d :./-]{4,25}(?:[AP]M)?\)|<@[!&]?[\w|.-]+>|<at\b[^>]*>[^<]*</at>"
    r"|@[\w.-]+|/\w+@\w+)[ \t,:-]*)+\s*"
)
_MEMORIES = (
    r"(?:(?:recalled|retrieved|relevant|stored|saved|known|user)[ _-](?:user[ _-])?(?:notes|memor(?:y|ies)|facts))"
)
RECALLED = re.compile(
    rf"<(?P<tag>{_MEMORIES}|memor(?:y|ies))>.*?(?:</(?P=tag)>|\Z)"
    rf"|^[#*\[ ]{{0,9}}{_MEMORIES}(?:[:\]*]|$)[^\n]*(?:\n[ \t]*(?:[-*•]|\d+\.|(?:The )?user\b)[^\n]*)*",
    re.I | re.S | re.M,
)
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,30})(?:\s[^<>]{0,200})?>")
_QUOTED = re.compile(
    r"""\"[^"]{1,4000}"|“[^“”]{1,4000}”|„[^„“”]{1,4000}[“”]|«[^«»]{1,4000}»|`[^`\n]{1,400}`"""
    r"""|(?<![\w*])\*(?=[A-Z])[^*\n]{1,80}\*(?![\w*])"""
    r"""|(?<!\w)['‘](?=[^\W\d])(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,600}['’](?!\w)"""
    r"""|(?<!\S)["“](?=I\b|My\b)[^"”]*\Z"""
)
_LABELLED_LINE = re.compile(r"^[ \t]*(?:\[[^\]\n]{1,30}\] ?)?([A-Z][\w.]*(?: [A-Z]\w*)?): [^\n]*", re.M)
OWN_LABELS = re.compile(
    r"correction|update|edit|note|fyi|btw|ps|p\.s\.|context|background|reminder|remember|important|also|actually"
    r"|news|good news|fun fact|me|sorry|oh|ok|okay|hi|hello|goal|diet|allergies|work|home|family|question|problem"
    r"|again|no|yes|nope|wrong|wait|well|so|but|and|please|anyway|plus|first|second|third|next|last|once more|thanks"
    r"|hey|rule|tip|hint|request|task|preference|feedback|clarification|warning|caveat|aside|tl;?dr|nb|finally|personally|basically"
    r"|honestly|seriously|unfortunately|sadly|lastly|firstly|secondly",
    re.I,
)
_SPEAKS = re.compile(r"\b(?:i|my|we|our|me)\b", re.I)
_TITLE_WORDS = 8


def not_their_own(text: str) -> list[Range]:
    """Sorted ranges that do not overlap. A quoted title or term is part of the writer's own sentence."""
    ranges = [match.span() for blocks in (_BLOCKS, RECALLED) for match in blocks.finditer(text)]
    ranges += _tagged(text)
    ranges += [match.span() for match in _QUOTED.finditer(text) if not _is_title(match[0])]
    start = opening(text)[0]
    labelled = list(_LABELLED_LINE.finditer(text))
    lines = (line for line in labelled if line.start() >= start or len(labelled) > 1)  # several make a log
    ranges += [(0, start), *(line.span() for line in lines if _is_a_speakers(line))]
    return _joined(ranges)


def opening(text: str) -> tuple[int, str | None]:
    """Where the writer's words start, and the name before them if the message is one line of "Ann: ..."."""
    start = prefix.end() if (prefix := _PREFIX.match(text)) else 0
    line = _LABELLED_LINE.fullmatch(text[start:].rstrip())
    if not (line and _is_a_speakers(line)):
        return start, None
    return start + line.end(1) + 2, line[1]


def _is_a_speakers(line: re.Match[str]) -> bool:
    """Not "Update: I moved", nor "Diet: vegan"."""
    return not OWN_LABELS.fullmatch(line[1]) and bool(_SPEAKS.search(line[0]))


def titles(text: str) -> list[Range]:
    return [match.span() for match in _QUOTED.finditer(text) if _is_title(match[0])]


def _tagged(text: str) -> Iterator[Range]:
    opened: dict[str, int] = {}
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened.setdefault(tag[2], tag.start())
        elif tag[2] in opened:
            yield opened.pop(tag[2]), tag.end()


def _is_title(quoted: str) -> bool:
    words = quoted[1:-1].split()
    capitalised = len(words) > 1 and all(not word[0].islower() for word in words if len(word) > 3)
    if _SPEAKS.search(quoted):
        return capitalised and len(words) <= _TITLE_WORDS and all(not word[0].islower() for word in words[:2])
    return len(words) <= (2 * _TITLE_WORDS if capitalised else _TITLE_WORDS // 2)


def _joined(ranges: list[Range]) -> list[Range]:
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif start < end:
            joined.append((start, end))
    return joined
