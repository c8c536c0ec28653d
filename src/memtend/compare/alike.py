"""The cautious rule for notes that are worded alike. It decides where there is no trained judge."""

import re

from memtend.compare.exact import Limit, changed_values, merge_limit, update_doubt
from memtend.compare.questions import Questions
from memtend.compare.relation import BOTH_HOLD, Cover, Ending, Relation, Said
from memtend.compare.roles import Roles
from memtend.language.frames import Frame, frame, gist
from memtend.language.lexicon import grammar
from memtend.language.lexicon.places import REGIONS
from memtend.language.reading import Reading, is_past, once
from memtend.language.words import Kind, stems

_MOST_OTHER_WORDS = 2
_NARROWING = stems(grammar.NARROWING | grammar.HEDGES | grammar.PEOPLE | grammar.SCOPES)
_DEFINITE_VALUE = re.compile(r"(?P<opening>\S+ .+ the [a-z]+ of) (?P<value>\S+(?: \S+){0,4}?)\.?")
ANOTHER_VALUE = "a later note gives the same property another value"


def relate_alike(older: Said, newer: Said, questions: Questions) -> Relation:
    old, new = questions.reading(older), questions.reading(newer)
    if not (old.readable and new.readable):
        return BOTH_HOLD
    if ending := ending_alike(older, newer, questions):
        return Relation(ends=ending)
    return Relation(_cover(new, old, questions), _cover(old, new, questions))


def ending_alike(older: Said, newer: Said, questions: Questions) -> Ending | None:
    old, new = questions.reading(older), questions.reading(newer)
    if not (old.readable and new.readable):
        return None
    ending = _denial(old, new) or _another_value(old, new, questions) or other_definite_value(old, new)
    return ending.doubted(doubt) if ending and (doubt := update_doubt(old, new)) else ending


def plainly_ends(old: Reading, new: Reading, questions: Questions) -> bool:
    """By this rule alone, with no judge asked."""
    ending = _denial(old, new) or _another_value(old, new, Questions(questions.policy))
    return bool(ending and ending.certain)


def may_have_several(old: Reading, new: Reading) -> bool:
    """Two bare values, as "Expense: $40" and "Expense: $75", of something not known to take one at a time."""
    before, after = frame(old), frame(new)
    return bool(before and after and before.topic == after.topic and not (after.single or _tells_of_change(new)))


def other_definite_value(old: Reading, new: Reading) -> Ending | None:
    """The same sentence with another end after "the position of". "The" hints that there is only one."""
    before, after = _definite_value(old), _definite_value(new)
    if not (before and after and before["opening"] == after["opening"] and before["value"] != after["value"]):
        return None
    happened = not (grammar.BE & new.texts) and any(map(is_past, new.words))
    return (
        None
        if happened or new.negations
        else Ending(False, f"{ANOTHER_VALUE}, but both may hold", changed_values(old, new), share=0)
    )


@once
def _definite_value(reading: Reading) -> re.Match[str] | None:
    return _DEFINITE_VALUE.fullmatch(reading.text)


def _denial(old: Reading, new: Reading) -> Ending | None:
    if {old.negations, new.negations} != {0, 1} or gist(old) != gist(new) or "?" in old.texts | new.texts:
        return None
    return Ending(True, "a later note says the opposite", order="as given" if _tells_of_change(new) else None)


def _another_value(old: Reading, new: Reading, questions: Questions) -> Ending | None:
    before, after = frame(old), frame(new)
    if not (before and after and before.topic == after.topic and _rivals(before, after)):
        return None
    changes = [_tells_of_change(reading) for reading in (old, new)]
    figures = after.value[0].kind is not Kind.NAME and after.value[0].kind is not Kind.WORD
    if (any(map(is_past, new.words)) and not after.single) or not (after.single or changes[1] or figures):
        return None
    order = None if changes[0] == changes[1] else "as given" if changes[1] else "turned"
    ending = Ending(True, ANOTHER_VALUE, changed_values(old, new), order=order)  # type: ignore[arg-type]
    if not ((before.single and after.single) or (figures and changes[1])):
        return ending.doubted("both may hold")
    if old.stems - {word.stem for word in before.value} == new.stems - {word.stem for word in after.value} and (
        old.texts & grammar.PREPOSITIONS != new.texts & grammar.PREPOSITIONS
    ):
        return ending.doubted("another preposition may make another property")  # "works at", "works for"
    if _is_region(before) != _is_region(after):
        return ending.doubted("one place may lie in the other")
    if questions.has_judge and not figures and questions.verdict(old, new).contradicts < 0.5:
        return ending.doubted("the judge sees no contradiction")
    return ending


def _rivals(one: Frame, other: Frame) -> bool:
    """Values of one sort, of which neither holds the other."""
    mine, theirs = ({part for word in side.value for part in word.stem.split()} for side in (one, other))
    sorts = {(side.value[0].kind, bool(side.value[0].unit)) for side in (one, other)}
    return len(sorts) == 1 and not (mine <= theirs or theirs <= mine)


def _is_region(found: Frame) -> bool:
    return " ".join(word.text for word in found.value) in REGIONS


def _tells_of_change(reading: Reading) -> bool:
    return not reading.texts.isdisjoint(("now", "moved", "relocated", "longer", "anymore"))


def _cover(survivor: Reading, copy: Reading, questions: Questions) -> Cover | None:
    lacking, extra = copy.stems - survivor.stems, survivor.stems - copy.stems
    if len(lacking) > _MOST_OTHER_WORDS or not (limit := merge_limit(survivor, copy)):
        return None
    if survivor.negations == copy.negations and _spelled(survivor) == _spelled(copy):
        return Cover(True, "the same words or value")
    doubted = limit is Limit.ASK or not _NARROWING.isdisjoint(lacking | extra) or survivor.negations != copy.negations
    doubted |= not grammar.HEDGES.isdisjoint(survivor.texts ^ copy.texts)
    policy = questions.policy
    if not questions.has_judge:
        cosine = questions.cosine(survivor.text, copy.text)
        doubted |= Roles(survivor.words, copy.words).rebuilt() or _tenses(survivor) != _tenses(copy)
        doubted |= bool(lacking and extra)  # a cosine cannot tell head of state from head of government
        return (
            Cover(not doubted, f"cosine {cosine:.2f}", doubted, len(extra))
            if cosine > policy.merge_similarity
            else None
        )
    if (forward := questions.verdict(survivor, copy).entails) < min(policy.propose_confidence, policy.merge_confidence):
        return None
    certain = not doubted and forward >= policy.merge_confidence
    if not lacking:
        return Cover(certain, f"judge {forward:.2f}", doubted, len(extra))
    back = questions.verdict(copy, survivor).entails
    evidence = f"judge {forward:.2f}, and {back:.2f} the other way"
    return Cover(certain and back >= policy.propose_confidence, evidence, doubted)


def _spelled(reading: Reading) -> list[str]:
    kept = (word for word in reading.words if word.text not in ("a", "an", "the", ".", "!"))
    return [w.text if w.kind in (Kind.WORD, Kind.NAME) else w.stem.replace("=", ":") + w.unit for w in kept]


def _tenses(reading: Reading) -> bool:
    return any(is_past(word) or word.text in ("was", "were", "will") for word in reading.words)
