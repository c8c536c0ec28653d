"""Proposals about a memory that lives in another store."""
