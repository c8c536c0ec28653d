"""Lines and blocks that another place says again. A repeated section is one finding."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from memtend.tending.rot.likeness import Copies, copies, usable
from memtend.tending.rot.parts import Part
from memtend.tending.rot.survey import Spot, Survey, runs
from memtend.tending.rot.wording import lacking_words, same_words, wording

_WORTH_A_LINK = 200  # bytes
_TERMS_OF_A_LINE, _TERMS_OF_A_BLOCK = 3, 6  # with fewer, it means what its place makes of it
_SECTION = 3  # lines


def verbatim_blocks(survey: Survey) -> None:
    """They need no judge, and are taken first: a copy of a log is a duplicate before it is a log."""
    same: dict[str, list[Part]] = defaultdict(list)
    for line in survey.lines:
        same[wording(line)].append(line)
    survivors = {line: usable(survey, line, same[wording(line)][:20]) for line in survey.lines}
    alone = {line for line in survey.lines if len(line.terms) >= _TERMS_OF_A_LINE}
    _claim_repeats(survey, Copies(survivors, alone), least=_SECTION)


def repeats(survey: Survey) -> None:
    _claim_repeats(survey, copies(survey), least=1)


def _claim_repeats(survey: Survey, repeated: Copies, *, least: int) -> None:
    """Whole blocks come first, so that two copies of a section do not each lose half of their lines."""
    survivors, only_with = repeated.survivors, repeated.only_with
    blocks = [part for root in survey.roots for part in root.walk() if part.statements and part.shape != "file"]
    places = {part: number for number, part in enumerate(blocks)}
    chosen: dict[Part, Part] = {}
    kept: set[Part] = set()

    def survivor(line: Part, block: Part) -> Part | None:
        options = (o for o in survivors.get(line, ()) if not block.holds(o) and o not in chosen)
        return next((o for o in options if _may_stand_in(survey, o, line)), None)

    def turn(part: Part) -> tuple[object, ...]:
        repeated = max(_share_repeated(holder, survivors) for holder in (part, part.parent) if holder)
        when = part.at.timestamp() if part.at else float("inf")
        return -len(part.statements), part.file in survey.loaded, when, repeated < 0.5, -places[part]

    candidates = [part for part in blocks if all(survivors.get(line) for line in part.statements)]
    for block in sorted(candidates, key=turn):
        lines = block.statements
        if block.is_title or any(line in chosen or line in kept or not survey.may_go(line) for line in lines):
            continue
        if not all(block.holds(only_with.get(line, line)) for line in lines):
            continue
        found = {line: other for line in lines if (other := survivor(line, block))}
        if len(found) == len(lines) and _stands_alone(survey, block, found, repeated):
            chosen |= found
            kept.update(found.values())
    for root in survey.roots:
        for run in runs(root, lambda part: all(line in chosen for line in part.statements)):
            lines = [line for part in run for line in part.statements]
            if len(lines) >= least:
                survey.claim(_spot(survey, run, {line: chosen[line] for line in lines}))


def _may_stand_in(survey: Survey, other: Part, line: Part) -> bool:
    """What is on its way to the archive takes only other entries of a log along."""
    return other not in survey.taken or survey.role[line].done + survey.role[line].passing >= 0.5


def _share_repeated(part: Part, survivors: Mapping[Part, Sequence[Part]]) -> float:
    lines = part.statements[:50]
    return sum(bool(survivors.get(line)) for line in lines) / len(lines)


def _stands_alone(survey: Survey, block: Part, found: Mapping[Part, Part], repeated: Copies) -> bool:
    """Whether it can go without its neighbours: a step cannot, nor a few words that their heading completes."""
    if len(found) > 1:
        is_plain = any(line in repeated.alone or line in repeated.only_with for line in found)
        is_verbatim = all(same_words(line, other) for line, other in found.items())
        return is_plain or (is_verbatim and len(block.all_terms) >= _TERMS_OF_A_BLOCK)
    ((line, other),) = found.items()
    if not block.states:
        return line in repeated.alone or (line.shape == "code" and len(line.terms) >= _TERMS_OF_A_BLOCK)
    if line.shape == "code" or not (line.parent and other.parent):  # the words around code would lead to nothing
        return False
    beside = sum(any(map(other.parent.holds, repeated.survivors.get(one, ()))) for one in line.parent.statements[:50])
    if same_words(line, other) and beside >= 2 and other.parent is not line.parent:
        return True
    is_step = line.numbered and survey.role[line].open < 0.5
    is_a_cell = line.shape == "row" and other.shape != "row"  # a table is read as a whole
    return line in repeated.alone and len(line.terms) >= _TERMS_OF_A_LINE and not is_step and not is_a_cell


def _spot(survey: Survey, run: list[Part], found: Mapping[Part, Part]) -> Spot:
    verbatim = all(same_words(line, other) for line, other in found.items())
    what = "it" if len(found) == 1 else f"these {len(found)} lines"
    reason = f"another place says all of {what}" + ", word for word" * verbatim
    there = {term for other in found.values() for term in other.terms_in_place}
    lacking = list(dict.fromkeys(word for line in found for word in lacking_words(line, there)))
    if lacking:
        reason = f"another place says {what} in other words, without: {', '.join(lacking[:8])}"
    # What may lose a shade of meaning is kept in the archive, if it is longer than the link would be.
    archive = bool(lacking) and len(found) > 1 and sum(len(line.text.encode()) for line in found) >= _WORTH_A_LINK
    doubts = [against.reason for line, other in found.items() if (against := survey.objection(other, line))]
    certain = verbatim and not doubts and _is_second_copy(run, found)
    evidence = list(dict.fromkeys(found.values()))
    return Spot("duplicate", run, "; ".join([reason, *doubts[:1]]), evidence, archive, certain)


def _is_second_copy(run: list[Part], found: Mapping[Part, Part]) -> bool:
    """Whole sections, under the same headings and dates, with their lines in the same order."""
    alike = all(
        (line.at, line.file, line.written) == (other.at, other.file, other.written)
        and [part.written for part in line.above] == [part.written for part in other.above]
        and not (line.record and line.record.hold)
        for line, other in found.items()
    )
    in_order = all(found[a].start < found[b].start for part in run for a, b in pairwise(part.statements))
    return alike and in_order and all(part.shape == "section" and not _has_empty_parts(part) for part in run)


def _has_empty_parts(section: Part) -> bool:
    return any(not part.statements for part in section.walk())
