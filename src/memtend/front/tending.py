"""Tending other stores."""

from memtend.front.core import Core


class TendingMethods(Core):
    pass
