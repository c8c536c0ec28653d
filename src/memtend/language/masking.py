"""Masks a conversation's text by letting known words through, so that what it does not recognise cannot leak."""

import re
from collections.abc import Mapping
from http import HTTPStatus
from itertools import pairwise
from typing import Any

from memtend.language.dates import ISO_DAY
from memtend.language.lexicon.grammar import GLUE, words
from memtend.language.lexicon.public_words import LOWER_CASE_ONLY, public_words
from memtend.language.personal import MAX_DEPTH, NEVER_NAMES, PERSONAL_KEYS, leaves, parts

PLACEHOLDER = re.compile(r"<[\w\- ]+>")
_MAX_TEXT = 600
_MAX_KEYS = 24
_SHORT_VALUE = 3  # words
_STREET = "street|avenue|road|lane|boulevard|terrace|apartments|crescent|plaza"
_NUMBERED_STREET = f"{_STREET}|st|ave|rd|drive|dr|ln|blvd|way|court|ct|place|square|close|row"
_PLACE_WORDS = rf"(?:(?!(?:{'|'.join(sorted(NEVER_NAMES))})\s)[^\W\d]+\s+){{1,3}}"
_TOKEN = re.compile(
    rf"""(?P<address>\b\d+\w?,?\s+{_PLACE_WORDS}(?:{_NUMBERED_STREET})\b|\b{_PLACE_WORDS}(?:{_STREET})\b(?!\ address))
    |(?P<quoted>(?<!\w)(?:"[^"]*"|'[^']*'(?!\w)|`[^`]*`|“[^”]*”|‘[^’]*’(?!\w)))
    |(?P<word>[$€£#~/+@]*\w+(?:(?:[-.@/\\:+'’=?&%~]+|(?<=\d),(?=\d))\w+)*)
    |(?P<space>\s+)|(?P<mark>.)""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN = re.compile(r"[A-Za-z_]+(?:-[A-Za-z_]+)*")
_CLITIC = re.compile(r"(?:n['’]t|['’](?:s|d|m|ll|re|ve))$")
_FORMAT = re.compile(r"(?:(?:YYYY|YY|MM|DD|HH|SS)[-/:.TZ]?){2,}|ISO-?8601|RFC-?3339|UTF-?8|E\.164", re.I)
_PREFIX = re.compile(r"^(?:un|re|pre|non|sub|over|under|multi|auto|mis)(?=[a-z]{6})")
_DATE = re.compile(ISO_DAY)
_STATUSES = {str(status.value): status.phrase.lower() for status in HTTPStatus if status >= 400}
_BEFORE_STATUS = re.compile(r"(?:^|\b(?:http|status|status.code|error.code|\w*error|returned)\W{1,3})$", re.I)
_COMPOUNDING = words("non re pre self only one two multi round out up down off read well case time sensitive")
_ACRONYMS = words("API CSV DNS HTML HTTP IBAN ISO JSON PDF SKU SQL SSL TLS URI URL UTC UUID XML YAML")


class Masker:
    def __init__(self, personal: frozenset[str] = frozenset(), declared: frozenset[str] = frozenset()) -> None:
        """`declared` holds the host's own names and words for its tools."""
        self._personal, self._declared = personal, declared
        self._declared_words = {part for name in declared for part in parts(name)}

    def text(self, text: str, arguments: Any = None, longest_echo: int = 200) -> str:
        """`text` with a placeholder for all but ordinary words. An echoed argument is named after its parameter.

        An argument of more than `longest_echo` words is not looked for.
        """
        if len(text) > _MAX_TEXT:
            text = text[:_MAX_TEXT].rpartition(" ")[0]  # half a name can look like a word
        echoes = self._echoes(text, arguments, longest_echo)
        masked = "".join(self._token(token, text, echoes) for token in _TOKEN.finditer(text))
        return " ".join(re.sub(r"(<[\w\- ]+>)(?:[ -]+\1)+", r"\1", masked).split())

    def shape(self, value: Any, depth: int = 0) -> Any:
        """Arguments with their structure kept and every value replaced by its type."""
        if isinstance(value, Mapping) and depth < MAX_DEPTH:
            pairs = list(value.items())[:_MAX_KEYS]
            return {self._key(str(key), depth) or "<key>": self.shape(inner, depth + 1) for key, inner in pairs}
        if isinstance(value, list) and depth < MAX_DEPTH:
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
        if depth and self._personal.issuperset(found):
            return None
        return key if all(self._known(part) or (not depth and part not in self._personal) for part in found) else None

    def _echoes(self, text: str, arguments: Any, longest: int) -> dict[str, str]:
        """The placeholder for each word that came from the arguments. Prose shares single words by chance."""
        echoes: dict[str, str] = {}
        pairs = set(pairwise(re.findall(r"\w+", text.lower())))
        for key, value in leaves(arguments):
            found = re.findall(r"\w+", value.lower()) if 0 < value.count(" ") < longest else []
            if len(found) > _SHORT_VALUE:
                found = [word for pair in pairwise(found) if pair in pairs for word in pair]
            echoed = [*(word for word in found if word not in self._declared_words), value.lower()]
            echoes |= dict.fromkeys(echoed, f"<{self._key(key, 1) or 'value'}>")
        return {word: name for word, name in echoes.items() if word not in NEVER_NAMES}

    def _token(self, token: re.Match[str], text: str, echoes: Mapping[str, str]) -> str:
        found = token.group()
        if token.lastgroup == "address":
            return "<address>"
        if token.lastgroup not in ("word", "quoted"):
            return found if found in ".,:;!?()[]-=%/" or found.isspace() else " "
        before, after = text[: token.start()], text[token.end() :]
        if _follows_a_role(before) and not _is_code(found) and re.search(r"""[_'"`“‘]|^[A-Z]""", found):
            return echoes.get(found.strip("'\"`").lower(), "<name>")
        if token.lastgroup == "quoted":
            inner = found[1:-1]
            kept = self._word(inner, opens=False, echoes=echoes) == inner
            return f"'{inner}'" if kept else echoes.get(inner.lower(), "<value>")
        if found in _STATUSES and found not in echoes and _is_status(found, before, after):
            return found
        name, equals, _ = found.partition("=")
        if equals and self._key(name, 1):
            return f"{name}=<value>"
        return self._word(found, opens=self._opens(before, after), echoes=echoes)

    def _opens(self, before: str, after: str) -> bool:
        """Whether a capital is only style here: it starts a sentence, or is in a heading such as Invalid Date Range."""
        run = re.findall(r"(?:\b[A-Z]\w* )*$", before[-80:])[0] + re.findall(r"^(?: [A-Z]\w*)*", after)[0]
        if beside := parts(run):
            return all(map(self._known, beside)) and not NEVER_NAMES.isdisjoint(set(beside) - GLUE | set(beside[1:]))
        return not before.strip() or before.rstrip()[-1] in ".!?:]-"

    def _word(self, word: str, *, opens: bool, echoes: Mapping[str, str]) -> str:
        if word in self._declared or _FORMAT.fullmatch(word):
            return word
        if _DATE.match(word):
            return "<date>"
        if re.fullmatch(r"[$€£+]?[\d.,]+(?:m?s|[ap]m|[KMG]B)?", word):
            return "<number>"
        if word.lower() in echoes:
            return echoes[word.lower()]
        bare = _CLITIC.sub("", {"can't": "can", "won't": "not"}.get(word.lower().replace("’", "'"), word))
        if not _PLAIN.fullmatch(bare):
            return "<id>" if re.fullmatch(r"#?[\w-]+", word) and re.search(r"\d", word) else "<value>"
        return word if self._ordinary(bare, opens) else "<name>"

    def _ordinary(self, word: str, opens: bool) -> bool:
        found = parts(word)
        if not found or not all(self._known(part) or (len(part) == 1 and len(found) > 1) for part in found):
            return False
        # A code such as card_declined or KeyError is no name, though one of its words may be.
        if len(found) > 1:
            slug = "-" in word and _COMPOUNDING.isdisjoint(found)  # acme-prod, unlike read-only
            plain = not slug and (word.islower() or (opens and word[1:].islower()))
            return not self._personal.issuperset(found) and (plain or _is_code(word) or (opens and "-" not in word))
        if found[0] in self._personal and not (word.islower() and found[0] in self._declared_words):
            return False
        if word.islower() or found[0] in NEVER_NAMES:
            return True
        return found[0] not in LOWER_CASE_ONLY and (opens or word in _ACRONYMS)

    def _known(self, word: str) -> bool:
        return word in self._declared_words or not public_words().isdisjoint((word, _PREFIX.sub("", word)))


def _is_code(word: str) -> bool:
    return not NEVER_NAMES.isdisjoint(parts(word)) or (word.isupper() and "_" in word)


def _follows_a_role(before: str) -> bool:
    """As in "owner: Destiny" or "user sunny_day"."""
    role = re.search(r"\b([a-z]+):? $", before[-30:].lower())
    return bool(role and role[1] in PERSONAL_KEYS)


def _is_status(number: str, before: str, after: str) -> bool:
    return bool(_BEFORE_STATUS.search(before[-40:])) or after.lower().lstrip(" :(").startswith(_STATUSES[number])
