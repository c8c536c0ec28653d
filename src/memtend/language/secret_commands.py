"""Passwords on a command line, where only the program tells what a short flag means."""

import re
from collections.abc import Iterator

_FLAGS = {
    r"mysql\w*|mariadb[\w-]*": r"-p",  # after a space comes the database
    r"sshpass|mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|helm registry) login": r"-p ?",
    r"redis-cli": r"-a ",
    r"ldap(?:search|add|modify|delete)": r"-w ?",
    r"sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool": r"-P ?",
    r"curl": r"""(?:-u|--user)[ =]?["']?[^\s:"']{1,100}:""",
    r"smbclient": r"""-U ?["']?[^\s%"']{1,100}%""",
}
_VALUE = r"""(?:'(?P<a>[^'\n]{1,200})'|"(?P<b>[^"\n]{1,200})"|(?P<bare>[^\s'"`|;-][^\s'"`|;]{0,200}))"""
# Between a program and its flag stand only other flags, each with at most one value, and one or two operands.
_OTHERS = r"(?: [^\s|;&`-][^\s|;&`]{0,200}){0,2}?(?: -[^\s|;&`]{1,200}(?: [^\s|;&`-][^\s|;&`]{0,200})?){0,12}?"
_PATTERNS = [
    *(re.compile(rf"(?<![\w-])(?:{name}){_OTHERS} {flag}{_VALUE}") for name, flag in _FLAGS.items()),
    re.compile(rf" --password (?!(?:flag|option|argument|parameter|switch|is|to|or|and)\b){_VALUE}"),
]
_IN_SQL = re.compile(rf"\bIDENTIFIED (?:WITH \w+ )?BY (?=['\"]){_VALUE}", re.I)


def in_commands(text: str) -> Iterator[tuple[int, int, str]]:
    for pattern in _PATTERNS * (" -" in text) + [_IN_SQL] * ("by " in text.lower()):
        for found in pattern.finditer(text):
            start, value = found.start(str(found.lastgroup)), found[str(found.lastgroup)]
            if value := value.rstrip(".,)") if found["bare"] else value:
                yield start, start + len(value), "password"
