"""Turns what was found into the records of fixes, which a person can approve and undo."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote

from memtend.language import secrets
from memtend.records.index import digest
from memtend.records.plain import to_plain
from memtend.tending.report import tokens_in
from memtend.tending.rot.entities import Twin
from memtend.tending.rot.parts import Part
from memtend.tending.rot.references import Dead
from memtend.tending.rot.survey import Spot
from memtend.tending.rot.tallies import Tally
from memtend.tending.source import Fix, Record
from memtend.tending.stores.archives import archive_of
from memtend.tending.stores.layout import mark
from memtend.tending.stores.markdown import MarkdownFolder
from memtend.tending.stores.markdown_limits import loaded, overflows
from memtend.tending.stores.mcp_file import McpMemoryFile
from memtend.tending.stores.planned import Planned

Files = MarkdownFolder | McpMemoryFile
_BLOCK = 3  # lines; fewer are left to the cycle, if it is certain of them
_SHOWN = 300  # characters
_INDENT = re.compile(r"\s*(?:[-*+] |\d+[.)] )?")
_HEADING = re.compile(r" {0,3}(#{1,6}) ")


def of_spot(source: Files, spot: Spot) -> Iterator[Record]:
    first, lines = spot.parts[0], spot.statements
    covers = _records(lines)
    needs = tuple(dict.fromkeys(need for line in spot.evidence for need in _needs(source, line)))
    if isinstance(source, McpMemoryFile):
        planned = Planned(spot.kind, first.file, "observations", covers, needs=needs)
        place, saved, result = (
            place_of(first.file, first.start, spot.parts[-1].end),
            _tokens(p.written for p in lines),
            "",
        )
    else:
        page = source.documents[first.file]
        span = range(first.start, spot.parts[-1].end)
        archive = archive_of(first.file, source.folder) if spot.archive else ""
        old = page.lines[span.start : span.stop]
        new = _link(spot.parts, old, archive) if archive else _blank_between(page.lines, span)
        planned = Planned(spot.kind, first.file, "lines", page.edits.address(span), new, archive, needs)
        written = [n for n in span if re.search(r"[^\s*_-]", page.lines[n])]
        place, result = place_of(first.file, written[0], written[-1] + 1), "\n".join(new).strip()
        saved = _tokens(old) - _tokens(new)
    holds = [line.record.hold for line in lines if line.record and "cites" in line.record.hold]
    is_block = len(lines) >= _BLOCK and (spot.kind != "duplicate" or any(part.children for part in spot.parts))
    fix = Fix(
        spot.kind,
        "; ".join([spot.reason, *holds[:1]]),
        result=result,
        certain=spot.certain,
        covers=covers,
        kept=tuple(quoted(line) for line in spot.evidence),
        tokens=saved,
        claims=(*covers, *_records(spot.evidence)) if len(lines) > 1 else (),
        leads=is_block,
    )
    if saved > 0:
        yield from offer(source, planned, place, fix)


def of_twin(source: McpMemoryFile, file: str, twin: Twin) -> Iterator[Record]:
    gone, kept = twin.gone, twin.kept
    is_copy = gone.name == kept.name
    planned = Planned("duplicate_entity", file, "merge_copy" if is_copy else "merge", (gone.key, kept.key))
    other = Record(kept.key, f"{kept.name} ({kept.type})", place=f"{file}:{kept.line}")
    moved = [str(said) for said in gone.said if said not in kept.said]
    fix = Fix(
        "duplicate_entity",
        twin.reason,
        certain=twin.certain,
        kept=(other,),
        tokens=max(0, tokens_in(gone.slot.text or "") - _tokens(moved)),
        claims=tuple(gone.observations if is_copy else source.documents[file].relations_of(gone.name)),
        leads=is_copy,
    )
    return offer(source, planned, f"{file}:{gone.line}", fix)


def of_overflow(source: MarkdownFolder, file: str) -> Iterator[Record]:
    page = source.documents[file]
    if page.limit and overflows(page.lines, page.limit):
        seen = loaded(page.lines, page.limit)
        reason = f"{file} is past {page.limit} from here on; what the other fixes leave over moves to a linked file"
        planned = Planned("index_overflow", file, "fit", (digest(page.text),))
        offers = offer(source, planned, f"{file}:{seen + 1}", Fix("index_overflow", reason, tokens=0))
        yield from (record for record in offers if record.original["texts"])


def of_moves(source: MarkdownFolder, moved: Sequence[Dead]) -> Iterator[Record]:
    """They stand in one line."""
    file, number = moved[0].part.file, moved[0].line
    page = source.documents[file]
    new = page.lines[number]
    for dead in moved:
        new = (dead.moved_to or "").join(
            re.split(rf"(?:(?<=\./)|(?<![\w./-])){re.escape(dead.name)}(?![\w/-]|\.\w)", new)
        )
    planned = Planned("dead_reference", file, "lines", page.edits.address(range(number, number + 1)), (new,))
    reason = "; ".join(dead.reason for dead in moved)
    fix = Fix("dead_reference", reason, result=new.strip(), covers=_records([moved[0].part]), tokens=0)
    return offer(source, planned, f"{file}:{number + 1}", fix)


def of_tallies(source: MarkdownFolder, outdated: Sequence[tuple[Tally, Tally]]) -> Iterator[Record]:
    """They stand in one note. Only the numbers change, since the rest of it may well be true."""
    line = outdated[0][0].line
    page, span = source.documents[line.file], range(line.start, line.children[0].start if line.children else line.end)
    new = old = "\n".join(page.lines[span.start : span.stop])
    for tally, last in outdated:
        new = re.sub(rf"(?<![\w.,]){tally.number}(?=\+?\**\s+\**{re.escape(tally.things)})", last.number, new)
    evidence = list(dict.fromkeys(last.line for _, last in outdated))
    needs = tuple(need for later in evidence for need in _needs(source, later))
    planned = Planned("outdated", line.file, "lines", page.edits.address(span), tuple(new.split("\n")), needs=needs)
    reason = "; ".join(f"a later line counts {last.number} {last.things}, not {one.number}" for one, last in outdated)
    covers, kept = _records([line]), tuple(map(quoted, evidence))
    fix = Fix("outdated", reason, result=new.strip(), covers=covers, kept=kept, tokens=0, claims=covers)
    if new != old:
        yield from offer(source, planned, f"{line.file}:{line.start + 1}", fix)


def quoted(line: Part) -> Record:
    text = secrets.masked(line.written)[:_SHOWN]
    return Record(line.record.id if line.record else "", text, at=line.at, place=f"{line.file}:{line.start + 1}")


def offer(source: Files, planned: Planned, place: str, fix: Fix) -> Iterator[Record]:
    source.planned[planned.id] = planned
    if record := source.documents[planned.file].locate(planned):
        yield replace(record, place=place, fix=replace(fix, planned=to_plain(planned)))


def _records(lines: Sequence[Part]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line.record.id for line in lines if line.record))


def _needs(source: Files, line: Part) -> Iterator[tuple[str, str]]:
    if isinstance(source, McpMemoryFile):
        yield from ((line.file, id) for id in _records([line]))
    else:
        own = source.documents[line.file].lines[line.start : line.children[0].start if line.children else line.end]
        yield from ((line.file, mark(text)) for text in own if text.strip())


def _link(parts: Sequence[Part], old: Sequence[str], archive: str) -> tuple[str, ...]:
    """What takes the place of archived lines: a heading for sections, and an entry for the entries of a list."""
    first, link = parts[0], f"[archived]({quote(archive.rpartition('/')[2])})"
    count = sum(len(part.statements) for part in parts)
    if first.shape == "section":
        level = heading[1] if (heading := _HEADING.match(old[0])) else "#" * (1 + ("-" in old[1]))
        line = f"{level} {first.written}{f', and {len(parts) - 1} more' * (len(parts) > 1)} ({link})"
    else:
        opening = (found[0] if (found := _INDENT.match(old[0])) else "") * (first.shape == "item")
        title = first.text.removesuffix(":")[:60] if first.children and len(parts) == 1 else ""
        line = f"{opening}{title or ('1 entry' if count == 1 else f'{count} entries')} ({link})"
    return (line, *[""] * (not old[-1].strip()))


def _blank_between(lines: Sequence[str], span: range) -> tuple[str, ...]:
    """Keeps the lines on both sides from running together."""
    text_above = span.start > 0 and lines[span.start - 1].strip()
    return ("",) if text_above and not lines[span.stop - 1].strip() and span.stop < len(lines) else ()


def place_of(file: str, start: int, end: int) -> str:
    return f"{file}:{start + 1}" + f"-{end}" * (end > start + 1)


def _tokens(lines: Iterable[str]) -> int:
    return tokens_in("".join(f"{line}\n" for line in lines))
