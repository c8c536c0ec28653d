"""Tools and skills."""

from collections.abc import Iterable
from typing import Any

from memtend.front.core import Core


class ToolMethods(Core):
    def _details(
        self, memory_id: str, conversation_id: str, tools: Iterable[Any] | None, skills: Iterable[Any] | None
    ) -> dict[str, Any]:
        """What `record` keeps of the tools and skills that the agent was given."""
        return {}
