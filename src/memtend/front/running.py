"""One turn of the agent itself."""

from functools import lru_cache
from typing import Self

from memtend.drafts.markers import conversation_marker
from memtend.errors import InputError, ModelError
from memtend.front.base import Options
from memtend.front.persona import PersonaMethods
from memtend.models.choosing import Saved
from memtend.models.providers import ModelChoice, load_model, model_name
from memtend.records.conversation import Message
from memtend.records.entry import check_memory, check_name, check_text, named
from memtend.records.model_names import FORMS
from memtend.records.note import Note
from memtend.records.plain import new_id
from memtend.turns.prompt import HISTORY_MESSAGES, recent, turn_context


class Response(str):
    """The model's answer."""

    conversation_id: str
    tokens: int

    @classmethod
    def of(cls, text: str, conversation_id: str, tokens: int) -> Self:
        response = cls(text)
        response.conversation_id, response.tokens = conversation_id, tokens
        return response


class RunMethods(PersonaMethods):
    def run(self, message: str, memory_id: str | None = None, conversation_id: str | None = None) -> Response:
        """Answer a message, and record the turn. Calls that name no conversation share one for each memory.

        If the model fails, this raises ModelError, and the message and the tool calls so far are recorded.
        """
        named("the message", check_text, message)
        memory_id, choice = check_memory(memory_id), self._model_choice()
        if conversation_id is None:
            conversation_id = self._ongoing(memory_id)
        summary, history = self._so_far(memory_id, check_name("conversation_id", conversation_id))
        settings, prefix, functions = self.settings, self._prefix(memory_id), self.tool_functions
        tools = [(tool, functions[tool.name]) for tool in prefix.tools if tool.name in functions]
        try:
            hits = self.recall(message, memory_id, settings.run_recall) if settings.run_recall else []
        finally:  # after the recall, which would find it; before the model, so that no failure loses it
            self.record(conversation_id, [Message("user", message)], memory_id, tools=[tool for tool, _ in tools])
        usable = [skill for skill in prefix.skills if functions.keys() >= set(skill.tools) or not functions]
        skills = self.match_skills(message, memory_id, conversation_id, among=usable)
        kept = f"Your message is kept in the conversation {conversation_id!r}."
        try:
            model = self._named_model(choice) if isinstance(choice, str) else load_model(choice)
        except ModelError as error:
            raise ModelError(f"{error}\n{kept}") from error

        from memtend.turns.answering import Turn

        turn = Turn(prefix.text, turn_context(skills, summary, hits), recent(history, message), message)
        turn.take(model, tools, settings)
        if turn.replies:
            self.record(conversation_id, turn.replies, memory_id)
        if turn.error:
            raise ModelError(f"{model_name(choice)} gave no answer: {turn.error}. {kept}") from turn.cause
        return Response.of(turn.text, conversation_id, turn.tokens)

    def _model_choice(self) -> ModelChoice:
        choice = self.settings.model if isinstance(self._options.model, Saved) else self._options.model
        if choice is None:
            raise InputError(f"no model is set: give `model` a name {FORMS}")
        return choice

    def _ongoing(self, memory_id: str) -> str:
        """A new one once the last was sealed or erased."""
        conversation_id = self._ongoing_ids.setdefault(memory_id, new_id("conversation"))
        with self._store.read() as transaction:
            known = transaction.conversations(memory_id).get(conversation_id, None)
            erased = transaction.has_marker(memory_id, conversation_marker(memory_id, conversation_id))
        if erased or (known and known.sealed):
            self._ongoing_ids[memory_id] = new_id("conversation")
        return self._ongoing_ids[memory_id]

    def _so_far(self, memory_id: str, conversation_id: str) -> tuple[Note | None, tuple[Message, ...]]:
        """The summary of its older part, and the messages after that."""
        summary = self.conversation_summary(conversation_id, memory_id)
        with self._store.read() as transaction:
            stored = transaction.conversations(memory_id)
            listed = stored.get(conversation_id, None)
            start = max(summary.data["through"] if summary else 0, listed.length - HISTORY_MESSAGES if listed else 0)
            rest = stored.get(conversation_id, start)
        return summary, rest.messages if rest else ()

    def _check_options(self, options: Options) -> None:
        super()._check_options(options)
        self._ongoing_ids: dict[str, str] = {}
        self._named_model = lru_cache(maxsize=1)(load_model)  # it keeps its connections open
