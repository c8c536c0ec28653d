"""The agent's settings and persona."""

from typing import Any, Self

from memtend.errors import InputError
from memtend.front.base import Base, given
from memtend.records.persona import Persona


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

    @property
    def propagate_supersessions(self) -> bool:
        """False turns off the search for leftover mentions of old values, in this object. It is not saved."""
        return self._propagates

    @propagate_supersessions.setter
    def propagate_supersessions(self, value: bool) -> None:
        if not isinstance(value, bool):
            raise InputError(f"propagate_supersessions must be True or False, not {value!r}")
        self._propagates = self._context.propagates = value

    @property
    def persona(self) -> Persona:
        """The host's own. Assigning text, a dict or a `Persona` replaces it at once."""
        return self.settings.persona or Persona()

    @persona.setter
    def persona(self, persona: Any) -> None:
        self.configure(persona=persona)
