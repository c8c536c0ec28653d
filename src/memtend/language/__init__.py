"""Reads text: words, sentences, dates, secrets, and what a message states."""
