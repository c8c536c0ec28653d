"""What the background model is asked about tools and skills, and which of its words are taken.

It is shown only masked text and the host's own descriptions.
"""

import re
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from memtend.jobs.learning.causes import Cause
from memtend.language.masking import PLACEHOLDER, Masker
from memtend.language.personal import parts
from memtend.language.terms import query_terms, terms
from memtend.models.tasks import Task, numbered
from memtend.records.skills import Skill
from memtend.records.tools import Tool

_MAX_SENTENCE = 300
_MAX_NAME_WORDS = 6
_MAX_DESCRIPTION = 1_000


class Tip(BaseModel):
    error: int
    quote: str
    advice: str


class Tips(BaseModel):
    tips: list[Tip]


class Wording(BaseModel):
    name: str
    when: str
    purposes: list[str]


ADVISE = Task(
    "tool_advice",
    "A tool keeps failing with the numbered errors, whose values are masked. For each error that a caller can avoid, "
    "give its number, a verbatim quote from it, and one short sentence of advice on what to check or do first. "
    "Use plain words and no example values. Name only the tools and parameters that you are shown.",
    Tips,
)
DISTIL = Task(
    "skill_wording",
    "An agent keeps repeating the numbered steps. Give the workflow a short name, one sentence that starts with "
    "'Use when' and says which requests it serves, and for each step in order one short sentence on its purpose. "
    "Use plain words and no example values. Name only the tools and parameters that you are shown.",
    Wording,
)


def advice_prompt(tool: Tool, causes: Sequence[Cause], example: str | None, others: Iterable[str]) -> str:
    about = [tool.name, tool.description[:_MAX_DESCRIPTION], example]
    return "\n\n".join(
        [
            numbered("The tool", filter(None, about)),
            numbered("Its errors", (cause.error for cause in causes)),
            numbered("The agent's other tools", sorted(set(others) - {tool.name})[:50]),
        ]
    )


def wording_prompt(skill: Skill) -> str:
    sections = {"Steps": skill.steps, "Words common in its requests": skill.cues, "Pitfalls": skill.pitfalls}
    return "\n\n".join(numbered(title, texts) for title, texts in sections.items() if texts)


def supported_advice(answer: Tips, causes: Sequence[Cause], declared: frozenset[str]) -> dict[str, str]:
    """By the key of the cause that it quotes."""
    return {
        causes[tip.error - 1].key: advice
        for tip in answer.tips
        if 0 < tip.error <= len(causes)
        and len(tip.quote.strip()) >= 4
        and tip.quote.strip().lower() in causes[tip.error - 1].error.lower()
        and (advice := clean_sentence(tip.advice, declared))
    }


def describes(name: str, skill: Skill) -> bool:
    """A few words, one of them from its tools or its requests. Small models answer "name" or "Step 1"."""
    known = set(terms(" ".join(word for source in (*skill.tools, *skill.cues) for word in parts(source))))
    return len(name.split()) <= _MAX_NAME_WORDS and not known.isdisjoint(query_terms(name))


def clean_sentence(text: str, declared: frozenset[str]) -> str | None:
    """None if it holds anything that masking would remove, or names a tool or parameter that there is not."""
    text = " ".join(text.split())
    invented = set(re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", text)) - declared
    bare = re.sub(r"[`\"]", "", PLACEHOLDER.sub("", text))
    if not 0 < len(text) <= _MAX_SENTENCE or invented or PLACEHOLDER.search(Masker(declared=declared).text(bare)):
        return None
    return text if text[-1] in ".!?" else f"{text}."
