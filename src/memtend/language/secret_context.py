"""Credentials that only the words around them give away: "the password is …", `API_KEY=…`."""

import re
from collections.abc import Iterator

from memtend.language.lexicon.grammar import GLUE
from memtend.language.lexicon.public_words import ERROR_WORDS
from memtend.language.secret_shapes import looks_random

_NAME = re.compile(
    r"(?:(?<![A-Za-z])|(?-i:(?<=[a-z])(?=[A-Z]))|(?<=pg)|(?<=api)|(?<=auth))"
    r"(?:(?P<password>pass(?:word|wd|phrase|code)|pwd?|(?<=_)pass|(?<![/-])pass(?=\*{0,2} ?[:=]))"
    r"|(?P<PIN>pin(?: code| number)?|cv[vc])"
    r"|(?P<code>(?:door|gate|alarm|safe|security|access|recovery|backup|verification|one-time|2fa|login)[ _]code)"
    r"|(?P<phrase>(?:seed|recovery) phrase|mnemonic)"
    r"|(?P<key>key|token|secret|credentials?|bearer|authorization:? basic))(?![a-z])",
    re.I,
)
# A part of each name in `_NAME` and `_BEFORE`. Few texts have one, and plain words are many times quicker to find.
_CUE = re.compile("pass|pw|pin|cv[vc]|code|phrase|mnemonic|key|token|secret|credential|bearer|authorization")
_DRESS = r"""(?:[*_`"'”’]|\\"){0,4}"""
_LINK = re.compile(
    rf"{_DRESS}(?: \([^()\n]{{1,40}}\){_DRESS})?(?:"
    r"[ \t]{0,40}(?P<sign>=>|:=|[:=：|→]|(?<= )[-–—](?= ))(?:\*\*|__)?[ \t]{0,40}"
    r"|(?: (?:for|of|to|on|at|in|from)(?: [^\s,;]{1,60}){1,5}?)??"
    r"(?P<verb>:|['’]s| (?:is|was|are|will be|to)"
    r"(?: (?:now|still|just|currently|always|(?:set|reset|changed) to))?:?)\s{1,4}"
    r"|[ \t]{1,4})",
    re.I,
)
_VALUE = re.compile(
    r"""(?:\*\*)?(?:\\?["“](?P<a>[^"”\n]{1,200}?)\\?["”]|['‘](?P<b>[^'’\n]{1,200})['’]|`(?P<c>[^`\n]{1,200})`"""
    r"""|(?P<bare>(?:(?!\\")[^\s"`“”|]){1,4096}))"""
)
_BEFORE = re.compile(
    r"""(?<!\S)["'`“]?([^\s"'`“”]{6,200})["'`”]? (?:is|as) (?:my|our|the|his|her|their) (?:[\w-]+ ){0,3}"""
    r"(?:(pass(?:word|phrase|code))|key|token)(?! \w+ing\b)\b(?=[.,;!]|$| (?:for|to|on|at|and|now)\b)",
    re.I | re.M,
)
# An account's name and then its password, which no word introduces: "login: admin / …".
_PAIR = re.compile(
    r"(?<![\w/.-])(?:(?P<sure>log-?(?:in|on)s?|cred(?:ential)?s|(?:log(?:s|ged)?|sign(?:s|ed)?)[ -]in"
    r"|user(?:name)? ?/ ?pass(?:word)?)|user(?:name)?|account|auth)"
    r"(?: [^\s:/]{1,40}){0,5}?(?:\*{0,2} ?[:=]\*{0,2}| (?:is|are|as|with)) {1,4}"
    r"""[`"']?[\w.@+\\-]{2,64}[`"']?(?: / |[/:](?!/))[`"']?(?P<value>[^\s`"'|]{4,200})""",
    re.I,
)
_ENDLESS = re.compile(r"""[^\s"`“”|&;,]{256}""")
_WORDS = re.compile(r"""["'`]?((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b""")
# What opens a credential's name, as opposed to a cache key, a public key or a coin's token.
_GUARDS = re.compile(
    r"(?:api|access|secret|auth|private|client|bot|refresh|bearer|admin|master|signing"
    r"|wi-?fi|encryption|licen[cs]e)[ _-]?$",
    re.I,
)
_OPEN = re.compile(
    r"(?:pub(?:lic)?|publishable|cache|primary|foreign|sort|partition|idempotency|gpg|pgp|host|page|next)[ _-]?$", re.I
)
_REFERENCE = re.compile(
    r"[~.]{0,2}/[\w./~-]*|\w+://.*|[\w./-]+\.[a-z]{2,5}|[\w.+-]+@[\w-]+\.[\w.]+"  # a path, an address, a file
    r"|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]+(?:\.[A-Za-z_]+)+"  # a variable, a call
    r"|\d{4}-\d\d-\d\d.*|\d{1,3}(?:[-+]\d{0,3})?(?:-[a-z]+)?"  # a date, a length
)
_DESCRIBES = re.compile(
    r".{3,}(?:ed|ing|ly|ble|ive|al|less|ory|ent|ten|den)|(?:in|un)?(?:correct|secure|safe|set|known)"
    r"|str|string|text|none|null|true|false|yes|weak|strong|wrong|right|fine|ok|okay|short|simple|easy|old|new|blank"
    r"|gone|lost|private|random|unique|same|stale|tbd|todo"
)
_CLAUSE_ENDS = re.compile(r"""[*'"]*(?:[.,;!)]|[ \t]*(?:$|\n|\||\(| (?:and|but|for|now)\b))""")


def by_context(text: str) -> Iterator[tuple[int, int, str]]:
    if not text.isascii() or _CUE.search(text.lower()):
        yield from _by_name(text)
    if "/" in text or ":" in text:
        yield from _after_an_account(text)


def _by_name(text: str) -> Iterator[tuple[int, int, str]]:
    place = 0
    while name := _NAME.search(text, place):
        # In one endless word, a name starts a look at all the rest only now and then.
        endless = _ENDLESS.match(text, name.end())
        place = endless.end() if endless else name.end()
        if (link := _LINK.match(text, name.end())) and (span := _value_after(name, link, text)):
            yield *span, {"phrase": "recovery phrase", "key": "key or token"}.get(kind := str(name.lastgroup), kind)
    for found in _BEFORE.finditer(text):
        if not _REFERENCE.fullmatch(found[1]) and (_is_odd(found[1]) if found[2] else _is_key(found[1], False)):
            yield *found.span(1), "password" if found[2] else "key or token"


def _after_an_account(text: str) -> Iterator[tuple[int, int, str]]:
    for found in _PAIR.finditer(text):
        value = found["value"].rstrip(".,;:)")
        if _is_odd(value) and not value.isdigit() and _may_follow_a_name(value, bool(found["sure"])):
            yield found.start("value"), found.start("value") + len(value), "password"


def _may_follow_a_name(value: str, of_a_login: bool) -> bool:
    """After "user" or "account" comes as often a team or a region, which has neither capitals nor signs."""
    if _REFERENCE.fullmatch(value) or "/" in value or re.fullmatch(r"(?i)oauth2|auth0|fido2|v\d[\d.]*", value):
        return False
    return of_a_login or bool(re.search(r"[!@#$%^&*+]|[A-Z][a-z]+\d", value))


def _value_after(name: re.Match[str], link: re.Match[str], text: str) -> tuple[int, int] | None:
    if name["phrase"]:
        words = _WORDS.match(text, link.end())
        return words.span(1) if words and len(GLUE.intersection(words[1].split())) < 3 else None
    if not (found := _VALUE.match(text, link.end())):
        return None
    start, value = found.start(str(found.lastgroup)), found[str(found.lastgroup)]
    if found["bare"]:
        value = re.split(r"[&;,](?=\w+=)|</", value)[0].rstrip(".,;:)}*'?") or value
    before = text[max(0, name.start() - 16) : name.start()]
    stated = bool(link["sign"] or link["verb"])
    if name["PIN"]:
        holds = bool(re.fullmatch(r"\d{3,}(?:[ -]\d{3,})*#?", value)) and (stated or name[0].isupper())
    elif _REFERENCE.fullmatch(value):
        holds = False
    elif name["code"]:
        holds = stated and _is_odd(value)
    elif name[0].lower() == "pass" and not before.endswith("_"):  # also of tests, and of a second reading
        holds = _is_odd(value) and len(value) >= 6 and bool(re.search(r"[^\W\d]{2}", value))
    elif name["key"]:
        guarded = bool(_GUARDS.search(before)) or name[0].lower() in ("secret", "bearer")
        holds = not _OPEN.search(before) and _is_key(value, guarded and (stated or looks_random(value)))
    elif not stated or (link["verb"] or "").endswith(" to"):
        holds = _is_odd(value) and len(value) >= 6
    elif not found["bare"]:
        holds = not _DESCRIBES.fullmatch(value.lower())
    else:
        alone = link["sign"] == "=" or _CLAUSE_ENDS.match(text, start + len(value))
        holds = _is_odd(value) or bool(alone and link["sign"] != "|" and not _is_prose(value))
    return (start, start + len(value)) if holds else None


def _is_key(value: str, named: bool) -> bool:
    """After a bare "key" or "token", only a long random string counts, and a coin's address does not."""
    if not re.fullmatch(r"[!-~]+", value):
        return False
    if named:
        return len(value) >= 8 and (looks_random(value) or bool(re.search(r"[A-Za-z]-?\d|\d[A-Za-z]|\d{5}", value)))
    return len(value) >= 16 and looks_random(value) and not re.fullmatch(r"0x[0-9a-fA-F]{40}|.*[/:].*[/:].*", value)


def _is_odd(value: str) -> bool:
    """No word is spelt like it."""
    if len(value) < 4 or re.fullmatch(r"(?i)(?:sha|aes|rsa|md|argon|pbkdf|base|utf)-?\d+[a-z-]*|1password", value):
        return False
    return bool(re.search(r"\d|\w[!@#$%^&*+]|[!@#$%^&*+]\w", value.removesuffix("!"))) and any(map(str.isalnum, value))


def _is_prose(value: str) -> bool:
    """ "The password is wrong" tells of one, and "the password is swordfish" gives it away."""
    parts = re.findall(r"[^\W\d_]+", value.lower())
    if len(parts) > 2:
        return not GLUE.isdisjoint(parts)
    return len(value) < 3 or all(p in ERROR_WORDS or p in GLUE or _DESCRIBES.fullmatch(p) for p in parts)
