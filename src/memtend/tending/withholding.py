"""Credentials in a source: each is a finding, and no report holds a value."""

from collections.abc import Iterable
from dataclasses import replace

from memtend.language import secrets
from memtend.tending.report import Report

_HIDDEN = "********"
_LEAST_PIECE = 16  # characters of one line of a key, which a diff shows by itself


def reason_for(kind: str) -> str:
    return f"it holds a credential ({kind}), which you should also revoke"


def known_secrets(texts: Iterable[str]) -> set[str]:
    """`texts` are all that the source holds, since what tells that a word is a credential can be far from it."""
    known = secrets.values(*set(texts))
    return known | {piece for value in known for piece in value.split() if len(piece) >= _LEAST_PIECE}


def without_secrets(report: Report, texts: Iterable[str]) -> Report:
    if known := known_secrets(texts):
        report = replace(report, diff=_diff(report.diff, known), review_diff=_diff(report.review_diff, known))
    return secrets.masked_data(report, known)


def hidden(line: str, known: set[str]) -> str:
    """A value that is still in the file looks different from the mask that would take its place."""
    masked = secrets.masked(line, known) if any(value in line for value in known) else line
    return line if masked == line else masked.replace(secrets.MASK, _HIDDEN)


def _diff(diff: str, known: set[str]) -> str:
    return "".join(hidden(line, known) for line in diff.splitlines(keepends=True))
