"""The files of the repository that a memory is about. Nothing of the memory's, or the repository's, is ever run."""

import json
import os
import posixpath
import re
import shutil
import subprocess
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from memtend.errors import InputError

MAX_PATHS = 500_000
_COMMITS = 1000  # that are searched for a rename
# What tools make or fetch, and a clone therefore lacks, whether or not it says so.
_MADE_BY_TOOLS = GitIgnoreSpec.from_lines(
    """.git node_modules vendor third_party venv .venv __pycache__ build _build dist out target coverage generated gen
    .next .cache cache tmp temp logs log *.log .env* *.local* *.lock *.db *.sqlite* *.pid *.min.* *.so *.dll""".split()
)
_MAKE_TARGETS = re.compile(r"^([^\s#=:][^#=:\n]*):(?!=)", re.M)


class Repository:
    """Paths are relative to its root, and written with slashes."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._ignores: dict[str, GitIgnoreSpec] = {}
        self._named: dict[str, list[str]] = defaultdict(list)
        self.folders: set[str] = set()
        """Those whose content is known."""
        seen = 0
        for folder, inner, files in os.walk(self.root):
            here = "/".join(Path(folder).relative_to(self.root).parts)
            if ".gitignore" in files:
                self._ignores[here] = GitIgnoreSpec.from_lines(
                    self._read(posixpath.join(here, ".gitignore")).split("\n")
                )
            if inner or files:  # an empty one may be a submodule that was not fetched
                self.folders.add(here)
            for name in (*inner, *files):
                self._named[name].append(posixpath.join(here, name))
            if (seen := seen + len(inner) + len(files)) > MAX_PATHS:
                raise InputError(f"{self.root} has more than {MAX_PATHS:,} files; name a smaller folder with --repo")
            inner[:] = sorted(name for name in inner if not self.ignores(posixpath.join(here, name, "")))

    def ending_in(self, path: str) -> list[str]:
        """A memory often gives a path from some folder inside."""
        named = self._named.get(posixpath.basename(path), ())
        return [found for found in named if found == path or found.endswith(f"/{path}")]

    def ignores(self, path: str) -> bool:
        own = ((spec, path.removeprefix(f"{at}/")) for at, spec in self._ignores.items() if _is_inside(path, at))
        return _MADE_BY_TOOLS.match_file(path) or any(spec.match_file(rest) for spec, rest in own)

    def moved_to(self, path: str) -> str | None:
        """By git's history; or else the module that became a package, or the only file of that name."""
        now, seen = path, set()
        while now in self._renames and now not in seen:
            seen.add(now)
            now = self._renames[now]
        if now != path and now in self.ending_in(now):
            return now
        stem, suffix = posixpath.splitext(path)
        packages = [f"{found}/" for found in self.ending_in(stem) if self._holds(found, suffix)]
        namesakes = self._named.get(posixpath.basename(path), []) if suffix else []
        return next((found[0] for found in (packages, namesakes) if len(found) == 1), None)

    @cached_property
    def suffixes(self) -> set[str]:
        return {posixpath.splitext(name)[1] for name in self._named} - {""}

    @cached_property
    def stems(self) -> set[str]:
        return {name.partition(".")[0].casefold() for name in self._named}

    @cached_property
    def scripts(self) -> set[str] | None:
        """Of every package.json. None if there is none that can be read."""
        try:
            packages = [json.loads(self._read(path)) for path in self._named.get("package.json", ())]
            return {name for package in packages for name in package.get("scripts", ())} if packages else None
        except (ValueError, AttributeError, TypeError):
            return None

    @cached_property
    def targets(self) -> set[str] | None:
        """Of every Makefile. None if there is none, or if one makes targets that cannot be read off it."""
        names = (
            name for name in self._named if name in ("Makefile", "makefile", "GNUmakefile") or name.endswith(".mk")
        )
        text = "\n".join(self._read(path) for name in names for path in self._named[name])
        found = {target for line in _MAKE_TARGETS.findall(text) for target in line.split()}
        return found if found and not any(target == "%" or target.startswith("$") for target in found) else None

    @cached_property
    def _renames(self) -> dict[str, str]:
        if not ((self.root / ".git").exists() and (git := shutil.which("git"))):
            return {}
        log = [
            "log",
            f"-{_COMMITS}",
            "--no-show-signature",
            "--diff-filter=R",
            "-M",
            "--name-status",
            "--format=",
            "-z",
        ]
        run = subprocess.run([git, "-C", self.root, *log], capture_output=True, check=False)  # fails with no commit
        pairs = re.findall(r"R\d+\0([^\0]+)\0([^\0]+)\0", os.fsdecode(run.stdout))
        return dict(reversed(pairs))

    def _holds(self, folder: str, suffix: str) -> bool:
        return bool(suffix) and folder in self.folders and any((self.root / folder).glob(f"*{suffix}"))

    def _read(self, path: str) -> str:
        file = self.root / path
        return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""


def _is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")
