"""Which skills fit a request, and from which conversations one is withheld."""

from collections.abc import Callable, Mapping, Sequence

from memtend.language.cues import cue_score
from memtend.records.index import Vectors, digest
from memtend.records.settings.skills import SkillTuning
from memtend.records.skills import Skill

Embed = Callable[[Sequence[str]], Mapping[str, Vectors]]
_NEAR_THE_BEST = 0.75
_MAX_REQUEST = 2_000


def by_cues(skills: Sequence[Skill], request: str, settings: SkillTuning) -> list[Skill]:
    return _best(skills, [cue_score(skill.cues, request) for skill in skills], 1, settings.max_skills_shown)


def by_meaning(skills: Sequence[Skill], request: str, settings: SkillTuning, embed: Embed) -> list[Skill]:
    """For a request in other words than the cues."""
    request, topics = request[:_MAX_REQUEST], [topic(skill) for skill in skills]
    vectors = embed([request, *topics])
    if request not in vectors:
        return []
    return _best(skills, [float(vectors[request] @ vectors[text]) for text in topics], settings.skill_similarity, 1)


def topic(skill: Skill) -> str:
    return " ".join([skill.name.split("-after-")[0].replace("-", " "), *skill.cues])


def withheld(skill: Skill, ref: str, share: float) -> bool:
    """Stable for one skill and conversation, and independent between skills."""
    return int(digest("holdout", skill.id, ref)[:8], 16) < share * 16**8


def _best(skills: Sequence[Skill], scores: Sequence[float], least: float, count: int) -> list[Skill]:
    least = max(least, _NEAR_THE_BEST * max(scores, default=0))
    ranked = sorted(zip(scores, skills, strict=True), key=lambda pair: (-pair[0], pair[1].name))
    return [skill for score, skill in ranked if score >= least][:count]
