"""From the trained judge's odds to a relation: apply, ask or leave."""

from memtend.compare.alike import ANOTHER_VALUE, may_have_several, other_definite_value, plainly_ends
from memtend.compare.confidence import cover_confidence, ending_confidence
from memtend.compare.exact import Limit, changed_values, merge_limit, update_doubt
from memtend.compare.questions import Questions
from memtend.compare.relation import BOTH_HOLD, Cover, Ending, Relation, Said
from memtend.language.reading import Reading
from memtend.models.relation_model import Odds

MOST_CHARACTERS = 600  # of a pair; the judge was trained on nothing longer
_IN_A_DOCUMENT = 0.8  # below this, most of what it proposes about two lines under headings is wrong
TELLS_ORDER = 0.9
_BEYOND_DOUBT, _CONFIRMS = 0.985, 0.97


def can_judge(older: Said, newer: Said, questions: Questions) -> bool:
    fits = len(older.for_judge) + len(newer.for_judge) <= MOST_CHARACTERS
    return bool(questions.weigh) and fits and questions.reading(older).readable and questions.reading(newer).readable


def relate_judged(older: Said, newer: Said, questions: Questions) -> Relation:
    if not can_judge(older, newer, questions):
        return BOTH_HOLD
    odds = questions.odds(older, newer)
    if older.under and newer.under and max(odds.conflict, odds.covers, odds.covered) < _IN_A_DOCUMENT:
        return Relation(odds=odds)
    old, new = questions.reading(older), questions.reading(newer)
    # The regressions were fitted on notes. The lines of real documents are harder, and the judge errs more there.
    mirrored = older.mirrored or newer.mirrored
    if odds.conflict > max(odds.covers, odds.covered):
        return Relation(ends=_ending(old, new, odds, mirrored, questions) or other_definite_value(old, new), odds=odds)
    covers, covered = _cover(new, old, odds, mirrored, questions), _cover(old, new, odds.turned(), mirrored, questions)
    return Relation(covers, covered, None if covers or covered else other_definite_value(old, new), odds)


def _cover(survivor: Reading, copy: Reading, odds: Odds, mirrored: bool, questions: Questions) -> Cover | None:
    share, policy = odds.covers, questions.policy
    if share < min(policy.propose_confidence, policy.merge_confidence) or not (limit := merge_limit(survivor, copy)):
        return None
    certain = limit is Limit.APPLY and share >= _halfway_to(policy.merge_confidence)
    if certain and copy.stems - survivor.stems:
        certain = (_confirmed_by_backbone if mirrored else _confirmed)(survivor, copy, odds, questions)
    return Cover(certain, f"judge {share:.2f}", limit is Limit.ASK, round(share - odds.covered, 1))


def _confirmed(survivor: Reading, copy: Reading, odds: Odds, questions: Questions) -> bool:
    """The trained judge can take a near miss for a rewording. Its backbone and the wording show most of those."""
    least = _halfway_to(questions.policy.merge_confidence)
    worst, best = (cover_confidence(survivor, copy, odds, entails) >= least for entails in (0, 1))
    if worst == best:  # the backbone need not be asked
        return best
    return cover_confidence(survivor, copy, odds, questions.verdict(survivor, copy).entails) >= least


def _confirmed_by_backbone(survivor: Reading, copy: Reading, odds: Odds, questions: Questions) -> bool:
    lacking, share, sure = len(copy.stems - survivor.stems), odds.covers, questions.policy.merge_confidence
    if lacking == 1 and share >= max(sure, _BEYOND_DOUBT):
        return True
    return questions.verdict(survivor, copy).entails >= (_CONFIRMS if share >= sure else _BEYOND_DOUBT)


def _halfway_to(confidence: float) -> float:
    """What is enough where a second reader, which errs in other places, agrees."""
    return 2 * confidence - 1


def _ending(old: Reading, new: Reading, odds: Odds, mirrored: bool, questions: Questions) -> Ending | None:
    policy, whole = questions.policy, odds.ends + odds.ended
    forward = odds.ends / whole if whole else 0.5
    # It is rare for a note to bring back what an earlier one ended, so that takes more to be believed.
    turned = 1 - forward >= TELLS_ORDER
    if odds.conflict < min(1 if turned else policy.propose_confidence, policy.supersede_confidence):
        return None
    confidence = whole if mirrored else ending_confidence(old, new, odds)
    agreed = confidence >= policy.supersede_confidence or plainly_ends(old, new, questions)
    values, sure = changed_values(old, new), agreed and whole >= _halfway_to(policy.supersede_confidence)
    ending = Ending(
        sure,
        (ANOTHER_VALUE if values else "a later note says that it has ended or changed")
        if sure
        else "a later note may replace it",
        f"{values}; " * bool(values) + f"judge {whole:.2f}",
        order="as given" if forward >= TELLS_ORDER else "turned" if turned else None,
        share=odds.conflict,
    )
    doubt = "by their words it is the earlier that ends the later" if turned else None
    doubt = doubt or ("both may hold" if may_have_several(old, new) else None)
    return ending.doubted(why) if (why := doubt or update_doubt(old, new)) else ending
