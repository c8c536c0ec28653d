"""The folder in which Letta keeps one agent's memory as Markdown, in git."""

from pathlib import Path

from memtend.tending.source import Notice

COMMIT = Notice("uncommitted", "Letta reads only what is committed here, so commit (and push) after --apply or an undo")


def is_lettas(folder: Path) -> bool:
    return (folder / ".memfs.config.json").is_file() or (folder.name == "memory" and ".letta" in folder.parts)


def in_the_prompt(folder: Path, file: str) -> bool:
    """The newer layout is known by its index."""
    return "/" not in file if (folder / "MEMORY.md").is_file() else file.startswith("system/")
