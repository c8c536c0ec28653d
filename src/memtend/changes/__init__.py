"""The one write path, and what a person does through it: edit, review, undo, erase."""
