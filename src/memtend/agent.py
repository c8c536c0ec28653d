"""`MemAgent`: the groups of methods in `front`, and `run`, which needs several of them."""

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Self

from memtend.aio import Async
from memtend.capture.after_turn import AfterTurn
from memtend.changes.tool_registry import save_tools
from memtend.drafts.markers import conversation_marker
from memtend.errors import InputError, ModelError
from memtend.front.base import Options, given
from memtend.front.browsing import Browsing
from memtend.front.checks import CheckMethods
from memtend.front.conversations import ConversationMethods
from memtend.front.cycles import CycleMethods
from memtend.front.entities import EntityMethods
from memtend.front.flags import FlagMethods
from memtend.front.notes import NoteMethods
from memtend.front.persona import PersonaMethods
from memtend.front.proposals import ProposalMethods
from memtend.front.response import Response
from memtend.front.schedules import ScheduleMethods
from memtend.front.settings import SettingMethods
from memtend.front.skills import SkillMethods
from memtend.front.sources import SourceMethods
from memtend.front.tokens import TokenMethods
from memtend.front.toolbox import ToolboxMethods
from memtend.jobs import ORDER
from memtend.language.index import index
from memtend.language.secrets import masked_data
from memtend.models.choosing import BackgroundChoice, EmbedderChoice, JudgeChoice, Saved, check_choice
from memtend.models.providers import ModelChoice, load_model, model_name
from memtend.records.conversation import Message
from memtend.records.entry import check_memory, check_name, check_text, named
from memtend.records.model_names import FORMS
from memtend.records.note import Note
from memtend.records.persona import Persona, persona_fields
from memtend.records.plain import new_id
from memtend.records.settings import Settings
from memtend.records.times import Clock, system_clock
from memtend.records.tool_schemas import read_tools
from memtend.schedule import counters
from memtend.store.database import Database
from memtend.store.rekeying import refresh_keys
from memtend.store.store import Store
from memtend.turns.prompt import HISTORY_MESSAGES, recent, turn_context
from memtend.turns.usage import UsageLog

DEFAULT_DB = "memtend.db"


class MemAgent(
    NoteMethods,
    EntityMethods,
    ConversationMethods,
    CycleMethods,
    FlagMethods,
    CheckMethods,
    ScheduleMethods,
    SourceMethods,
    ProposalMethods,
    ToolboxMethods,
    SkillMethods,
    PersonaMethods,
    SettingMethods,
    TokenMethods,
):
    """An agent's long-term memory. Safe to share between threads.

    Settings, `tools`, `persona` and the names of language models are saved with the agent, and what is left out
    keeps its saved value. `embedder` and `judge` hold for this object only; None turns one off.
    """

    def __init__(
        self,
        agent_id: str = "default",
        db: str | os.PathLike[str] = DEFAULT_DB,
        *,
        refine_cycle: bool | None = None,
        refine_interval_hours: float | None = None,
        memory_consolidation: Mapping[str, Any] | None = None,
        model: BackgroundChoice = Saved.SETTING,
        background_model: BackgroundChoice = Saved.SETTING,
        embedder: EmbedderChoice = Saved.SETTING,
        judge: JudgeChoice = Saved.SETTING,
        tools: Iterable[Any] | None = None,
        persona: Any = None,
        clock: Clock = system_clock,
    ) -> None:
        self.agent_id = check_name("agent_id", agent_id)
        check_choice("embedder", embedder, "name", "dimensions", "embed")
        check_choice("judge", judge, "name", "compare")
        chosen = given(
            refine_cycle=refine_cycle,
            refine_interval_hours=refine_interval_hours,
            memory_consolidation=memory_consolidation,
        )
        Settings.read(chosen)  # before a file is created
        given_tools, functions = read_tools(() if tools is None else tools)
        if persona is not None:
            chosen["persona"] = Persona(**persona_fields(persona))
        models = {"model": model, "background_model": background_model}
        for role, choice in models.items():
            if choice is not None and not isinstance(choice, Saved):
                model_name(choice)
            if isinstance(choice, str):  # a name is saved, and then followed, so that `configure` can change it
                chosen[role], models[role] = choice, Saved.SETTING
        self._options = Options(embedder, judge, clock=clock, **models)
        self._store = Store(Database(db), self.agent_id, index, masked_data)
        refresh_keys(self._store)
        self._usage = UsageLog(self._store)
        self._jobs = ORDER
        self._context = self._context_for(self.settings)
        self._after_turn = AfterTurn()
        self._counted = counters.Background(self._refine_counted)
        self._live_sources = {}
        self._ongoing_ids: dict[str, str] = {}
        self._named_model = lru_cache(maxsize=1)(load_model)  # it keeps its connections open
        self.tool_functions = MappingProxyType(functions)
        self.aio = Async(self)
        if chosen:
            self.configure(**chosen)
        if tools is not None:
            save_tools(self._context, given_tools)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def browse(self) -> Browsing:
        return Browsing(self)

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

    def _refine_counted(self) -> None:
        self._await_capture(None)
        counters.refine_counted(self._context, self._jobs, self._usage.flush)
