"""The persona, what has been learned beside it, and the prompt prefix."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

from memtend.changes.acting import act
from memtend.cycle.publishing import publish, read_prefix
from memtend.front.base import Options
from memtend.front.conversations import ConversationMethods
from memtend.jobs.persona.goals import reference, withdrawal
from memtend.models.choosing import Saved
from memtend.models.providers import model_name
from memtend.records.entry import check_memory
from memtend.records.note import AGENT_MEMORY, Note, Source
from memtend.records.persona import Persona, persona_fields
from memtend.records.prefix import Prefix, in_force
from memtend.records.run import Erasure


class PersonaMethods(ConversationMethods):
    @property
    def persona(self) -> Persona:
        """The host's own. Assigning text, a dict or a `Persona` replaces it at once."""
        return self.settings.persona or Persona()

    @persona.setter
    def persona(self, persona: Any) -> None:
        self.configure(persona=persona)

    def configure(self, *, reset: str | Iterable[str] = (), **settings: Any) -> Self:
        """Save settings, named as in the constructor. `reset` gives the keys to return to their defaults."""
        if settings.get("persona") is not None:  # every field, so that it replaces the saved one whole
            settings["persona"] = Persona(**persona_fields(settings["persona"])).model_dump()
        if settings.get("refine_cycle") and not self.refine_cycle:  # from now on only what is published shows
            publish(self._context)
        return super().configure(reset=reset, **settings)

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
        known = self._referenced()
        found: dict[str, list[Source]] = {}
        for (memory_id, conversation_id), place in ((known[ref], place) for ref, place in cited if ref in known):
            said = self.conversation(conversation_id, memory_id).messages[place : place + 1]
            found.setdefault(memory_id, []).append(Source(conversation_id, place, said[0].text if said else None))
        return found

    def _erase(
        self, memory_id: str | None, conversation_id: str | None, note_id: str | None, by: str | None
    ) -> Erasure:
        erasure = super()._erase(memory_id, conversation_id, note_id, by)
        if erasure.conversations and self.learned_goal():
            act(self._context, AGENT_MEMORY, withdrawal(self._referenced()), by=by)
        return erasure

    def _referenced(self) -> dict[str, tuple[str, str]]:
        with self._store.read() as transaction:
            listed = (c for memory_id in transaction.memory_ids() for c in transaction.conversations(memory_id).find())
            return {reference(conversation): (conversation.memory_id, conversation.id) for conversation in listed}

    def _prefix(self, memory_id: str | None) -> Prefix:
        with self._store.read() as transaction:
            return read_prefix(transaction, check_memory(memory_id))

    def _check_options(self, options: Options) -> None:
        super()._check_options(options)
        if options.persona is not None:
            Persona(**persona_fields(options.persona))
        for choice in (options.model, options.background_model):
            if choice is not None and not isinstance(choice, Saved):
                model_name(choice)

    def _opened(self) -> None:
        options = self._options
        models = {"model": options.model, "background_model": options.background_model}
        saved: dict[str, Any] = {key: choice for key, choice in models.items() if isinstance(choice, str)}
        following: dict[str, Any] = dict.fromkeys(saved, Saved.SETTING)  # so that `configure` can change them
        self._options = replace(options, **following)
        if saved := saved | ({} if options.persona is None else {"persona": options.persona}):
            self.configure(**saved)
        super()._opened()
