"""The key of a text's exact wording. Erasure markers hold it and cannot be computed again, so it never changes."""

import re
import unicodedata

from memtend.records.index import digest

_CASE_MATTERS = re.compile(r"[=`\"]|pass(?:word|code|phrase)|secret|token|\bkey\b", re.I)
_PLAIN_WORD = re.compile(r"(?<![\w./:@-])(?<!\d )[^\W\d_]+(?![\w/@-]|[.:]\w)")
_INNER_SPACE = re.compile(r"(?<=\S)[^\S\n]+")


def wording(text: str) -> str:
    """The same for exact repeats, whatever their spacing, final stop, or the case of plain words."""
    text = unicodedata.normalize("NFC", text).replace("’", "'").replace("\r\n", "\n").strip()
    text = _INNER_SPACE.sub(" ", text)
    if len(text) > 1 and text[-1] in ".!。" and text[-2] not in ". ":
        text = text[:-1]
    if _CASE_MATTERS.search(text):
        return digest(text[0].lower() + text[1:])
    return digest(_PLAIN_WORD.sub(lambda match: _evened(match[0]), text))


def _evened(word: str) -> str:
    return word.lower() if word.istitle() or word.isupper() else word
