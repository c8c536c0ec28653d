"""The prompt prefix, and the goals and rules that were learned for it."""

from memtend.cycle.publishing import read_prefix
from memtend.front.base import Base
from memtend.front.learned import referenced
from memtend.records.entry import check_memory
from memtend.records.note import AGENT_MEMORY, Note, Source
from memtend.records.prefix import Prefix, in_force


class PersonaMethods(Base):
    def prompt_prefix(self, memory_id: str | None = None) -> str:
        """The start of a system prompt. With `refine_cycle` on, what is learned enters it only at a cycle's end."""
        return self._prefix(memory_id).text

    def rules(self, memory_id: str | None = None) -> list[Note]:
        """One user's approved standing rules, published or not. Their `sources` hold the corrections."""
        with self._store.read() as transaction:
            return in_force(list(transaction.notes(check_memory(memory_id), "live", form="rule")))

    def learned_goal(self, memory_id: str | None = None) -> Note | None:
        """The agent's goals sentence, or the one that is kept for the named memory alone."""
        with self._store.read() as transaction:
            owner = AGENT_MEMORY if memory_id is None else check_memory(memory_id)
            return next(reversed(list(transaction.notes(owner, "live", form="persona"))), None)

    def goal_evidence(self) -> dict[str, list[Source]]:
        """By memory, the requests behind the agent's goals sentence, read from the conversations just now."""
        goal = self.learned_goal()
        cited = dict.fromkeys(tuple(c) for group in goal.data["topics"].values() for c in group) if goal else {}
        known = referenced(self._store)
        found: dict[str, list[Source]] = {}
        for (memory_id, conversation_id), place in ((known[ref], place) for ref, place in cited if ref in known):
            with self._store.read() as transaction:
                rest = transaction.conversations(memory_id).get(conversation_id, place)
            said = rest.messages if rest else ()
            found.setdefault(memory_id, []).append(Source(conversation_id, place, said[0].text if said else None))
        return found

    def _prefix(self, memory_id: str | None) -> Prefix:
        with self._store.read() as transaction:
            return read_prefix(transaction, check_memory(memory_id))
