"""Notes that end a fact in words of their own: "stepped down as CEO", "let the subscription lapse".

No list of patterns covers these, but the judge can be asked outright whether the new note means that the old
one no longer holds. It says yes far too easily, so it is only asked when the new note names the old one's
subject and topic, has a word of ending, and does not merely narrow it ("no coffee after 3 pm").
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from memtend.language.facts import Fact
from memtend.language.lexicon import grammar, properties
from memtend.language.phrases import without_occasion
from memtend.language.reading import Reading
from memtend.language.values import Sure
from memtend.language.words import USER, Kind, Word, canonical, stems

_ENDING = stems(properties.ENDING_WORDS) | stems(properties.ENDED_STATES) | stems(frozenset(properties.ENDS))
_ENDING_PHRASES = {(next(iter(stems(verb))), particle) for verb, particle in map(str.split, properties.ENDING_PHRASES)}
_DENIALS = stems("no not never anymore stop quit cease")
_LIGHT = stems("have use own take go wear be get name") | {USER.stem}
_INCIDENTAL = stems(properties.INCIDENTAL_WORDS)
_SPELLS = stems(grammar.SPAN_WORDS) | stems(
    "hourly daily weekly monthly yearly day hour while now holiday break lunch repair maintenance renovation few couple"
)
_OTHER_CLAIMS = grammar.words("and but because while")


def may_end(old: Fact, before: Reading, after: Reading) -> Sure:
    if old.clause.past or old.clause.markers.negated or old.clause.markers.changed or old.ends or not old.clause.verb:
        return Sure.NO
    if not after.texts.isdisjoint(grammar.ADDITIVE | {"?"} | grammar.HEDGES) or not has_ending(
        after, beyond=before.stems
    ):
        return Sure.NO
    figures = {(word.stem, word.unit) for word in before.anchors if word.unit}
    if figures and figures <= {(word.stem, word.unit) for word in after.anchors} and not after.negations:
        return Sure.NO  # "valid for 30 minutes" and "expires after 30 minutes" say the same
    subject = {word.stem for word in old.clause.subject if word.is_content}
    topic = before.stems - subject - _LIGHT
    if not subject - {USER.stem} <= after.stems or not _same_party(before, after):
        return Sure.NO
    named = {stem for stem in topic if any(_related(stem, other) for other in after.stems)}
    if not named and (old.about_a_person or len(subject) < 2):
        return Sure.NO
    if _narrows(before, after) or any(
        word.kind is Kind.NAME and word.stem not in after.stems for word in old.clause.subject
    ):
        return Sure.NO
    whole = before.texts.isdisjoint(_OTHER_CLAIMS) and (2 * len(named) >= len(topic) or not old.about_a_person)
    # "Again" tells of a return, but not from what.
    return Sure.YES if whole and "again" not in after.texts else Sure.MAYBE


def has_ending(reading: Reading, beyond: frozenset[str] = frozenset()) -> bool:
    """Whether it has a word of ending, other than those with the stems `beyond`."""
    for i, word in enumerate(reading.words):
        # What "expires" or "will close" has not ended yet.
        ahead = (word.text.endswith("s") and not word.text.endswith("ss")) or (
            i > 0 and reading.words[i - 1].text == "will"
        )
        if word.kind is Kind.WORD and word.stem not in beyond and not (ahead and word.stem != canonical("dislike")):
            phrasal = any((word.stem, later.text) in _ENDING_PHRASES for later in reading.words[i + 1 : i + 4])
            if phrasal or word.stem in _ENDING or word.stem in _DENIALS or _is_reversal(word):
                return True
    return False


def no_longer(old: Fact, before: Reading) -> str:
    """The old note turned into its own ending, for the judge: "Ann no longer works at Acme"."""
    at = len(old.clause.subject)
    verb = before.words[at].text if at < len(before.words) else ""
    if verb in ("is", "am", "are", "will", "can"):
        return re.sub(r"\b(is|are|will|can)\b", r"\1 no longer", before.for_judge, count=1)
    return (
        re.sub(rf"\b(?={re.escape(verb)})", "no longer ", before.for_judge, count=1)
        if verb.isalpha()
        else before.for_judge
    )


def _is_reversal(word: Word) -> bool:
    return word.text.startswith("un") and word.text.endswith("ed")


def _related(stem: str, other: str) -> bool:
    """Also "subscribed" and "subscription", "blocked" and "unblocked", "unpaid" and "paid"."""
    stem, other = stem.removeprefix("un"), other.removeprefix("un")
    return stem == other or (min(len(stem), len(other)) >= 6 and stem[:6] == other[:6])


def _same_party(before: Reading, after: Reading) -> bool:
    """ "Ann's brother quit smoking" ends nothing of Ann's."""
    others = stems(grammar.PEOPLE) & (after.stems - before.stems) or grammar.SCOPES & (after.texts - before.texts)
    return not others


def _narrows(before: Reading, after: Reading) -> bool:
    """Whether what ended is only a part: another kind ("table tennis"), occasion or activity."""
    for word, following in pairwise(after.words):
        own = word.is_content and word.stem not in before.stems and word is not USER
        cue = word.stem in _ENDING or word.stem in _DENIALS or word.stem in _INCIDENTAL or word.text in ("former", "ex")
        if (
            own
            and not cue
            and following.stem in before.stems
            and following.is_content
            and not word.text.endswith(("ed", "s"))
        ):
            return True
    if "for" not in before.texts and any(
        w.text == "for" and _is_a_while(after.words[i + 1 : i + 3]) for i, w in enumerate(after.words)
    ):
        return True
    if any(
        a.text in ("a", "an") and b.stem in before.stems and b.text not in before.texts
        for a, b in pairwise(after.words)
    ):
        return True  # one novel of "novels"
    if any(a.text in ("stopped", "dropped") and b.text in ("by", "in", "at") for a, b in pairwise(after.words)):
        return True
    denial = next((i for i, word in enumerate(after.words) if word.stem in _DENIALS), None)
    ending = next((i for i, word in enumerate(after.words) if word.stem in _ENDING or word.stem in _DENIALS), None)
    rest = _to_the_clause_end(without_occasion(after.words[(ending or 0) + 1 :]))
    added = [w for w in rest if w.is_content and not any(_related(w.stem, stem) for stem in before.stems)]
    added = [w for w in added if w is not USER and w.stem not in _INCIDENTAL | _DENIALS | _ENDING]
    return bool(added) and (
        denial is not None
        or any(word.kind in (Kind.DATE, Kind.TIME) for word in added)
        or (ending is not None and _has_own_object(before, rest))
    )


def _is_a_while(words: Sequence[Word]) -> bool:
    """ "For a week" and "for Christmas" pass, unlike "for good" or "for a new job"."""
    if words and words[0].kind is Kind.NAME:
        return True
    return any(word.kind is Kind.NUMBER or word.stem in _SPELLS for word in words)


def _has_own_object(before: Reading, rest: Sequence[Word]) -> bool:
    """ "Cancelled the trip to Acme" is about a trip, whatever the old note says of Acme."""
    head: list[Word] = []
    for word in rest:
        if word.text in grammar.PREPOSITIONS and head:
            break
        head += [word] * (word.is_content and word is not USER)
    return (
        bool(head)
        and head[-1].stem not in _INCIDENTAL
        and not any(_related(head[-1].stem, stem) for stem in before.stems)
    )


def _to_the_clause_end(words: Sequence[Word]) -> Sequence[Word]:
    return words[: next((i for i, word in enumerate(words) if word.text in ("and", "but", ",", ";", "so")), len(words))]
