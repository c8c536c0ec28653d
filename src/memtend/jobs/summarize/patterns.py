"""Sorts a cluster's episodes by how they stand to its lead, and decides whether they make one pattern."""

from dataclasses import dataclass
from enum import Enum
from itertools import takewhile

from memtend.jobs.job import View
from memtend.jobs.summarize.clusters import NEARLY_THE_SAME, Cluster, Episodes
from memtend.language.patterns.episodes import Episode
from memtend.models.judge import Verdict
from memtend.records.note import Note
from memtend.records.settings import Consolidation

_FOLLOWS, _CONTRADICTS = 0.5, 0.4


class Side(Enum):
    SAME = "says the same"
    ALIKE = "is on the same topic, and not at odds"
    OTHER = "tells of something else"
    OPPOSED = "says the opposite"


@dataclass(frozen=True)
class Pattern:
    lead: Note
    agreeing: list[Note]
    """Oldest first, like the other lists."""
    opposing: list[Note]
    related: list[Note]
    """All that do not oppose it. A background model may see a pattern in these where the judge sees none."""
    is_consistent: bool
    is_recent: bool = False
    """The opposing episodes all came before it."""


def find_pattern(view: View, episodes: Episodes, cluster: Cluster, settings: Consolidation) -> Pattern | None:
    """None if the judge's budget is spent."""
    if (sides := _sides(view, episodes, cluster)) is None:
        return None
    members = sorted(cluster.members, key=lambda note: (note.when, view.memory.position[note.id]))

    def on(*wanted: Side) -> list[Note]:
        return [note for note in members if sides[note.id] in wanted]

    least, same, opposing = settings.summary_min_episodes, on(Side.SAME), on(Side.OPPOSED)
    # Loose matches count only where hardly any episode on the topic tells of something else.
    loose = len(on(Side.SAME, Side.ALIKE)) >= settings.summary_min_agreement * (len(members) - len(opposing))
    agreeing = on(Side.SAME, Side.ALIKE) if loose else same
    related = on(Side.SAME, Side.ALIKE, Side.OTHER)
    if not opposing:
        return Pattern(cluster.lead, agreeing, [], related, len(agreeing) >= least)
    last = opposing[-1]
    recent = list(takewhile(lambda note: note.dated and last.dated and note.when > last.when, reversed(agreeing)))[::-1]
    if recent and len(agreeing) >= max(least, settings.summary_min_agreement * (len(agreeing) + len(opposing))):
        return Pattern(cluster.lead, agreeing, opposing, agreeing, True, len(recent) >= least)
    if len(recent) >= least:
        return Pattern(cluster.lead if cluster.lead in recent else recent[-1], recent, opposing, recent, True, True)
    return Pattern(cluster.lead, agreeing, opposing, [], False)


def _sides(view: View, episodes: Episodes, cluster: Cluster) -> dict[str, Side] | None:
    lead = episodes.read(cluster.lead)
    sides = {note.id: _by_words(episodes.read(note), lead) for note in cluster.members}
    unsure = [note for note in cluster.members if sides[note.id] is None]
    pairs = [(episodes.read(note).reading.for_judge, lead.reading.for_judge) for note in unsure]
    verdicts = view.judge(pairs) if view.models.judge else [None] * len(pairs)
    if view.models.judge and None in verdicts:
        return None
    for note, verdict in zip(unsure, verdicts, strict=True):
        sides[note.id] = _by_meaning(episodes.read(note), lead, cluster.cosines[note.id], verdict)
    return {note_id: side for note_id, side in sides.items() if side}


def _by_words(episode: Episode, lead: Episode) -> Side | None:
    if episode.text == lead.text or (lead.leaning and episode.leaning == lead.leaning):
        return Side.SAME
    if episode.opposes(lead) and bool(episode.leaning) == bool(lead.leaning):
        return Side.OPPOSED
    readable = episode.reading.readable and lead.reading.readable
    return None if readable and (lead.leaning or lead.figures <= episode.figures) else Side.OTHER


def _by_meaning(episode: Episode, lead: Episode, cosine: float, verdict: Verdict | None) -> Side:
    if verdict is None:
        return Side.SAME if lead.claim.telling <= episode.claim.telling else Side.OTHER
    if verdict.contradicts >= _CONTRADICTS:
        return Side.OPPOSED if episode.rivals(lead) else Side.OTHER
    return Side.SAME if verdict.entails >= _FOLLOWS or cosine >= NEARLY_THE_SAME else Side.ALIKE
