"""A change to what a cycle plans shows here. If it is meant, run `python tests/golden_plans.py`."""

import pytest
from golden_plans import GOLDEN, MEMORIES, plan_for


@pytest.mark.parametrize("name", MEMORIES)
def test_the_plan_is_the_golden_one(name, tmp_path):
    golden = (GOLDEN / f"{name}.plan.txt").read_text(encoding="utf-8")
    assert golden
    assert plan_for(MEMORIES[name], tmp_path) == golden
