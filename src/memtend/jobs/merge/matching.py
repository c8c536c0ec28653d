"""Decides which of two notes that say the same should stay, and how sure that is."""

from dataclasses import dataclass

from memtend.compare.relation import Cover
from memtend.jobs.merge.group import Group, Pair
from memtend.jobs.source_rule import loses_trust
from memtend.jobs.standing_in import objection, standing
from memtend.language.sentences import sentences
from memtend.records.note import Note

_MOST_WORDINGS = 8


@dataclass(frozen=True)
class Match:
    survivor: Note
    copy: Note
    cover: Cover


def survivor_rank(group: Group, note: Note) -> tuple[float, ...]:
    """Among equals the one of best standing survives, then the most often said, then the first."""
    return *standing(note), note.mentions, -note.when.timestamp(), -group.place(note.id)


def best_match(group: Group, pair: Pair) -> Match | None:
    """The better direction, if either is allowed."""
    relation, (older, newer) = group.related[pair], group.by_time(pair)
    ways = ((newer, older, relation.covers), (older, newer, relation.covered))
    matches = [
        Match(survivor, copy, cover) for survivor, copy, cover in ways if cover and _allowed(group, survivor, copy)
    ]
    return max(matches, key=lambda match: _preference(group, match), default=None)


def covers_earlier_copies(group: Group, match: Match) -> bool | None:
    """Similarity is not transitive: the survivor must also say what was merged into the copy.

    None if the judge's budget ran out first.
    """
    wordings = {group.keys(note.id)[0]: note for note in group.view.copies(match.copy)}
    earlier = [note for key, note in wordings.items() if key != group.keys(match.copy.id)[0]]
    if len(earlier) > _MOST_WORDINGS:
        return False
    found = group.relate([(note, match.survivor) for note in earlier])
    return None if None in found else all(one and one.covers and one.covers.certain for one in found)


def _allowed(group: Group, survivor: Note, copy: Note) -> bool:
    if loses_trust(survivor, copy) or ((doubt := objection(survivor, copy)) and doubt.final):
        return False
    if group.view.flagged(survivor) and not group.view.flagged(copy):
        return False
    # A pin would pass to claims that nobody pinned.
    spreads_a_pin = copy.pinned > survivor.pinned and len(sentences(copy.text)) < len(sentences(survivor.text))
    return not spreads_a_pin and group.same_occasion(survivor, copy)


def _preference(group: Group, match: Match) -> tuple[object, ...]:
    survivor, cover = match.survivor, match.cover
    sureness = cover.certain, not cover.for_a_person, cover.lead
    return not objection(survivor, match.copy), *sureness, survivor_rank(group, survivor)
