"""The refine cycle: what is due, the pass over each memory, the gate and the report."""
