"""A program that was written against a release keeps working."""

from collections import Counter
from pathlib import Path

import pytest
from public_surface import REQUIRES, surface

from memtend import MemAgent
from memtend.front.base import Base

RELEASED = set(Path(__file__).with_name("released_surface.txt").read_text().splitlines())


@pytest.fixture(scope="module")
def today():
    return surface()


def test_no_name_argument_flag_tool_or_route_is_gone(today):
    # An argument may become optional, and a keyword may also get a position.
    accepted = today | {line.replace(" takes ", REQUIRES) for line in today}
    accepted |= {line.partition(" at ")[0] for line in accepted}
    assert sorted(RELEASED - accepted) == []


def test_nothing_released_requires_a_new_argument(today):
    demands = {line for line in today - RELEASED if REQUIRES in line}
    assert sorted(line for line in demands if line.partition(REQUIRES)[0] in RELEASED) == []


def test_the_agent_is_flat():
    groups = MemAgent.__bases__
    assert {group.__bases__ for group in groups} == {(Base,)}
    defined = Counter(name for kind in (MemAgent, *groups, Base) for name in vars(kind) if not name.startswith("__"))
    assert [name for name, times in defined.items() if times > 1] == []
