"""`MemAgent`: a thin front over the packages below. Safe to share between threads."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Self

from memtend.aio import Async
from memtend.front.base import Options, given
from memtend.front.checks import CheckMethods
from memtend.front.desk import DeskMethods
from memtend.front.entities import EntityMethods
from memtend.front.flags import FlagMethods
from memtend.front.running import RunMethods
from memtend.front.schedules import ScheduleMethods
from memtend.front.tending import TendingMethods
from memtend.jobs import ORDER
from memtend.language.index import index
from memtend.language.secrets import masked_data
from memtend.models.choosing import BackgroundChoice, EmbedderChoice, JudgeChoice, Saved, check_choice
from memtend.records.entry import check_name
from memtend.records.settings import Settings
from memtend.records.times import Clock, system_clock
from memtend.store.database import Database
from memtend.store.rekeying import refresh_keys
from memtend.store.store import Store
from memtend.turns.usage import UsageLog

DEFAULT_DB = "memtend.db"


class MemAgent(DeskMethods, TendingMethods, CheckMethods, ScheduleMethods, FlagMethods, EntityMethods, RunMethods):
    """An agent's long-term memory.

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
        self._options = Options(embedder, judge, model, background_model, tools, persona, clock)
        self._check_options(self._options)
        self._store = Store(Database(db), self.agent_id, index, masked_data)
        refresh_keys(self._store)
        self._usage = UsageLog(self._store)
        self._jobs = ORDER
        self._context = self._context_for(self.settings)
        self.aio = Async(self)
        if chosen:
            self.configure(**chosen)
        self._opened()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
