"""Measures recall: saved checks, health, and trials of a setting."""
