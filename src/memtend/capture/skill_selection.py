"""Chooses the skills for a request, and notes in its conversation which were shown and which withheld."""

from collections.abc import Mapping, Sequence

from memtend.capture import recording
from memtend.context import Context
from memtend.records.skills import Skill
from memtend.records.traces import Exposure, trace_ref
from memtend.turns.skill_matching import by_cues, by_meaning, withheld


def skills_for(
    context: Context, skills: Sequence[Skill], request: str, memory_id: str, conversation_id: str | None
) -> list[Skill]:
    if not skills:
        return []
    with context.store.read() as transaction:
        settings = transaction.settings().memory_consolidation
    matched = by_cues(skills, request, settings) or by_meaning(skills, request, settings, context.embed)
    if conversation_id is None:
        return matched
    ref, earlier = trace_ref(memory_id, conversation_id), exposures(context, memory_id, conversation_id)
    new: dict[str, Exposure] = {
        skill.id: "withheld" if withheld(skill, ref, settings.holdout_share) else "shown"
        for skill in matched
        if skill.id not in earlier
    }
    if new:
        recording.record(context, memory_id, conversation_id, [], details={"skills": {**earlier, **new}})
    # A workflow takes several turns, and "yes, go ahead" matches nothing.
    still = [*matched, *(skill for skill in skills if skill.id in earlier and skill not in matched)]
    return [skill for skill in still if {**earlier, **new}[skill.id] == "shown"][: settings.max_skills_shown]


def exposures(context: Context, memory_id: str, conversation_id: str) -> Mapping[str, Exposure]:
    with context.store.read() as transaction:
        known = transaction.conversations(memory_id).get(conversation_id, None)
    return dict(known.details.get("skills", {})) if known else {}
