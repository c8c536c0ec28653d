"""A checked proposal about files, as the records of fixes. The first of them holds what makes them all again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memtend.jobs.proposals.checking import Checked, Passage
from memtend.records.index import digest
from memtend.records.proposal import Refused
from memtend.tending.proposals.places import Place, Places
from memtend.tending.report import Kind, tokens_in
from memtend.tending.rot import offers
from memtend.tending.rot.entities import Twin
from memtend.tending.rot.survey import Spot
from memtend.tending.source import Fix, Record
from memtend.tending.stores.layout import mark
from memtend.tending.stores.markdown import MarkdownFolder
from memtend.tending.stores.mcp_file import McpMemoryFile
from memtend.tending.stores.planned import PLANNED, Planned
from memtend.tending.stores.text_files import split_lines

_SHOWN = 300  # characters


def records_of(places: Places, checked: Checked[Place], reason: str, *, certain: bool) -> list[Record]:
    source, action = places.source, checked.proposal.action
    if not checked.edits:
        return [_remark(checked, reason)]
    if isinstance(source, McpMemoryFile) and action == "merge" and not checked.proposal.wording:
        return list(_entity_merges(source, checked.targets, reason))
    if isinstance(source, McpMemoryFile) and action != "retire":
        raise Refused("in a graph, observations can be retired or flagged, and whole entities merged with no wording")
    if checked.proposal.to:
        raise Refused("lines move to their file's archive; leave out `to`")
    for target in checked.targets:
        _require_editable(target)
    if any(passage.place.anchor.shape == "entity" for passage in checked.evidence):
        raise Refused("cite observations as evidence, not a whole entity")
    # A move loses nothing, so it needs no line to stay where it is.
    evidence = [part for passage in checked.evidence if action != "move" for part in passage.place.parts]
    if isinstance(source, MarkdownFolder) and action in ("merge", "rewrite"):
        found = list(_rewordings(source, checked, reason))
    else:
        spot = Spot(checked.kind, checked.targets[0].place.whole, reason, evidence, action == "move", certain)
        found = list(offers.of_spot(source, spot))
    if not found:
        raise Refused("it would save nothing")
    # What the cycle would do to these lines gives way, or two changes would compete for them.
    claims = tuple(id for passage in (*checked.targets, *checked.evidence) for id in passage.place.records)
    return [replace(record, fix=replace(record.fix, claims=claims, leads=True)) for record in found if record.fix]


def _require_editable(target: Passage[Place]) -> None:
    place = target.place
    if place.anchor.shape == "entity":
        raise Refused("an entity is only merged or flagged; name its observations, as in FILE@VERSION:12.1-3")
    if cut := place.cut:
        what = {"code": "code block", "group": "list with its lead-in", "item": "list item"}.get(cut.shape, cut.shape)
        raise Refused(
            f"{place.label} is only part of the {what} at lines {cut.start + 1}-{cut.end}; "
            "take all of that, or whole items inside it, or flag the lines"
        )
    if target.text != place.written:
        raise Refused(f"{place.label} holds a credential, which is masked first; leave that line out")


def _remark(checked: Checked[Place], reason: str) -> Record:
    """A flag or a keep edits nothing, and lasts while its lines are there."""
    target, action = checked.targets[0], checked.proposal.action
    id = f"{PLANNED}{action}-{digest(checked.kind, list(target.place.anchor))[:12]}"
    kept = tuple(offers.quoted(passage.place.parts[0]) for passage in checked.evidence)
    claims = tuple(target.place.records) * (action == "keep")
    fix = Fix(checked.kind, reason, kept=kept, claims=claims, edits=False)
    return Record(id, target.text[:_SHOWN], target.owner, category=id, pinned=True, place=target.place.label, fix=fix)


def _entity_merges(source: McpMemoryFile, targets: Sequence[Passage[Place]], reason: str) -> Iterator[Record]:
    """Into the first."""
    if any(target.place.anchor.shape != "entity" for target in targets):
        raise Refused("in a graph only whole entities are merged; retire an observation as a duplicate")
    file = targets[0].place.anchor.file
    kept, *others = filter(None, (source.documents[file].entity(target.place.anchor.keys[0]) for target in targets))
    for gone in others:
        yield from offers.of_twin(source, file, Twin(gone, kept, reason))


def _rewordings(source: MarkdownFolder, checked: Checked[Place], reason: str) -> Iterator[Record]:
    """The wording takes the first target's place, and each other one goes only once the wording is there."""
    kind: Kind = checked.kind
    first, *others = (target.place for target in checked.targets)
    new = [line for line, _ in split_lines((checked.proposal.wording or "").strip("\r\n"))]
    if not new:
        raise Refused("merge needs a wording; if one of the places says it all, retire the others as duplicates")
    if any(sum(line.lstrip().startswith(fence) for line in new) % 2 for fence in ("```", "~~~")):
        raise Refused("the wording leaves a code fence open")
    file = first.anchor.file
    planned = Planned(kind, file, "lines", tuple(first.anchor.keys), tuple(new))
    saved = tokens_in(first.written) - tokens_in(result := "\n".join(new))
    yield from offers.offer(
        source, planned, first.label, Fix(kind, reason, "", result, False, (*first.records,), (), saved)
    )
    needs = tuple((file, mark(line)) for line in new if line.strip())
    for place in others:
        planned = Planned(kind, place.anchor.file, "lines", tuple(place.anchor.keys), needs=needs)
        kept = (Record("", result[:_SHOWN], place=first.label),)
        fix = Fix(kind, reason, covers=(*place.records,), kept=kept, tokens=tokens_in(place.written))
        yield from offers.offer(source, planned, place.label, fix)
