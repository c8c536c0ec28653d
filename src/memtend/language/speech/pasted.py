"""Finds the parts of a message that its writer did not say: code, quotations and pasted text."""

import re
from collections.abc import Iterator

Range = tuple[int, int]

_MATERIAL = (
    r"(?:e-?mail|mail|message|text|letter|note|post|tweet|comment|review|article|essay|paragraph|passage|sentence|bio"
    r"|draft|story|poem|lyrics|script|transcript|excerpt|quote|document|cv|resume|profile|reply|log|example|sample"
    r"|template|dialogue|chat|ticket|listing|monologue|speech|line|phrase|entry|testimonial|homework)s?"
)
_EDITING = (
    r"(?:translat|proof-?read|rewrit|rephras|paraphras|summari[sz]|edit|correct(?!ion)|fix|polish|improv|shorten"
    r"|check|analy[sz]|classif|repeat|transcrib|punctuat|critiqu|grad|review|reword|format|extract|continu|complet)"
    r"(?:e|y|ing)?"
)
_TELLING = r"(?:said|says|wrote|writes|written|sent|texted|posted|replied|reads|told me|asked|asks|tweeted|goes)"
_BLOCKS = re.compile(
    r"""
    (```|~~~|\"\"\").*?(?:\1|\Z)
  | ^[ \t]*>[^\n]*
  | (?<=\S\n\n)(?:(?:[ ]{4}|\t)(?![ \t]*(?:[-*•]|\d+[.)])[ ])[^\n]*\n?)+
  | ^[ \t]*(?:-{2,}[ ]*(?i:forwarded|original)|(?i:begin[ ]forwarded)|(?:From|Subject):[ ]|Dear[ ][A-Z]).*
    """,
    re.X | re.S | re.M,
)
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,30})(?:\s[^<>]{0,200})?>")
_QUOTED = re.compile(
    r"""\"[^"]{1,4000}"|“[^“”]{1,4000}”|„[^„“”]{1,4000}[“”]|«[^«»]{1,4000}»|`[^`\n]{1,400}`"""
    r"""|(?<![\w*])\*(?=[A-Z])[^*\n]{1,80}\*(?![\w*])"""
    r"""|(?<!\w)['‘](?=[^\W\d])(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,600}['’](?!\w)"""
    r"""|(?<!\S)["“](?=I\b|My\b)[^"”]*\Z"""
)
# What follows one of these was written by somebody else, or is only there to be worked on.
_HANDS_OVER = re.compile(
    rf"""
    (?:(?:^|(?<=[.!?,][ ])|\b(?:please|you|to|me|and)[ ]){_EDITING}\b[^.!?:\n]{{0,80}}[.?]?[ ]*(?::|\n)
    | \b{_EDITING}[ ](?:this|these|the[ ]following)(?:[ ]\w+){{0,4}}[ ]?[.?,–—-][ ]
    | (?:^|\b(?:please|you)[ ])(?:fix|correct|check|improve)[ ](?:the|my)[ ]
        (?:grammar|spelling|english|typos)[^.?\n]{{0,30}}[.?]
    | \b(?:(?<!have[ ])to[ ]say[ ]*:|here(?:['’]s|[ ]is)[ ]what[ ][^.!?:\n]{{1,40}}[ ]{_TELLING}(?:[ ]me)?[.:])
    | \b(?:how[ ](?:do|would)[ ](?:you|I)[ ]say|what[ ]does[ ]this[ ]\w+|is[ ]this[ ](?:\w+[ ])?(?:correct|right))
        [^.!?:\n]{{0,40}}[:?]
    | \b(?:here(?:['’]s|[ ]is|[ ]are)|below[ ]is|this|these|following|got|received|found|pasted?|pasting|from|an?)
        (?:[ ][\w'’]+){{0,4}}[ ]{_MATERIAL}\b[^.!?:\n]{{0,60}}:
    | \b(?:here(?:['’]s|[ ]is)|below[ ]is|pasting)(?:[ ][\w'’]+){{0,4}}[ ]{_MATERIAL}\b[^.!?:\n]{{0,60}}[.?]?[ ]*\n
    | \b{_TELLING}(?<!\bI[ ]said)(?:[ ][\w'’]+){{0,4}}[ ]*:(?!\d)
    )
    """,
    re.X | re.I | re.M,
)
_LABELLED_LINE = re.compile(r"^[ \t]*(?:\[[^\]\n]{1,30}\] ?)?([A-Z][\w.]*(?: [A-Z]\w*)?): [^\n]*", re.M)
_OWN_LABELS = re.compile(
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
    ranges = [match.span() for match in _BLOCKS.finditer(text)]
    ranges += _tagged(text)
    ranges += [match.span() for match in _QUOTED.finditer(text) if not _is_title(match[0])]
    ranges += [match.span() for match in _LABELLED_LINE.finditer(text) if not _OWN_LABELS.fullmatch(match[1])]
    ends = dict(ranges)
    for match in _HANDS_OVER.finditer(text):
        start = match.end()
        while text[start : start + 1].isspace():
            start += 1
        if start not in ends:  # with nothing to show where it ends, it runs to the end
            ranges.append((start, len(text)))
            break
    return _joined(ranges)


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
