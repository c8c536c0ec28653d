"""Can one note stand in for another? Code decides how far it could; the judge only hears what is left."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

from memtend.language.endings import has_ending
from memtend.language.facts import Fact
from memtend.language.lexicon import grammar
from memtend.language.markers import hedges
from memtend.language.reading import VERB_STEMS, Reading, is_past
from memtend.language.roles import Roles
from memtend.language.vetoes import denies_in_other_words, differs_in_negation, drops_an_anchor, drops_opening
from memtend.language.words import USER, Kind, Word, split, stems

_PEOPLE = stems(grammar.PEOPLE)
# "Likes green tea" does not say "likes tea", as "owns a red car" says "owns a car".
_ABOUT_ALL = stems("like dislike prefer want avoid allergic afraid fan interested always never all")
_ASIDES = grammar.words("and but because since which especially so , ; . ( - —")
_TURNS = grammar.words("not never longer anymore now only except if unless until used was were")
_FILLER = (grammar.ARTICLES - {"some"}) | {".", "!"}
_DISLIKING = stems("dislike")
_HAVING = stems("have own")


class Fit(IntEnum):
    """The most that the words allow; the judge can still lower it."""

    NONE = 0
    DOUBTFUL = 1
    REBUILT = 2  # certain if each follows from the other beyond doubt
    REWORDED = 3  # certain if it follows from the survivor, and the survivor probably from it
    CONTAINED = 4  # certain if it follows from the survivor
    SAME = 5  # certain as it is


def worth_judging(survivor: Reading, copy: Reading, cosine: float) -> bool:
    """The judge is slow, so the less alike two notes are in meaning, the more words they must share."""
    lacking, extra = len(copy.stems - survivor.stems), len(survivor.stems - copy.stems)
    if lacking == 0:
        return True
    one, other = survivor.content[:1], copy.content[:1]
    if one and one[0].kind is Kind.NAME and one[0].stem not in copy.stems and other[0].stem not in survivor.stems:
        return False  # about something else
    if lacking == extra == 1:  # one word for another: a synonym, or pizza for sushi
        return cosine >= 0.65
    if len(copy.stems) + len(survivor.stems) <= 14:  # between short notes, a cosine says little
        return lacking <= (5 if cosine >= 0.68 else 3 if cosine >= 0.5 else 2)
    return lacking + extra <= (12 if cosine >= 0.85 else 8 if cosine >= 0.78 else 5 if cosine >= 0.6 else 3)


def fit(survivor: Reading, copy: Reading) -> Fit:
    """How well `survivor` can stand in for `copy`."""
    if drops_an_anchor(survivor, copy) or not (survivor.readable and copy.readable):
        return Fit.NONE
    start, whole = _bare(copy), _bare(survivor)
    if start == whole:
        return Fit.SAME
    if (
        whole[: len(start)] == start
        and whole[len(start)][0] in _ASIDES
        and _TURNS.isdisjoint(t for t, _ in whole[len(start) :])
    ):
        return Fit.CONTAINED  # the copy's sentence, followed by a clause of its own
    denial = differs_in_negation(survivor, copy)
    if (denial and not denies_in_other_words(survivor, copy)) or _only_stopped_liking(survivor, copy):
        return Fit.NONE
    roles = Roles(survivor.words, copy.words)
    if roles.swapped():
        return Fit.NONE
    if roles.unclear() or _doubtful(survivor, copy):
        return Fit.DOUBTFUL
    if (
        denial
        or roles.rebuilt()
        or drops_opening(survivor, copy)
        or not (survivor.stems ^ copy.stems).isdisjoint(_PEOPLE)
    ):
        return Fit.REBUILT
    return Fit.CONTAINED if _only_adds(survivor, copy) else Fit.REWORDED


def core(survivor: Reading, copy: Reading) -> str:
    """The survivor for the judge, less a closing detail that the copy lacks and that does not narrow the claim.

    "Works at Acme" does not say "is employed by Acme as a tester", but it does say "is employed by Acme".
    """
    tokens = survivor.for_judge.split()
    last = copy.content[-1].stem
    cut = max((i for i, token in enumerate(tokens) if any(word.stem == last for word in split(token))), default=None)
    if cut is None or cut == len(tokens) - 1:
        return survivor.for_judge
    detail = split(" ".join(tokens[cut + 1 :]))
    aside = tokens[cut][-1] in ",;" or detail[0].text in _ASIDES
    attached = detail[0].text in grammar.PREPOSITIONS | {"that", "who", "set"} or is_past(detail[0])
    if not copy.stems.isdisjoint(word.stem for word in detail if word is not USER) or not _TURNS.isdisjoint(
        w.text for w in detail
    ):
        return survivor.for_judge
    if aside or (attached and not _narrowed_by(detail, copy)):
        return " ".join(tokens[: cut + 1]).rstrip(",;") + "."
    return survivor.for_judge


def _narrowed_by(added: Sequence[Word], copy: Reading) -> bool:
    # "Opens at 9 on Mondays" leaves the other days open.
    dated = any(w.kind in (Kind.DATE, Kind.TIME) for w in added) and any(w.kind is not Kind.NAME for w in copy.anchors)
    unreal = any(word.text in grammar.UNREAL for word in added)
    conditional = copy.content[-1].stem in VERB_STEMS and USER not in copy.words  # "the build passes" on Linux
    return dated or unreal or conditional or bool(copy.negations) or not copy.stems.isdisjoint(_ABOUT_ALL)


def fit_by_facts(by_words: Fit, survivor: Sequence[Fact], copy: Sequence[Fact]) -> Fit:
    """Corrects the fit of two notes that give one value for one named property.

    "Ann reports to Bo" is "Bo is Ann's manager". "Ann now reports to Bo" says it too, and that it has changed.
    """

    def told(fact: Fact) -> object:
        marks = fact.clause.markers
        plain = not (marks.open or marks.negated or fact.ends or fact.clause.past)
        figure = fact.property or any(word.unit or word.kind is not Kind.WORD for word in fact.value if word.is_content)
        value = [(word.stem, word.unit) for word in fact.value if word.is_content]
        return plain and figure and value and (fact.frame, fact.placing, value)

    if not (by_words and len(survivor) == len(copy) == 1 and told(copy[0])) or copy[0].clause.markers.changed:
        return by_words
    changed = survivor[0].clause.markers.changed
    if changed and survivor[0].recounted and not copy[0].recounted:
        return min(by_words, Fit.DOUBTFUL)  # "moved to Kyoto in 2009" does not say that she still lives there
    if told(survivor[0]) != told(copy[0]):
        return by_words
    if changed:
        return max(by_words, Fit.CONTAINED) if by_words > Fit.DOUBTFUL else by_words
    return Fit.SAME


def _bare(reading: Reading) -> list[tuple[str, str]]:
    words = (word for word in reading.words if word.text not in _FILLER)
    return [(w.text, "") if w.kind in (Kind.WORD, Kind.NAME) else (w.stem.replace("=", ":"), w.unit) for w in words]


def _only_stopped_liking(survivor: Reading, copy: Reading) -> bool:
    """To no longer like something is less than to dislike it."""
    dislikes = not _DISLIKING.isdisjoint(copy.stems - survivor.stems)
    return dislikes and not survivor.texts.isdisjoint(("longer", "anymore", "used", "stopped"))


def _hedged(reading: Reading) -> bool:
    return "?" in reading.texts or any(hedges(reading.words, i) for i in range(len(reading.words)))


def _hedging_differs(one: Reading, other: Reading) -> bool:
    return _hedged(one) != _hedged(other) and (other if _hedged(one) else one).texts.isdisjoint(grammar.AIMS)


def _another_description(one: Reading, other: Reading) -> bool:
    """One subject with two short, unrelated descriptions. The judge takes "on track" for "in progress"."""
    subject = _subject(one)
    if subject != _subject(other) or any(reading.texts.isdisjoint(("is", "are", "am")) for reading in (one, other)):
        return False
    mine, theirs = one.content[len(subject) :], other.content[len(subject) :]
    related = any(a.stem[:5] == b.stem[:5] for a in mine for b in theirs)
    acts = any(word.text.endswith("ing") and word.stem in VERB_STEMS for word in (*mine, *theirs))
    return 0 < len(mine) <= 2 and 0 < len(theirs) <= 2 and not (related or acts)


def _lengthens_a_name(survivor: Reading, copy: Reading) -> bool:
    """Dune Messiah is not Dune, New York not York, and a piano lesson no piano."""
    if not copy.stems <= survivor.stems:
        return False
    for first, second in pairwise(survivor.words):
        if first.kind is second.kind is Kind.NAME and (first.stem in copy.stems) != (second.stem in copy.stems):
            return True
        follows_the_end = first.stem == copy.content[-1].stem and second.stem not in copy.stems
        follows_the_end = follows_the_end and first.kind is second.kind is Kind.WORD
        if follows_the_end and not (
            is_past(second) or second.text.endswith("ly") or second.text in grammar.QUANTIFIERS
        ):
            return True
    return False


def _doubtful(survivor: Reading, copy: Reading) -> bool:
    lacking, extra = copy.stems - survivor.stems, survivor.stems - copy.stems
    narrowing = grammar.NARROWING - {"when", "during", "while"} if lacking else grammar.NARROWING
    added = survivor.texts - copy.texts
    return (
        _hedging_differs(survivor, copy)
        or not added.isdisjoint(narrowing)
        or not _scopes(survivor) <= copy.stems
        or not _scopes(copy) <= survivor.stems
        or (not extra.isdisjoint(_PEOPLE) and (not lacking or not lacking.isdisjoint(_PEOPLE)))
        or (not lacking.isdisjoint(_PEOPLE) and not extra)
        or _another_description(survivor, copy)
        or "or" in added
        or (has_ending(survivor) and not has_ending(copy) and not copy.negations and not lacking)
        or _lengthens_a_name(survivor, copy)
        or _tense_differs(survivor, copy)
        or (bool(lacking) and not (survivor.looks_english or copy.looks_english))
        or (len(lacking) > 2 and "and" in copy.texts and survivor.texts.isdisjoint(("and", ",", "with")))
    )


def _scopes(reading: Reading) -> set[str]:
    """By spelling, since a stemmer makes "stage" of "staging". "Primary" is often just "main"."""
    return {word.stem for word in reading.content if word.text in grammar.SCOPES and word.text != "primary"}


def _tense_differs(one: Reading, other: Reading) -> bool:
    """ "Lived in Oslo" is not "lives in Oslo", nor "was a nurse" "is a nurse"."""

    def tenses(reading: Reading) -> set[tuple[str, str]]:
        found = set()
        for previous, word in pairwise(reading.words):
            if word.text in ("is", "am", "are", "was", "were", "will"):
                found.add(("be", {"was": "past", "were": "past", "will": "future"}.get(word.text, "present")))
            elif word.text in ("has", "have", "had") and previous.text not in grammar.AUXILIARIES:
                found.add(("have", "past" if word.text == "had" else "present"))
            elif word.stem in VERB_STEMS and previous.is_content and (is_past(word) or word.text.endswith("s")):
                found.add((word.stem, "past" if is_past(word) else "present"))
        return found - {("be", "past")} if "born" in reading.texts else found

    mine, theirs = tenses(one), tenses(other)
    return not {verb for verb, _ in mine - theirs}.isdisjoint(verb for verb, _ in theirs - mine)


def _only_adds(survivor: Reading, copy: Reading) -> bool:
    """The survivor has the copy's words in their order, and its further words do not narrow the claim."""
    added = [word for word in survivor.content if word.stem not in copy.stems]
    if not added or _narrowed_by(added, copy):
        return False
    rest = iter(_forms(survivor))
    return all(form in rest for form in _forms(copy)) and _subject(survivor) == _subject(copy)


def _forms(reading: Reading) -> list[str]:
    """Stems, but "slicing" is not "slices", and "has" is "owns"."""
    kept = (w for w in reading.words if w.is_content or w.text in grammar.PREPOSITIONS or w.text in grammar.HAVE)
    return [
        "have" if w.stem in _HAVING or w.text in grammar.HAVE else w.stem + "+ing" * w.text.endswith("ing")
        for w in kept
    ]


def _subject(reading: Reading) -> list[str]:
    subject: list[str] = []
    for word in reading.words:
        if word.text in grammar.AUXILIARIES or word.text in ":=," or (subject and word.stem in VERB_STEMS):
            break
        if subject == [USER.stem] and word.is_content and "'s" not in reading.texts:
            break
        subject += [word.stem] * word.is_content
    return subject
