"""Finds a memory by its name, among more than a list could show."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process

from memtend.errors import NotFoundError

MOST_LISTED = 200
_MOST_SUGGESTED = 20
_LEAST_LIKENESS = 60  # of 100


class UnknownMemory(NotFoundError):
    def __init__(self, name: str) -> None:
        super().__init__(f"there is no memory {name!r:.80}")
        self.name = name


def suggestions(typed: str, names: Sequence[str]) -> list[str]:
    """Those that hold what was typed, the shortest first. If none does, those that are spelled like it."""
    typed = typed.strip().casefold()
    if holding := [name for name in names if typed in name.casefold()]:
        return sorted(holding, key=lambda name: (not name.casefold().startswith(typed), len(name)))[:_MOST_SUGGESTED]
    alike = process.extract(
        typed, names, scorer=fuzz.ratio, processor=str.casefold, limit=_MOST_SUGGESTED, score_cutoff=_LEAST_LIKENESS
    )
    return [name for name, _, _ in alike]
