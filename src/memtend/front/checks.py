"""Checks and health."""

from memtend.front.core import Core


class CheckMethods(Core):
    pass
