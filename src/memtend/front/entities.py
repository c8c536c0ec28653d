"""Entities and their attributes."""

from memtend.front.core import Core


class EntityMethods(Core):
    pass
