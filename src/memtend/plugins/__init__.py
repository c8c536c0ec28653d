"""Recall before a turn and recording after it, in other agent frameworks. Each module imports its own framework."""
