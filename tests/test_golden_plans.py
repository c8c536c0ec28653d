"""A change to what a cycle plans shows here. If it is meant, run `python tests/golden_plans.py`."""

from collections import Counter

import pytest
from golden_plans import GOLDEN, MEMORIES, plan_for


@pytest.mark.parametrize("name", MEMORIES)
def test_the_plan_is_the_golden_one(name, tmp_path):
    golden = (GOLDEN / f"{name}.plan.txt").read_text(encoding="utf-8")
    assert golden
    planned, expected = (Counter(plan.splitlines()) for plan in (plan_for(MEMORIES[name], tmp_path), golden))
    # Another processor rounds differently, which can tip a score that lies at a threshold.
    for differing in (planned - expected, expected - planned):
        assert differing.total() <= expected.total() // 10, differing
