"""The settings saved with an agent."""

from collections.abc import Iterable
from typing import Any, Self

from memtend.front.base import Base, given


class SettingMethods(Base):
    @property
    def refine_cycle(self) -> bool:
        return self.settings.refine_cycle

    @property
    def refine_interval_hours(self) -> float:
        return self.settings.refine_interval_hours

    @property
    def memory_consolidation(self) -> dict[str, Any]:
        """A copy; change it with `configure`."""
        return self.settings.memory_consolidation.as_dict()

    def configure(self, *, reset: str | Iterable[str] = (), **settings: Any) -> Self:
        """Save settings, named as in the constructor. `reset` gives the keys to return to their defaults."""
        keys = [reset] if isinstance(reset, str) else reset
        saved = self._store.change_settings(lambda current: current.without(keys).updated(settings))
        if (context := self._context_for(saved)).models != self._context.models:
            self._context = context
        return self

    def with_refine_cycle(
        self,
        enabled: bool = True,
        *,
        verify: bool | None = None,
        verify_model_checks: int | None = None,
        tool_review: str | None = None,
        compact: bool | None = None,
        drop_suppressed_vectors: bool | None = None,
    ) -> Self:
        consolidation = given(
            refine_verify=verify,
            refine_verify_model_checks=verify_model_checks,
            refine_tool_review=tool_review,
            refine_compact=compact,
            refine_drop_suppressed_vectors=drop_suppressed_vectors,
        )
        return self.configure(refine_cycle=enabled, memory_consolidation=consolidation)
