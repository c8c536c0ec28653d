"""Brings the many ways of saying that something has a value to a few: "X is V", "X works at V", "X is now V"."""

from dataclasses import replace
from typing import Any

from memtend.language.clauses import BE, Clause
from memtend.language.lexicon import grammar, properties
from memtend.language.phrases import BOUNDARIES, main_noun, may_be_a_person, value_end, without_occasion
from memtend.language.words import POSSESSIVE, USER, Kind, Word, canonical, split, stems

ANY = "*"
"""The verb of "X was changed to V", which does not name the property."""
MOVED_TO = Word("in", "moved", Kind.GLUE)
"""The "in" of a "lives in" that was written as "moved to"."""
ATTRIBUTE_NOUNS = stems(properties.SINGLE_NOUNS | properties.LABEL_NOUNS)
_STATES = stems(" ".join(side for group in properties.EXCLUSIVE for side in group)) - stems("down high low part")


def plainly(clause: Clause) -> Clause:
    found = (rewrite(clause) for rewrite in (_new_job, _new_activity, _new_state, _switch_position, _name_wish))
    return next(filter(None, found), clause)


def as_outcome(clause: Clause) -> Clause:
    """Read "X was moved from F to V" and "we changed X to V" as "X is now V, no longer F"."""
    if clause.verb == canonical("replace") and clause.past:
        return _replacement(clause)
    rest = clause.rest
    if clause.verb == canonical("rename") and "to" not in _texts(clause):
        rest = [*split("to"), *rest]
    texts = [word.text for word in rest]
    to = next((i for i, text in enumerate(texts) if text in ("to", "into")), None)
    if to is None or clause.verb not in stems(properties.CHANGE_VERBS) or not (clause.past or clause.passive):
        return clause
    if clause.verb in stems("go bring") and "from" not in texts[:to] and texts[0] not in ("up", "down", "forward"):
        return clause
    start = min(to, texts.index("from")) if "from" in texts else to
    former, value = clause.markers.former or rest[start + 1 : to], rest[to + 1 :]
    if "from" in texts[to:]:
        value, former = rest[to + 1 : texts.index("from", to)], rest[texts.index("from", to) + 1 :]
    outcome = Clause(clause.subject, ANY, value, replace(clause.markers, changed=True, former=former))
    return _with_what_changed(clause, outcome, [w for w in rest[:start] if w.text not in grammar.PARTICLES])


def _with_what_changed(clause: Clause, outcome: Clause, thing: list[Word]) -> Clause:
    value = outcome.rest
    if thing:
        owned = thing[0].text in ("his", "her", "their")
        return replace(outcome, subject=[*clause.subject, POSSESSIVE, *thing] if owned else thing)
    moves_house = clause.verb in stems("move relocate") and not clause.passive and may_be_a_person(clause.subject)
    if moves_house and value and value[0].kind is Kind.NAME:
        return replace(outcome, verb=canonical("live"), rest=[MOVED_TO, *value])
    if clause.verb == canonical("rename") and main_noun(clause.subject) not in ATTRIBUTE_NOUNS:
        return replace(outcome, verb=canonical("name"))
    switches = clause.verb in stems("switch move migrate change go upgrade downgrade")
    if switches and value and value[0].text.endswith("ing") and value[0].kind is Kind.WORD:
        return replace(outcome, verb=value[0].stem, rest=value[1:])
    return outcome


def _replacement(clause: Clause) -> Clause:
    """Read "we replaced F with V", "F was replaced by V" and "V has replaced F"."""
    link = next((i for i, text in enumerate(_texts(clause)) if text in ("with", "by")), None)
    if link is None:
        end = value_end(clause.rest)
        subject, former, value = [USER], clause.rest[:end], [*clause.subject, *clause.rest[end:]]
    elif clause.passive:
        subject, former, value = [USER], clause.subject, clause.rest[link + 1 :]
    else:
        subject, former, value = clause.subject, clause.rest[:link], clause.rest[link + 1 :]
    return Clause(subject, ANY, value, replace(clause.markers, changed=True, former=former))


def _texts(clause: Clause) -> list[str]:
    return [word.text for word in clause.rest]


def _now(clause: Clause, **parts: Any) -> Clause:
    return replace(clause, past=False, markers=replace(clause.markers, changed=True), **parts)


def role_first(clause: Clause) -> Clause:
    """Both "Ann is the team lead" and "Ann leads the team" give the team's lead the value Ann."""
    who, rest, texts = clause.subject, clause.rest, _texts(clause)
    if not rest or not all(word.kind is Kind.NAME or word.text == "." for word in who):
        return clause
    if clause.markers.negated and clause.verb in stems("take become"):
        return clause
    if clause.verb == canonical("take") and texts[0] == "over" and "as" in texts:
        return _now(clause, subject=rest[texts.index("as") + 1 :], verb=BE, rest=who)
    if clause.verb == canonical("responsible") and texts[0] == "for" and not clause.past:
        return replace(clause, subject=rest[1:], verb=canonical("maintain"), rest=[*split("by"), *who])
    if texts[0] not in ("the", "our") and "'s" not in texts[:4]:
        return clause
    if clause.verb == canonical("become"):
        clause = _now(clause, verb=BE)
    if clause.past:
        return clause
    if clause.verb == BE and main_noun(rest) in ATTRIBUTE_NOUNS | stems("contact wife husband"):
        return replace(_now(clause) if "new" in texts else clause, subject=rest, rest=who)
    if (
        clause.verb in stems("lead head chair manage own maintain")
        and not clause.passive
        and BOUNDARIES.isdisjoint(texts)
    ):
        return replace(clause, subject=rest, rest=[*split("by"), *who], passive=True)
    return clause


def _new_job(clause: Clause) -> Clause | None:
    """Read "got a new job at X", "joined X as a tester" and "is a tester at X"."""
    rest, texts = clause.rest, _texts(clause)
    if clause.verb == canonical("join") and clause.past and "as" in texts[:5] and rest[0].kind is Kind.NAME:
        return _now(clause, verb=canonical("work"), rest=[*split("at"), *rest])
    at = texts.index("at") if "at" in texts[:-1] else 0
    if (
        clause.verb == BE
        and at
        and rest[at - 1].stem in stems(properties.OCCUPATIONS - {"student"})
        and rest[at + 1].kind is Kind.NAME
    ):
        return replace(clause, verb=canonical("work"), rest=[*rest[at:], *split("as"), *rest[:at]])
    gets = clause.verb in stems("start get take accept land have find") and (clause.past or "new" in texts[:5])
    place = next((i for i, text in enumerate(texts) if text in ("at", "with")), None)
    if gets and place is not None and not {"job", "position", "role"}.isdisjoint(texts[:5]):
        return _now(clause, verb=canonical("work"), rest=[*split("at"), *rest[place + 1 :]])
    return None


def _new_activity(clause: Clause) -> Clause | None:
    rest, texts = clause.rest, _texts(clause)
    if clause.past and clause.verb == canonical("start") and texts and texts[0].endswith("ing"):
        return replace(clause, past=False, verb=rest[0].stem, rest=rest[1:])  # starting one thing ends no other
    if clause.verb == canonical("give") and texts[:1] == ["up"]:
        return replace(clause, verb=canonical("quit"), rest=rest[1 + (texts[1:2] == ["on"]) :])
    if clause.verb == canonical("rewrite") and clause.passive:
        return _now(clause, verb=canonical("write"))
    return None


def _new_state(clause: Clause) -> Clause | None:
    """Read "has been fixed", "went vegan", "got married" and "is down to 80 kg"."""
    rest, texts = clause.rest, _texts(clause)
    if (
        clause.passive
        and clause.past
        and clause.markers.changed
        and clause.verb in _STATES
        and not without_occasion(rest)
    ):
        return _now(clause, verb=BE, rest=[Word(clause.verb, clause.verb, Kind.WORD)], passive=False)
    if clause.verb in ("up", "down") and texts[:1] == ["to"]:
        return _now(clause, verb=ANY, rest=rest[1:], passive=False)
    if clause.verb == canonical("get") and texts[:1] == ["promoted"]:
        return replace(clause, verb=rest[0].stem, rest=rest[1:], passive=True)
    if not (clause.past and rest) or texts[0] in grammar.PREPOSITIONS:
        return None
    if clause.verb not in stems("become turn") and not (
        clause.verb in stems("get go make") and rest[0].stem in _STATES
    ):
        return None
    if texts[0] in ("married", "engaged") and texts[1:2] == ["to"]:
        return _now(clause, verb=rest[0].stem, rest=rest[1:], passive=True)
    return _now(clause, verb=BE, passive=False)


def _switch_position(clause: Clause) -> Clause | None:
    """Read "is on" and "is off in production" as enabled and disabled."""
    said = ["off", *_texts(clause)] if clause.verb == "off" else _texts(clause) if clause.verb == BE else []
    if said[:1] not in (["on"], ["off"]) or (said[1:] and said[1] not in ("in", "for", "on", "at", "by")):
        return None
    state = split("enabled" if said[0] == "on" else "disabled")
    return replace(clause, verb=BE, passive=False, rest=[*state, *clause.rest[clause.verb == BE :]])


def _name_wish(clause: Clause) -> Clause | None:
    for wish in (["to", "be", "called"], ["to", "be", "addressed", "as"]):
        if _texts(clause)[: len(wish)] == wish:
            return replace(clause, verb=canonical("name"), rest=clause.rest[len(wish) :], passive=True)
    return None
