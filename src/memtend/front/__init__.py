"""The methods of `MemAgent`, by subject."""
