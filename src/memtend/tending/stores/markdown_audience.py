"""Whose a Markdown file is and who reads it, as far as its path and its frontmatter say."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import reduce
from operator import or_
from pathlib import Path, PurePosixPath

from memtend.language.lexicon.grammar import words
from memtend.language.marks import marks
from memtend.records.note import DEFAULT_MEMORY
from memtend.records.reach import Reach
from memtend.tending.stores.letta_folder import in_the_prompt, is_lettas
from memtend.tending.stores.markdown_meaning import TURNS_AROUND, specific_words
from memtend.tending.stores.values import names_an_expiry, names_an_owner

# Each is the file that one tool, or one family of tools, loads at every start.
_OF_A_TOOL = words("agents agent claude gemini qwen codex crush warp copilot-instructions conventions")
_OF_AN_AGENT = words("memory user soul identity")
_ALSO_LOADED = words("tools heartbeat boot bootstrap")
_LOADED_FOLDERS = words("system memory-bank rules clinerules steering")
_FOR_PEOPLE = words("readme contributing changelog security license")
# What stands directly in one of these is one party's memory, or serves one purpose.
_PARTIES = words("users agents subagents customers clients tenants accounts members profiles personas teams orgs")
_PURPOSES = words("projects repos workspaces packages apps skills commands prompts workflows channels groups chatmodes")
_ONE_HOME = words("memory memories notes log logs daily weekly journal diary sessions entries topics archive archives")
_CONDITIONS = words("paths globs applyto scope audience visibility inclusion trigger private draft")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:-\d\d){0,2}")
_FROM_ANYWHERE = ("", "false", "all", "*", "**", "**/*", "always", "always_on", "global", "public", "null")


class Audiences:
    """`root` is the folder that holds `files`."""

    def __init__(self, root: Path, files: Collection[str]) -> None:
        self._folder, self._root, self.are_lettas = root, root.name.casefold().lstrip("."), is_lettas(root)
        # In Letta's folder no name marks another agent's home: a MEMORY.md is only its subfolder's index.
        paths = [] if self.are_lettas else [PurePosixPath(file) for file in files]
        self._homes = {path.parent for path in paths if _name(path) in _OF_AN_AGENT}
        self._entries = {path.parent for path in paths if _name(path) in _OF_A_TOOL} | self._homes
        self._tools = {_name(path) for path in paths} & _OF_A_TOOL

    def owner(self, file: str) -> str:
        """The folder or file of one user or agent is a memory of its own."""
        owned = (step for step in self._steps(file) if self._is_in(step, _PARTIES) or self._is_home(step))
        return next((re.sub(r"(?i)\.(md|markdown)$", "", step.as_posix()) for step in owned), DEFAULT_MEMORY)

    def always_loaded(self, file: str) -> bool:
        if self.are_lettas:
            return in_the_prompt(self._folder, file)
        path = PurePosixPath(file)
        in_a_workspace = _name(path) in _ALSO_LOADED and path.parent in self._entries and path.stem.isupper()
        folders = {self._root, *(part.casefold() for part in path.parent.parts)}
        return _name(path) in _OF_A_TOOL | _OF_AN_AGENT or in_a_workspace or bool(folders & _LOADED_FOLDERS)

    def reach(self, file: str, front: Mapping[str, str]) -> Reach:
        return reduce(or_, (*self._by_place(file), *self._by_name(file, front), *_by_frontmatter(front)), Reach())

    def _by_place(self, file: str) -> Iterator[Reach]:
        for step in self._steps(file):
            if step.as_posix() == self.owner(file):
                return
            if self._is_in(step, _PURPOSES) or (step.as_posix() != file and step in self._entries - self._homes):
                yield Reach.only(f"it is for {step}")
            elif step.as_posix() != file and _is_specific(step.name):
                yield Reach.perhaps_only(f"it is in {step}/")

    def _by_name(self, file: str, front: Mapping[str, str]) -> Iterator[Reach]:
        path = PurePosixPath(file)
        if self.always_loaded(file):
            whole = (path.parent.name or self._root) == "memory-bank"  # its files are only ever loaded together
            yield Reach(possible_routes=(f"{path.parent if whole else file} is loaded at every start",))
        if _name(path) in _OF_A_TOOL and len(self._tools) > 1:
            yield Reach.only(f"only some tools read {_name(path).upper()}.md")
        if _name(path) in _FOR_PEOPLE | {"skill"} or ("." in path.stem and _name(path) in _OF_A_TOOL | _OF_AN_AGENT):
            yield Reach.only(f"{file} has readers of its own")
        elif TURNS_AROUND.search(re.sub(r"[\W_]", " ", file)):
            yield Reach(possible_limits=(f"{file} may hold what no longer applies",))
        elif _could_be_a_name(path.stem) and not (front or self._entries or self.always_loaded(file)):
            yield Reach.perhaps_only(f"{path.name} may be one person's or project's file")

    def _steps(self, file: str) -> list[PurePosixPath]:
        """The file and the folders above it, nearest first."""
        path = PurePosixPath(file)
        return [path, *path.parents[:-1]]

    def _is_in(self, step: PurePosixPath, collectives: Collection[str]) -> bool:
        if step.parent.name:
            return step.parent.name.casefold() in collectives and _name(step) not in _OF_A_TOOL | _OF_AN_AGENT
        return self._root in collectives and step.parent not in self._entries

    def _is_home(self, step: PurePosixPath) -> bool:
        return step in self._homes and any(map(_is_specific, step.parts))


def _name(path: PurePosixPath) -> str:
    """Without what follows a dot, so that CLAUDE.local.md is CLAUDE.md's kin."""
    return path.name.partition(".")[0].casefold()


def _is_specific(folder: str) -> bool:
    return folder.casefold() not in _LOADED_FOLDERS | _ONE_HOME and not _PERIOD.fullmatch(folder)


def _could_be_a_name(stem: str) -> bool:
    return len(topic := specific_words(stem)) == 1 and len(min(topic)) > 1


def _by_frontmatter(front: Mapping[str, str]) -> Iterator[Reach]:
    for key, value in front.items():
        said, name = f"its file says {key}: {value}", key.casefold()
        if value.casefold() in _FROM_ANYWHERE:
            continue
        if names_an_owner(key) or name in _CONDITIONS:
            yield Reach.only(said)
        elif names_an_expiry(key) or marks(f"[{value if name in ('status', 'state') else key}]").withdrawn:
            yield Reach(limits=(said,))
