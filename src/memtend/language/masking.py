"""Masks a conversation's text by letting known words through, so that what it does not recognise cannot leak."""

import re
from collections.abc import Iterable, Iterator, Mapping
from http import HTTPStatus
from typing import Any

from memtend.language.lexicon.grammar import GLUE, words
from memtend.language.lexicon.public_words import ERROR_WORDS, LOWER_CASE_ONLY, public_words

PLACEHOLDER = re.compile(r"<[\w\- ]+>")
_MAX_TEXT = 600
_MAX_DEPTH = 6
_MAX_KEYS = 24
_STREET = "street|st|avenue|ave|road|rd|drive|dr|lane|ln|boulevard|blvd|way|court|ct|place|square|terrace|close|row"
_TOKEN = re.compile(
    rf"""(?P<address>\b\d+\w?,?\s+(?:(?!(?:{"|".join(sorted(GLUE))})\s)[^\W\d]+\s+){{1,3}}(?:{_STREET})\b)
    |(?P<quoted>(?<!\w)(?:"[^"]*"|'[^']*'(?!\w)|`[^`]*`|“[^”]*”|‘[^’]*’(?!\w)))
    |(?P<word>[$€£#~/+@]*\w+(?:(?:[-.@/\\:+'’=?&%~]+|(?<=\d),(?=\d))\w+)*)
    |(?P<space>\s+)|(?P<mark>.)""",
    re.VERBOSE | re.IGNORECASE,
)
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_PLAIN = re.compile(r"[A-Za-z_]+(?:-[A-Za-z_]+)*")
_CLITIC = re.compile(r"(?:n['’]t|['’](?:s|d|m|ll|re|ve))$")
_FORMAT = re.compile(r"(?:(?:YYYY|YY|MM|DD|HH|SS|mm|ss)[-/:.TZ]?){2,}|ISO-?8601|RFC-?3339|UTF-?8|E\.164", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_STATUSES = {str(status.value): status.phrase.lower() for status in HTTPStatus if status >= 400}
_BEFORE_STATUS = re.compile(r"(?:^|\b(?:http|status|status.code|error|error.code|returned)\W{1,3})$", re.I)
_INTRODUCTION = re.compile(
    r"\b(?:name is|name's|named|call me|mrs?\.?|ms\.?|dr\.?|password is|username is)\s+(\w+(?: \w+)?)", re.I
)
_SELF_NAMING = re.compile(r"\b(?i:I am|I['’]m|this is|it['’]s) ([A-Z]\w+(?: [A-Z]\w+)*)")
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z]\w+(?: [A-Z][a-z]+)+")
_ACRONYMS = words("API CSV DNS HTML HTTP ISO JSON PDF SKU SQL SSL TLS URI URL UTC UUID XML YAML")
_NEVER_NAMES = (GLUE | ERROR_WORDS | {"i"}) - LOWER_CASE_ONLY - {"long"}
# The words of a value under one of these keys say who or where someone is, however ordinary they look.
_PERSONAL_KEYS = words(
    """name firstname lastname surname username nickname user customer owner author assignee recipient patient
    employee guest contact holder address street city town email company employer password passphrase secret token"""
)


def parts(identifier: str) -> list[str]:
    """The lower-case words of `snake_case`, `camelCase` or plain text."""
    return [part.lower() for part in _PARTS.findall(identifier)]


def leaves(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Every string and number in JSON data, with the key nearest to it."""
    if isinstance(value, Mapping | list) and depth < _MAX_DEPTH:
        for name, inner in value.items() if isinstance(value, Mapping) else ((key, item) for item in value):
            yield from leaves(inner, str(name), depth + 1)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield key, str(value)


def personal_words(said: Iterable[str], data: Iterable[Any]) -> frozenset[str]:
    """The words that one conversation uses as names: in what was said, and in its arguments and results."""
    found: list[str] = []
    for text in said:
        found += _INTRODUCTION.findall(text) + _SELF_NAMING.findall(text)
        found += [run for run in _CAPITALISED.findall(text) if not public_words().issuperset(parts(run))]
    for key, value in (leaf for item in data for leaf in leaves(item)):
        if len(value) <= 100 and not _PERSONAL_KEYS.isdisjoint(parts(key)):
            found.append(value)
    return frozenset(part for text in found for part in parts(text)) - _NEVER_NAMES


class Masker:
    def __init__(self, personal: frozenset[str] = frozenset(), declared: frozenset[str] = frozenset()) -> None:
        """`declared` holds the host's own names for its tools and their parameters."""
        self._personal, self._declared = personal, declared
        self._declared_words = {part for name in declared for part in parts(name)}

    def text(self, text: str, arguments: Any = None, longest_echo: int = 40) -> str:
        """`text` with a placeholder for all but ordinary words. An echoed argument is named after its parameter.

        An argument of more than `longest_echo` words is prose, and shares words with any text by chance.
        """
        if len(text) > _MAX_TEXT:
            text = text[:_MAX_TEXT].rpartition(" ")[0]  # half a name can look like a word
        echoes = self._echoes(arguments, longest_echo)
        masked = "".join(self._token(token, text, echoes) for token in _TOKEN.finditer(text))
        masked = re.sub(r"(<[\w\- ]+>)(?:[ -]+\1)+", r"\1", masked)
        return " ".join(masked.split())

    def shape(self, value: Any, depth: int = 0) -> Any:
        """Arguments with their structure kept and every value replaced by its type."""
        if isinstance(value, Mapping) and depth < _MAX_DEPTH:
            pairs = list(value.items())[:_MAX_KEYS]
            return {self._key(str(key), depth) or "<key>": self.shape(inner, depth + 1) for key, inner in pairs}
        if isinstance(value, list) and depth < _MAX_DEPTH:
            return [self.shape(item, depth + 1) for item in value[:1]]
        if isinstance(value, bool | int | float):
            return "<boolean>" if isinstance(value, bool) else "<number>"
        if isinstance(value, str) and _DATE.match(value):
            return "<YYYY-MM-DD>" if _DATE.fullmatch(value) else "<date and time>"
        return None if value is None else "<text>"

    def _key(self, key: str, depth: int) -> str | None:
        """Data can be keyed by a name or an id, so a key is checked like any other word."""
        if key in self._declared:
            return key
        if not re.fullmatch(r"[a-z][A-Za-z_]{0,40}\d?", key):
            return None
        found = [part for part in parts(key) if not part.isdigit()]
        if len(found) == 1 and found[0] in self._personal and depth:
            return None
        return key if all(self._known(part) or (not depth and part not in self._personal) for part in found) else None

    def _echoes(self, arguments: Any, longest: int) -> dict[str, str]:
        """The placeholder for each word of a call's arguments."""
        echoes: dict[str, str] = {}
        for key, value in leaves(arguments):
            placeholder = f"<{self._key(key, 1) or 'value'}>"
            found = re.findall(r"\w+", value.lower()) if 0 < value.count(" ") < longest else []
            echoes |= {w: placeholder for w in found if w not in self._declared_words} | {value.lower(): placeholder}
        return {word: name for word, name in echoes.items() if word not in GLUE and word not in ERROR_WORDS}

    def _token(self, token: re.Match[str], text: str, echoes: Mapping[str, str]) -> str:
        found = token.group()
        if token.lastgroup == "address":
            return "<address>"
        if token.lastgroup == "quoted":
            inner = found[1:-1]
            kept = inner in self._declared or self._word(inner, opens=False, echoes=echoes) == inner
            return f"'{inner}'" if kept else echoes.get(inner.lower(), "<value>")
        if token.lastgroup != "word":
            return found if found in ".,:;!?()[]-=%/" or found.isspace() else " "
        before, after = text[: token.start()], text[token.end() :]
        if found in _STATUSES and found not in echoes and _is_status(found, before, after):
            return found
        name, equals, _ = found.partition("=")
        if equals and self._key(name, 1):
            return f"{name}=<value>"
        return self._word(found, opens=self._opens(before, after), echoes=echoes)

    def _opens(self, before: str, after: str) -> bool:
        """Whether a capital here is only the start of a sentence, and not of a name such as Sunny Patel."""
        following = re.match(r" ([A-Z][a-z]+)\b", after)
        if following and following[1].lower() not in ERROR_WORDS:
            return False
        return not before.strip() or before.rstrip()[-1] in ".!?:]-"

    def _word(self, word: str, *, opens: bool, echoes: Mapping[str, str]) -> str:
        if word in self._declared or _FORMAT.fullmatch(word):
            return word
        if _DATE.match(word):
            return "<date>"
        if re.fullmatch(r"[$€£+]?[\d.,]+", word):
            return "<number>"
        if word.lower() in echoes:
            return echoes[word.lower()]
        bare = _CLITIC.sub("", {"can't": "can", "won't": "not"}.get(word.lower().replace("’", "'"), word))
        if not _PLAIN.fullmatch(bare):
            return "<id>" if re.fullmatch(r"#?[\w-]*\d[\w-]*", word) else "<value>"
        return word if self._ordinary(bare, opens) else "<name>"

    def _ordinary(self, word: str, opens: bool) -> bool:
        found = parts(word)
        if not found or not all(map(self._known, found)):
            return False
        # A code such as card_declined or KeyError is no name, though one of its words may be.
        if len(found) > 1:
            return not self._personal.issuperset(found) and (word.islower() or word.isupper() or "-" not in word)
        if found[0] in self._personal and not (word.islower() and found[0] in self._declared_words):
            return False
        if word.islower() or found[0] in _NEVER_NAMES:
            return True
        return found[0] not in LOWER_CASE_ONLY and (opens or word in _ACRONYMS)

    def _known(self, word: str) -> bool:
        return word in public_words() or word in self._declared_words


def _is_status(number: str, before: str, after: str) -> bool:
    return bool(_BEFORE_STATUS.search(before)) or after.lower().lstrip(" :(").startswith(_STATUSES[number])
