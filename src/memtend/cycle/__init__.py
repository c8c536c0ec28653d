"""One way through: read, plan, apply, report. And back again: review, undo, erase."""
