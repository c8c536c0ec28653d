"""Finds the memories that agents keep for a project."""

import os
import re
from pathlib import Path

from memtend.tending.opening import is_graph
from memtend.tending.stores.files import work_tree
from memtend.tending.stores.markdown import HIDDEN_HOMES

_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md", ".github/copilot-instructions.md", "MEMORY.md")
_FOLDERS = (*HIDDEN_HOMES, ".claude/rules", ".clinerules", ".kiro/steering", "memory-bank", "cline_docs")
_GRAPHS = ("memory.json", "memory.jsonl", ".*/memory.json", ".*/memory.jsonl", ".aim/*.jsonl")


def project_memories(start: Path) -> list[Path]:
    """Those of the git work tree around `start`, or else of that folder."""
    root = work_tree(start) or start.resolve()
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    own = claude / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root)) / "memory"
    graphs = [path for pattern in _GRAPHS for path in sorted(root.glob(pattern)) if path.is_file() and is_graph(path)]
    if (root / "SOUL.md").is_file() or ((root / "MEMORY.md").is_file() and (root / "memory").is_dir()):
        return [root, *graphs]  # an agent's workspace is one memory
    files = [root / name for name in _FILES if (root / name).is_file()]
    folders = [folder for folder in (*(root / name for name in _FOLDERS), own) if any(folder.rglob("*.md"))]
    # CLAUDE.md is often a link to AGENTS.md.
    return list({path.resolve(): path.resolve() for path in (*files, *folders, *graphs)})
