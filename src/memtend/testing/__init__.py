"""Stand-ins for users' own tests."""

from memtend.testing.scripted import Answer, Call, Request, ScriptedModel

__all__ = ["Answer", "Call", "Request", "ScriptedModel"]
