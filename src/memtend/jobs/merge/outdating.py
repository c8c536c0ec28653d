"""Notes of several claims: which claims of an older note a newer one puts an end to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from memtend.jobs.merge.candidates import Group
from memtend.jobs.merge.covering import counterparts
from memtend.jobs.merge.matching import Matcher
from memtend.language.claims import Claim, parts, remainder
from memtend.language.findings import Update
from memtend.language.updates import find_update, statement_of
from memtend.records.note import Note

_SHOWN = 200  # characters of a claim in the evidence


class Clash(NamedTuple):
    """Places among the claims of the older and the newer note."""

    old: int
    new: int
    update: Update


def clashes(group: Group, older: Note, newer: Note) -> list[Clash]:
    """What the words suggest; the judge has not been asked."""
    before, after = group.paragraph(older), group.paragraph(newer)
    found = []
    for i, old in enumerate(before.claims):
        if old.leans or after.has(old):
            continue
        for j in after.rivals(old):
            new = after.claims[j]
            if not (new.leans or before.has(new) or after.taken_back(j)) and (update := _update(old, new)):
                found.append(Clash(i, j, update))
    return found


def _update(old: Claim, new: Claim) -> Update | None:
    if old.elsewhere(new) or (old.under and new.under and old.under != new.under):
        return None
    update = find_update(statement_of(old), statement_of(new))
    placed = old.under != new.under or not new.setting <= old.setting | old.reading.stems
    return replace(update, unplaced=True) if update and placed else update


def outdated(group: Group, older: Note, newer: Note) -> Update | None:
    """Certain only if every claim of `older` is ended, or said again, by `newer`."""
    best: dict[int, Clash] = {}
    for clash in sorted(_confirmed(group, clashes(group, older, newer)), key=lambda clash: clash.update.certain):
        best[clash.old] = clash
    others = len(group.paragraph(older).claims) > 1
    # Among the many sentences of two paragraphs, some pair always looks a little like a conflict.
    if not best or (others and not any(clash.update.certain or clash.update.partial for clash in best.values())):
        return None
    repeated = _said_again(group, older, newer)
    ended = [clash for i, clash in sorted(best.items()) if i not in repeated]
    if len(ended) + len(repeated) < len(group.paragraph(older).claims):
        ended = [clash for clash in ended if clash.update.certain or clash.update.partial]
        return _in_part(group, older, newer, ended) if ended else None
    if not ended:
        return None
    update = min((clash.update for clash in ended), key=lambda update: (update.certain, not update.unplaced))
    update = replace(update, places=tuple((clash.old, clash.new) for clash in ended))
    return update.doubted("the sentences around it may give it another sense") if update.unplaced else update


def rest_of(group: Group, loser: Note, winner: Note, places: Sequence[tuple[int, int]]) -> str:
    """What `loser` says besides the claims that give way; empty if that is nothing."""
    told, rivals = group.paragraph(loser).claims, group.paragraph(winner).claims
    left = {mine: _left_of(told[mine], rivals[theirs]) for mine, theirs in places}
    return remainder(loser.text, told, left)


def _left_of(claim: Claim, rival: Claim) -> str:
    pieces, theirs = [statement_of(part) for part in parts(claim)], statement_of(rival)
    left = [piece for piece in pieces if not (find_update(piece, theirs) or find_update(theirs, piece))]
    return " ".join(piece.reading.text for piece in left) if len(left) < len(pieces) else ""


def _in_part(group: Group, older: Note, newer: Note, ended: list[Clash]) -> Update:
    before, after = group.paragraph(older).claims, group.paragraph(newer).claims
    shown = [f'"{before[c.old].text[:_SHOWN]}" → "{after[c.new].text[:_SHOWN]}"' for c in ended[:3]]
    places = tuple((clash.old, clash.new) for clash in ended)
    return Update(False, "a later note outdates part of it", "; ".join(shown), partial=True, places=places)


def _confirmed(group: Group, found: list[Clash]) -> Iterator[Clash]:
    if not group.view.models.judge:
        found = [clash._replace(update=update) for clash in found if (update := clash.update.unjudged())]
    settled = []
    while found:
        settled += [clash for clash in found if not clash.update.checks]
        asking = [clash for clash in found if clash.update.checks]
        found = []
        for clash, verdict in zip(asking, group.view.judge([c.update.checks[0][:2] for c in asking]), strict=True):
            if verdict is None:
                return  # the budget is spent, and the next cycle takes it up
            if update := clash.update.after(verdict):
                found.append(clash._replace(update=update))
    yield from settled


def _said_again(group: Group, older: Note, newer: Note) -> set[int]:
    found = dict(enumerate(counterparts(group.paragraph(newer), group.paragraph(older))))
    offered = {i: cover for i, cover in found.items() if cover}
    holding = Matcher(group).holding(newer, older, list(offered.values()))
    return {i for i, match in zip(offered, holding, strict=True) if match and match.certain}
