"""Lines and blocks that another place says again. A repeated section is one finding."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from memtend.tending.rot.parts import Part
from memtend.tending.rot.survey import Spot, Survey, runs

Survivors = Mapping[Part, Sequence[Part]]
"""For a line, those that say all of it, the best first."""

_ASKED = 3  # neighbours of a line
_SHARED, _COSINE = 0.5, 0.75  # a neighbour with neither is not worth the judge's time
_TERMS_ALONE = 3  # with fewer, a line means what its place makes of it
_TERMS_OF_A_BLOCK = 6
_SECTION = 3  # lines


def verbatim_blocks(survey: Survey) -> None:
    """They need no judge, and are taken first: a copy of a log is a duplicate before it is a log."""
    same: dict[str, list[Part]] = defaultdict(list)
    for line in survey.lines:
        same[_wording(line)].append(line)
    survivors = {line: _usable(survey, line, same[_wording(line)][:20]) for line in survey.lines}
    _claim_repeats(survey, survivors, least=_SECTION)


def repeats(survey: Survey) -> None:
    free = [line for line in survey.lines if survey.may_go(line)]
    likely = {line: _likely(survey, line) for line in free}
    survey.ask((line, other) for line, others in likely.items() for other in others if _for_the_judge(line, other))
    survivors = {
        line: _usable(survey, line, [other for other in others if _covers(survey, other, line)])
        for line, others in likely.items()
    }
    _claim_repeats(survey, survivors, least=1)


def _likely(survey: Survey, line: Part) -> list[Part]:
    near = (n for n in survey.neighbours(line) if n.shared >= _SHARED or n.cosine >= _COSINE)
    return _usable(survey, line, [n.part for n in near])[:_ASKED]


def _for_the_judge(one: Part, other: Part) -> bool:
    return "code" not in (one.shape, other.shape) and _wording(one) != _wording(other)


def _covers(survey: Survey, survivor: Part, copy: Part) -> bool:
    if not _for_the_judge(survivor, copy):
        return _wording(survivor) == _wording(copy)
    older, relation = survey.relation(survivor, copy)
    return bool(relation.covers if older is copy else relation.covered)


def _usable(survey: Survey, line: Part, others: Sequence[Part]) -> list[Part]:
    def stands_in(other: Part) -> bool:
        role = survey.role[line]
        happened_twice = line.at and other.at and line.at != other.at and role.done + role.passing > 0.5
        unloads = line.file in survey.loaded and other.file not in survey.loaded
        against = survey.objection(other, line)
        return not (happened_twice or unloads or (against and against.final))

    return [other for other in others if other is not line and survey.stays(other) and stands_in(other)]


def _claim_repeats(survey: Survey, survivors: Survivors, *, least: int) -> None:
    """Whole blocks come first, so that two copies of a section do not each lose half of their lines."""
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
        found = {line: other for line in lines if (other := survivor(line, block))}
        if len(found) == len(lines) and _stands_alone(survey, block, found, survivors):
            chosen |= found
            kept.update(found.values())
    for root in survey.roots:
        for run in runs(root, lambda part: all(line in chosen for line in part.statements)):
            lines = [line for part in run for line in part.statements]
            if len(lines) >= least:
                survey.claim(_spot(survey, run, {line: chosen[line] for line in lines}))


def _may_stand_in(survey: Survey, other: Part, line: Part) -> bool:
    """What is on its way to the archive takes only other entries of a log along."""
    return other not in survey.taken or survey.role[line].lasting < 0.5


def _share_repeated(part: Part, survivors: Survivors) -> float:
    lines = part.statements[:50]
    return sum(bool(survivors.get(line)) for line in lines) / len(lines)


def _stands_alone(survey: Survey, block: Part, found: Mapping[Part, Part], survivors: Survivors) -> bool:
    """Whether it can go without its neighbours: a step cannot, nor a few words that their heading completes."""
    if not block.states:
        terms = {term for line in found for term in line.terms}
        return len(terms) >= _TERMS_OF_A_BLOCK or all(len(line.terms) >= _TERMS_ALONE for line in found)
    parent, other = block.parent, found[block]
    assert parent
    if block.shape == "code":  # the words around it would lead to nothing
        return False
    beside = sum(
        any(other.parent and other.parent.holds(o) for o in survivors.get(line, ())) for line in parent.statements[:50]
    )
    if beside >= 2 and other.parent is not parent:
        return True
    is_step = block.numbered and survey.role[block].open < 0.5
    return len(block.terms) >= _TERMS_ALONE and not is_step and block.shape != "row"


def _spot(survey: Survey, run: list[Part], found: Mapping[Part, Part]) -> Spot:
    verbatim = all(_wording(line) == _wording(other) for line, other in found.items())
    what = "it" if len(found) == 1 else f"these {len(found)} lines"
    reason = f"another place says all of {what}" + ", word for word" * verbatim
    doubts = [against.reason for line, other in found.items() if (against := survey.objection(other, line))]
    certain = verbatim and not doubts and _is_second_copy(run, found)
    return Spot("duplicate", run, "; ".join([reason, *doubts[:1]]), list(dict.fromkeys(found.values())), False, certain)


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


def _wording(line: Part) -> str:
    return " ".join(line.text.split()).removesuffix(".")
