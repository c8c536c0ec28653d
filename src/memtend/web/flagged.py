"""The notes that flags are about."""

from collections.abc import Mapping, Sequence

from memtend.agent import MemAgent
from memtend.records.note import AGENT_MEMORY, Note


def subjects(agent: MemAgent, flags: Sequence[Note]) -> Mapping[str, Note]:
    """By the flag's id. A skill's flag may be kept in a user's memory."""
    found: dict[str, Note] = {}
    for memory_id in {flag.memory_id for flag in flags}:
        its = {flag.id: flag.about or "" for flag in flags if flag.memory_id == memory_id}
        ids = list(its.values())
        stored = agent.browse.by_ids(AGENT_MEMORY, ids) | agent.browse.by_ids(memory_id, ids)
        found |= {flag_id: stored[about] for flag_id, about in its.items() if about in stored}
    return found
