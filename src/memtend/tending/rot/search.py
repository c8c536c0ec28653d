"""Looks for every kind of rot in a source that is made of files."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from memtend.language.marks import marks
from memtend.tending.mirroring import Mirrored
from memtend.tending.report import Finding, Quote
from memtend.tending.rot import offers
from memtend.tending.rot.endings import endings
from memtend.tending.rot.entities import twins
from memtend.tending.rot.models import MirrorModels
from memtend.tending.rot.offers import Files
from memtend.tending.rot.parts import Part
from memtend.tending.rot.reading import read_graph, read_page
from memtend.tending.rot.references import Dead, dead_references, page_name
from memtend.tending.rot.repeats import repeats, verbatim_blocks
from memtend.tending.rot.repository import Repository
from memtend.tending.rot.snapshots import snapshots
from memtend.tending.rot.stale import finished_entities, passed_plans, passing_lines, stale_blocks
from memtend.tending.rot.survey import Survey
from memtend.tending.rot.tallies import Tally, outdated_tallies
from memtend.tending.session import Session
from memtend.tending.source import NOT_READ_IN_FULL, Notice, Record
from memtend.tending.stores.markdown import MarkdownFolder
from memtend.tending.stores.markdown_index import link_target
from memtend.tending.stores.mcp_file import McpMemoryFile

MAX_LINES = 20_000
# Each leaves alone what those before it have found.
_BLOCKS, _LINES = (verbatim_blocks, stale_blocks, snapshots), (endings, passed_plans, passing_lines, repeats)
# An entity is read when it is asked for, so its history costs little and its observations are its own.
_IN_GRAPHS = (endings, passed_plans, passing_lines)


@dataclass
class Found:
    fixes: list[Record] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """Those that have no fix."""
    notices: list[Notice] = field(default_factory=list)
    remaining: int = 0
    errors: list[str] = field(default_factory=list)


def search(
    session: Session, source: Files, mirrored: Mirrored, reserve: Callable[[Survey], None], *, dry_run: bool
) -> Found:
    """`reserve` marks the lines that are spoken for."""
    found = Found()
    repository = source.repo and Repository(source.repo)
    with session.read() as (_, mirrors):
        owners = {memory_id: owner for owner, memory_id in mirrors.memories(session.mirror).items()}
    for memory_id, records in mirrored.items():
        owner = owners[memory_id]
        roots = _roots(source, owner)
        if (size := sum(len(root.statements) for root in roots)) > MAX_LINES:
            message = f"{owner} has {size:,} lines; past {MAX_LINES:,}, only its notes are compared, not its documents"
            found.notices.append(Notice(NOT_READ_IN_FULL, message))
            continue
        models = MirrorModels(session, memory_id, dry_run=dry_run)
        survey = Survey(roots, session.context.now(), models.relate_lines, models.vectors_of if models.reads else None)
        reserve(survey)
        found.fixes += _in_markdown(source, survey, records) if isinstance(source, MarkdownFolder) else ()
        found.fixes += _in_graph(source, survey, records) if isinstance(source, McpMemoryFile) else ()
        found.findings += _logs_in_graph(survey, memory_id) if isinstance(source, McpMemoryFile) else ()
        _references(source, survey, repository or None, memory_id, found)
        found.remaining += models.remaining
        found.errors += models.errors
    return found


def _roots(source: Files, owner: str) -> list[Part]:
    if isinstance(source, McpMemoryFile):
        return [read_graph(file, graph) for file, graph in source.documents.items()]
    return [read_page(page) for page in source.documents.values() if page.owner == owner and not page.is_left_alone]


def _in_markdown(source: MarkdownFolder, survey: Survey, records: Mapping[str, Record]) -> Iterator[Record]:
    survey.loaded = frozenset(file for file, page in source.documents.items() if page.always_loaded)
    masked = {(fix.original["file"], number) for fix in source.fixes() for number in _numbers(fix.place)}
    for line in survey.lines:
        has_a_secret = any((line.file, number) in masked for number in range(line.start, line.end))
        cited = line.record and any("cites" in route for route in line.record.reach.routes)
        if has_a_secret or cited or link_target(line.written) or "archived](" in line.written:
            survey.pointers |= set() if has_a_secret or cited or line in survey.spared else {line}
            survey.spared.add(line)
    _look(survey, records, _BLOCKS)
    # A count is brought up to date, not removed: the line that has the new one may be on its way to the archive.
    counts: dict[Part, list[tuple[Tally, Tally]]] = defaultdict(list)
    for tally, last in outdated_tallies(survey):
        counts[tally.line].append((tally, last))
    for line, outdated in counts.items():
        survey.needed.update([line, *(last.line for _, last in outdated)])
        survey.unread.add(line)
    _look(survey, records, _LINES)
    for spot in survey.spots:
        yield from offers.of_spot(source, spot)
    for outdated in counts.values():
        yield from offers.of_tallies(source, outdated)
    for root in survey.roots:
        yield from offers.of_overflow(source, root.file)


def _in_graph(source: McpMemoryFile, survey: Survey, records: Mapping[str, Record]) -> Iterator[Record]:
    mirrored = {record.id for record in records.values()}
    for root in survey.roots:
        found = [twin for twin in twins(source.documents[root.file]) if mirrored >= set(twin.gone.observations)]
        copies = {id for twin in found if twin.gone.name == twin.kept.name for id in twin.gone.observations}
        survey.unread.update(line for line in root.statements if line.record and line.record.id in copies)
        yield from (record for twin in found for record in offers.of_twin(source, root.file, twin))
    _look(survey, records, _IN_GRAPHS)
    for spot in survey.spots:
        yield from offers.of_spot(source, spot)


def _logs_in_graph(survey: Survey, memory_id: str) -> Iterator[Finding]:
    """A graph has no archive, and finished work is never deleted, so these are only reported."""
    for entity, kind in finished_entities(survey):
        quote = Quote("", entity.text, f"{entity.file}:{entity.start + 1}", entity.at)
        what = "finished work" if kind == "finished_log" else "the state of one day"
        yield Finding(kind, "read", memory_id, quote, f"most of this entity records {what}")


def _look(survey: Survey, records: Mapping[str, Record], steps: Sequence[Callable[[Survey], None]]) -> None:
    mirrored = {record.id for record in records.values()}
    survey.unread.update(line for line in survey.lines if line.record and line.record.id not in mirrored)  # erased
    for step in steps:
        step(survey)


def _references(source: Files, survey: Survey, repository: Repository | None, memory_id: str, found: Found) -> None:
    pages = None
    if isinstance(source, MarkdownFolder) and source.is_folder:
        pages = {
            page_name(name) for file, page in source.documents.items() for name in (file, page.front.get("name", ""))
        }
    by_line: dict[tuple[str, int], list[Dead]] = defaultdict(list)
    for root in survey.roots if repository or pages else ():
        lines = source.documents[root.file].lines if isinstance(source, MarkdownFolder) else []
        for dead in dead_references(root, lines, repository, pages):
            in_a_spot = dead.part.statements and all(line in survey.taken for line in dead.part.statements)
            if not (in_a_spot or dead.part in survey.unread or marks(dead.part.written).withdrawn):
                by_line[root.file, dead.line].append(dead)
    for (file, number), own in _joined_in_drawings(by_line).items():
        part = own[0].part
        editable = part not in survey.needed and part not in survey.spared and all(dead.moved_to for dead in own)
        if isinstance(source, MarkdownFolder) and editable:
            found.fixes += offers.of_moves(source, own)
            continue
        text = source.documents[file].lines[number].strip() if isinstance(source, MarkdownFolder) else part.written
        quote = Quote(
            part.record.id if part.record else "", text, offers.place_of(file, number, own[-1].line + 1), part.at
        )
        found.findings.append(Finding("dead_reference", "read", memory_id, quote, "; ".join(d.reason for d in own)))


def _joined_in_drawings(by_line: Mapping[tuple[str, int], list[Dead]]) -> dict[tuple[str, int], list[Dead]]:
    """Lines that follow one another in a drawing of folders are one finding."""
    joined: dict[tuple[str, int], list[Dead]] = {}
    run: list[Dead] = []
    for place, own in by_line.items():
        follows = run and run[-1].part is own[0].part and run[-1].line + 1 == own[0].line
        if follows and own[0].part.shape == "code" and not any(dead.moved_to for dead in (*run, *own)):
            run += own
        else:
            joined[place] = run = list(own)
    return joined


def _numbers(place: str) -> range:
    first, _, last = place.rpartition(":")[2].partition("-")
    return range(int(first) - 1, int(last or first))
