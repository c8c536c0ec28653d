"""Reads a message for what its writer stated."""
