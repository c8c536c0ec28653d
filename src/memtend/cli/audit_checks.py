"""What makes an audit a check for CI: kinds that fail it, findings that are known, and GitHub's annotations."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from memtend.errors import InputError
from memtend.records.index import digest
from memtend.records.plain import unknown
from memtend.tending.report import TITLES, Finding, Report

_HEADER = "# Findings that `memtend audit` leaves out. Delete a line to hear of it again; only its first word counts."
_PLACE = re.compile(r"(?s)(?P<file>.+):(?P<first>\d+)(?:-(?P<last>\d+))?")


def kinds_named(text: str | None) -> set[str]:
    if text is None:
        return set()
    names = {name.strip().replace("-", "_") for name in text.split(",")}
    if strangers := names - {*TITLES, "any"}:
        raise unknown("kind of finding", min(strangers), [*TITLES, "any"])
    return set(TITLES) if "any" in names else names


def read_accepted(path: Path) -> list[str]:
    try:
        lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    entries = [line.strip() for line in lines if line.strip() and not line.lstrip().startswith("#")]
    if strange := next((line for line in entries if not re.match(r"[0-9a-f]{12}\b", line)), None):
        raise InputError(f"{path} is no list of accepted findings: it has the line {strange[:60]!r}")
    return entries


def leave_out(report: Report, accepted: Sequence[str]) -> None:
    """Each line accepts one finding, so a further copy of a known duplicate is news."""
    left, findings = Counter(line[:12] for line in accepted), []
    for finding in report.findings:
        left[_key(finding)] -= 1
        if left[_key(finding)] < 0:
            findings.append(finding)
    report.accepted, report.findings = len(report.findings) - len(findings), findings


def accept(path: Path, accepted: Sequence[str], findings: Sequence[Finding]) -> None:
    """It quotes no text of the memory, so it can be committed where the memory is not."""
    new = (f"{_key(finding)}  {finding.kind}  {' '.join(finding.place.split())}" for finding in findings)
    try:
        path.write_text("\n".join([_HEADER, *accepted, *new, ""]), "utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def annotations(report: Report, source: str, failing: set[str]) -> Iterator[str]:
    """GitHub's workflow commands. It wants each path from the root of the checkout."""
    folder = Path(source) if os.path.isdir(source) else Path(source).parent  # noqa: PTH112 (a URL may be too long)
    for finding in report.findings:
        fields = {"title": f"memtend: {finding.kind}"}
        if place := _PLACE.fullmatch(finding.place):
            file = os.path.relpath(folder / place["file"], os.environ.get("GITHUB_WORKSPACE") or ".")
            fields = {
                "file": Path(file).as_posix(),
                "line": place["first"],
                "endLine": place["last"] or place["first"],
            } | fields
        named = ",".join(f"{key}={_escaped(value, ':,')}" for key, value in fields.items())
        see = f" (see {', '.join(quote.place for quote in finding.kept[:3])})" * bool(finding.kept)
        yield f"::{'error' if finding.kind in failing else 'warning'} {named}::{_escaped(finding.reason + see)}"


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(sign):02X}" if sign in f"%\r\n{also}" else sign for sign in text)


def _key(finding: Finding) -> str:
    """It stays the same when lines above the finding come or go."""
    place = _PLACE.fullmatch(finding.place)
    return digest(finding.kind, place["file"] if place else finding.note.id, *finding.note.text.split())[:12]
