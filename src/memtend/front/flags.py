"""Flags, and verifying notes."""

from memtend.front.core import Core


class FlagMethods(Core):
    pass
