"""Finds the rot in documents: it reads each line in its place, and proposes fixes for whole blocks."""
