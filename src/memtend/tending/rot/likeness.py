"""Which lines say what another says. A long line shows that by itself; a short one needs the lines around it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memtend.language.terms import query_terms
from memtend.tending.rot.parts import Part
from memtend.tending.rot.survey import Survey
from memtend.tending.rot.wording import exactly_differs, lacks_a_figure, opposite_places, same_words
from memtend.tending.stores.markdown_index import link_target

# Likeness is the share of a line's words that the other has, plus their cosine.
_BY_ITSELF = ((6, 1.5), (4, 1.7))  # from this many terms on, the least likeness
_OF_A_TASK = 0.2  # less is asked of two to-dos, which mean the same wherever they stand
_AMONG_OTHERS = 1.35
_OF_A_BLOCK = 1.42
_SHARED = 0.58  # of the words of a line or a block
_SAID_THERE = 0.75
_TOUCHED = 0.3  # with less of its words in the other block, a line has a point of its own
_NEAR = 0.7  # unless it has this cosine with a line there
_OTHER_ROLE = 0.5  # a difference in probability
_LONGEST = 40  # lines of a block
_TERMS_OF_A_BLOCK = 8
_HOMES = 4


@dataclass
class Copies:
    survivors: dict[Part, list[Part]] = field(default_factory=dict)
    """For a line, those that say it, the best first."""
    alone: set[Part] = field(default_factory=set)
    """Lines that may go without their neighbours."""
    only_with: dict[Part, Part] = field(default_factory=dict)
    """Lines that go only together with this block."""


def copies(survey: Survey) -> Copies:
    found = Copies()
    likely = {line: _likely(survey, line) for line in survey.lines if survey.may_go(line)}
    # The judge takes most of an audit's time, and is asked only whether other words are another value.
    survey.ask((line, o[0]) for line, o in likely.items() if o and not line.terms <= o[0].terms_in_place)
    for line, others in likely.items():
        sure = [o for n, o in enumerate(others) if n == 0 or line.terms <= o.terms_in_place]
        found.survivors[line] = [other for other in sure if not survey.relation(other, line)[1].ends]
        if plain := [other for other in found.survivors[line] if _plain_by_itself(survey, other, line)]:
            found.survivors[line] = plain
            found.alone.add(line)
    for block in reversed([part for root in survey.roots for part in root.walk()]):
        if _is_block(block) and all(map(survey.may_go, block.statements)) and (home := _home(survey, block)):
            _add_block(survey, block, home, found)
    return found


def usable(survey: Survey, line: Part, others: Sequence[Part]) -> list[Part]:
    def stands_in(other: Part) -> bool:
        role = survey.role[line]
        happened_twice = line.at and other.at and line.at != other.at and role.done + role.passing > 0.5
        unloads = line.file in survey.loaded and other.file not in survey.loaded
        against = survey.objection(other, line)
        if happened_twice or unloads or (against and against.final):
            return False
        return not (opposite_places(line, other) or link_target(other.written))  # an index only points to its subject

    return [other for other in others if other is not line and survey.stays(other) and stands_in(other)]


def _likeness(survey: Survey, other: Part, line: Part) -> float:
    return survey.share(line.terms, other.terms_in_place) + survey.own_cosine(line, other)


def _likely(survey: Survey, line: Part) -> list[Part]:
    near = [
        other
        for other in (neighbour.part for neighbour in survey.neighbours(line))
        if _same_role(survey, other, line) and (same_words(other, line) or _reads_like(survey, other, line))
    ]
    return usable(survey, line, sorted(near, key=lambda other: -_likeness(survey, other, line)))


def _reads_like(survey: Survey, other: Part, line: Part) -> bool:
    # Lines of one list, and rows, are alike in form and differ in substance.
    if _in_one_list(other, line) or "code" in (other.shape, line.shape):
        return False
    if line.shape == "row" and not frozenset(query_terms(line.text.partition("|")[0])) <= other.terms:
        return False
    if _names_its_place(line, other) and _names_its_place(other, line):
        return False
    has_its_words = survey.share(line.terms, other.terms_in_place) >= _SHARED
    return has_its_words and _likeness(survey, other, line) >= _AMONG_OTHERS and not exactly_differs(other, line)


def _names_its_place(line: Part, other: Part) -> bool:
    """As "the staging branch" does under "Staging", in a word that the other has nowhere."""
    return bool(line.terms.intersection(query_terms(line.under)) - other.terms_in_place)


def _in_one_list(one: Part, other: Part) -> bool:
    lists = (next(part for part in line.above if part.shape != "item") for line in (one, other))
    return next(lists) is next(lists)


def _same_role(survey: Survey, survivor: Part, copy: Part) -> bool:
    """A rule does not go for a log entry that mentions it, nor a to-do for a line that does not ask for it."""
    kept, gone = survey.role[survivor], survey.role[copy]
    return abs(gone.open - kept.open) < _OTHER_ROLE and gone.lasting - kept.lasting < _OTHER_ROLE


def _plain_by_itself(survey: Survey, other: Part, line: Part) -> bool:
    are_tasks = min(survey.role[line].open, survey.role[other].open) >= 0.5
    terms, likeness = len(line.terms) + are_tasks, _likeness(survey, other, line) + _OF_A_TASK * are_tasks
    return any(terms >= least_terms and likeness >= least for least_terms, least in _BY_ITSELF)


def _is_block(part: Part) -> bool:
    return part.shape != "file" and not part.is_title and 2 <= len(part.statements) <= _LONGEST


def _home(survey: Survey, block: Part) -> Part | None:
    """The other block that says the most of this one, if that is enough."""
    if len(block.all_terms) < _TERMS_OF_A_BLOCK:
        return None
    votes = Counter(home for line in block.statements for home in dict.fromkeys(_near_blocks(survey, line)))
    apart = [home for home, _ in votes.most_common() if not (home.holds(block) or block.holds(home))][:_HOMES]
    shares = {home: survey.share(block.all_terms, home.all_terms_in_place) for home in apart}
    likeness = {
        home: share + survey.block_cosine(block, home)
        for home, share in shares.items()
        if share >= _SHARED and not _is_its_parallel(block, home)
    }
    return max((home for home in likeness if likeness[home] >= _OF_A_BLOCK), key=likeness.__getitem__, default=None)


def _near_blocks(survey: Survey, line: Part) -> Iterator[Part]:
    return (part for near in survey.neighbours(line) for part in near.part.above[:2] if _is_block(part))


def _is_its_parallel(block: Part, other: Part) -> bool:
    """ "Staging" and "Production", side by side, have one form and two subjects."""
    names = block.terms - other.all_terms_in_place, other.terms - block.all_terms_in_place
    return block.parent is other.parent and abs(_rank(block) - _rank(other)) <= 2 and all(names)


def _rank(part: Part) -> int:
    return part.parent.children.index(part) if part.parent else 0


def _add_block(survey: Survey, block: Part, home: Part, found: Copies) -> None:
    """If each line is touched on there, the block goes whole. Otherwise only the lines that are said again do."""
    loose, is_whole = {}, True
    for line in block.statements:
        if any(map(home.holds, found.survivors.get(line, ()))):
            found.alone.add(line)
        elif line not in found.alone:
            options = usable(
                survey, line, [o for o in home.statements if (o.shape == "code") == (line.shape == "code")]
            )
            best = max(options, key=lambda other: _likeness(survey, other, line), default=None)
            if best and _touches_on(survey, home, best, line):
                loose[line] = [best]
            else:
                is_whole = False
    for line, (best,) in loose.items():
        if survey.share(line.terms, home.all_terms_in_place) >= _SAID_THERE and not exactly_differs(best, line):
            found.survivors[line] = [best]
            found.alone.add(line)
        elif is_whole:
            found.survivors[line], found.only_with[line] = [best], block


def _touches_on(survey: Survey, home: Part, best: Part, line: Part) -> bool:
    if lacks_a_figure(line, home.all_terms_in_place) or survey.relation(best, line)[1].ends:
        return False
    share = survey.share(line.terms, home.all_terms_in_place)
    is_near = share >= _TOUCHED or survey.own_cosine(line, best) >= _NEAR
    return is_near and _same_role(survey, best, line) and (line.shape != "code" or share >= _SHARED)
