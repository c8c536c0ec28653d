"""Stores conversations, and does what follows a turn."""
