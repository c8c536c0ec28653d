"""Lines and blocks that another place says again. A repeated section is one finding."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from memtend.tending.rot.parts import Part
from memtend.tending.rot.survey import Spot, Survey, runs
from memtend.tending.rot.wording import (
    exactly_differs,
    lacking_words,
    lacks_a_figure,
    opposite_places,
    same_words,
    wording,
)

Survivors = Mapping[Part, Sequence[Part]]
"""For a line, those that say all of it, the best first."""

_SAME_MATTER, _COSINE = 0.66, 0.8  # the least cosine of a copy, and that of one which shares few words
_SHARED = 0.55  # of a line's words
_NEARLY_ALL = 0.75  # with this share, the judge need only see no conflict
_OTHER_ROLE = 0.5  # a difference in probability
_LONGEST = 40  # lines of a reworded block
_WORTH_A_LINK = 200  # bytes
_TERMS_ALONE = 3  # with fewer, a line means what its place makes of it
_TERMS_OF_A_BLOCK = 6
_SECTION = 3  # lines


def verbatim_blocks(survey: Survey) -> None:
    """They need no judge, and are taken first: a copy of a log is a duplicate before it is a log."""
    same: dict[str, list[Part]] = defaultdict(list)
    for line in survey.lines:
        same[wording(line)].append(line)
    survivors = {line: _usable(survey, line, same[wording(line)][:20]) for line in survey.lines}
    _claim_repeats(survey, survivors, {}, least=_SECTION)


def repeats(survey: Survey) -> None:
    free = [line for line in survey.lines if survey.may_go(line)]
    likely = {line: _likely(survey, line) for line in free}
    plain = {line: [o for o in others if _plainly_covers(survey, o, line)] for line, others in likely.items()}
    asked = {line: others[0] for line, others in likely.items() if others and not plain[line] and line.shape != "code"}
    asked = {line: other for line, other in asked.items() if _worth_asking(survey, other, line)}
    survey.ask(asked.items())
    survivors = plain | {line: [other] for line, other in asked.items() if _covers(survey, other, line)}
    only_with: dict[Part, Part] = {}
    for block in reversed([part for root in survey.roots for part in root.walk()]):
        if _SECTION <= len(block.statements) <= _LONGEST and block.shape != "file":
            survivors |= (loose := _reworded(survey, block, survivors))
            only_with |= dict.fromkeys(loose, block)
    _claim_repeats(survey, survivors, only_with, least=1)


def _likely(survey: Survey, line: Part) -> list[Part]:
    near = [
        n.part
        for n in survey.neighbours(line)
        if (n.part.shape == "code") == (line.shape == "code")
        and n.cosine >= _SAME_MATTER
        and not lacks_a_figure(line, n.part.terms_in_place)
        and _same_role(survey, n.part, line)
    ]
    return _usable(survey, line, sorted(near, key=lambda other: -_share(survey, line, other)))


def _same_role(survey: Survey, survivor: Part, copy: Part) -> bool:
    """A rule does not go for a log entry that mentions it, nor a to-do for a line that does not ask for it."""
    kept, gone = survey.role[survivor], survey.role[copy]
    return abs(gone.open - kept.open) < _OTHER_ROLE and gone.lasting - kept.lasting < _OTHER_ROLE


def _share(survey: Survey, line: Part, other: Part) -> float:
    return survey.share(line.terms, other.terms_in_place)


def _plainly_covers(survey: Survey, survivor: Part, copy: Part) -> bool:
    if same_words(survivor, copy):
        return True
    return copy.terms <= survivor.terms_in_place and _has_its_words(survey, survivor, copy)


def _worth_asking(survey: Survey, survivor: Part, copy: Part) -> bool:
    """The judge takes most of an audit's time."""
    least = _SHARED if survey.cosine(copy, survivor) >= _COSINE else _NEARLY_ALL
    return _share(survey, copy, survivor) >= least and "row" not in (survivor.shape, copy.shape)


def _covers(survey: Survey, survivor: Part, copy: Part) -> bool:
    older, relation = survey.relation(survivor, copy)
    if relation.covers if older is copy else relation.covered:
        return True
    return not relation.ends and _has_its_words(survey, survivor, copy)


def _has_its_words(survey: Survey, survivor: Part, copy: Part) -> bool:
    # Lines of one list, and rows, are alike in form and differ in substance.
    if survivor.parent is copy.parent or not {"row", "code"}.isdisjoint((survivor.shape, copy.shape)):
        return False
    return _share(survey, copy, survivor) >= _NEARLY_ALL and not exactly_differs(survivor, copy)


def _reworded(survey: Survey, block: Part, survivors: Survivors) -> dict[Part, list[Part]]:
    """If half of a block is said again in one other place, its other lines need only have most of their words there."""
    homes = Counter(
        home for line in block.statements for home in dict.fromkeys(o.parent for o in survivors.get(line, ()))
    )
    home, count = next(iter(homes.most_common(1)), (None, 0))
    if not home or count < max(2, len(block.statements) / 2) or home.holds(block) or block.holds(home):
        return {}
    found, terms = {}, home.all_terms.union(*(line.terms_in_place for line in home.statements[:_LONGEST]))
    for line in (line for line in block.statements if not survivors.get(line)):
        options = _usable(survey, line, [o for o in home.statements[:_LONGEST] if o.shape != "code"])
        best = max(options, key=partial(survey.cosine, line), default=None)
        if not best or line.shape == "code" or lacks_a_figure(line, terms) or survey.relation(best, line)[1].ends:
            return {}
        if survey.share(line.terms, terms) < (_SHARED if survey.cosine(line, best) < _COSINE else _SHARED / 2):
            return {}
        found[line] = [best]
    return found


def _usable(survey: Survey, line: Part, others: Sequence[Part]) -> list[Part]:
    def stands_in(other: Part) -> bool:
        role = survey.role[line]
        happened_twice = line.at and other.at and line.at != other.at and role.done + role.passing > 0.5
        unloads = line.file in survey.loaded and other.file not in survey.loaded
        against = survey.objection(other, line)
        return not (happened_twice or unloads or opposite_places(line, other) or (against and against.final))

    return [other for other in others if other is not line and survey.stays(other) and stands_in(other)]


def _claim_repeats(survey: Survey, survivors: Survivors, only_with: Mapping[Part, Part], *, least: int) -> None:
    """Whole blocks come first, so that two copies of a section do not each lose half of their lines.

    A line in `only_with` goes only together with that block.
    """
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
    return other not in survey.taken or survey.role[line].done + survey.role[line].passing >= 0.5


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
