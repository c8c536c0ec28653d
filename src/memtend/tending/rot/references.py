"""Paths, scripts and wiki links that a memory names, and that are no longer there."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memtend.models.line_roles import roles
from memtend.tending.rot.parts import Part
from memtend.tending.rot.repository import Repository

_URL = re.compile(r"\w+://\S+|\bwww\.\S+")
_PATH = re.compile(r"(?<![\w./\\~$@{}<>*%:=+-])(?:\./)?(\.?\w[\w.-]*(?:/[\w.-]+)*/?)(?![\w/\\{<*$(\[-]|\.[\w{*<])")
_FILE = re.compile(r".*\w\.[a-zA-Z][a-zA-Z0-9]{0,4}")
_SCRIPT_SUFFIXES = (".py", ".sh", ".bat", ".ps1", ".rb")
_PLACEHOLDER = re.compile(r"(?i)\b(?:foo|bar|baz|x{1,3}|yyyy|my|your|example|path/to|name)(?:\b|_)|\.\.\.")
_BRANCH = re.compile(r"^(?P<indent>[│|\s]*)(?:[├└]─+|[|`+]--) ?(?P<name>[^\s#]+)")
_SHELL = re.compile(r"^\s*(?:\$ )?(?:(?:python3?|node|bash|sh|ruby|tsx|pytest|source|uv run|go run) |\./)")
_NPM = re.compile(r"\b(?:npm|pnpm|yarn|bun) run ([a-z][\w:-]*\w)(?![\w:./*<{-])")
_MAKE = re.compile(r"(?:`|^\s*(?:\$ )?)make ([a-z][\w-]*)(?=`|\s*$|\s+#)")
_WIKI = re.compile(r"\[\[([^\[\]|#\n]{1,200})(?:[|#][^\]\n]*)?\]\]")
_GONE = re.compile(r"(?i)\b(?:no|not|never|removed|deleted|renamed|moved|formerly|replace[ds]|archived|was)\b")
_CODE = re.compile(r"`[^`]*`")


class Dead(NamedTuple):
    part: Part
    line: int
    """Counted from 0."""
    name: str
    reason: str
    moved_to: str | None = None
    """What to write in its place."""


def dead_references(
    root: Part, lines: Sequence[str], repository: Repository | None, pages: Collection[str] | None
) -> Iterator[Dead]:
    """`pages` are the names that a wiki link can lead to, if all of them are known."""
    for part in root.walk():
        found = [
            dead
            for number, text in _own_lines(part, lines)
            for dead in (
                *_links(part, number, text, repository, pages),
                *_in_repository(part, number, text, repository),
            )
        ]
        if repository and part.shape == "code":
            found += _in_tree(part, lines, repository)
        if found and _speaks_of_the_present(part):
            yield from {(dead.line, dead.name): dead for dead in found}.values()


def page_name(text: str) -> str:
    return re.sub(r"[\s_-]+", "-", posixpath.basename(text.strip()).casefold().removesuffix(".md"))


def _own_lines(part: Part, lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    if part.shape == "observation":
        yield part.start, part.written
    elif part.shape not in ("file", "entity"):
        end = part.start + 1 if part.shape == "section" else part.children[0].start if part.children else part.end
        yield from ((number, lines[number]) for number in range(part.start, end))


def _speaks_of_the_present(part: Part) -> bool:
    """A to-do names what is yet to be made, and a log what was there at the time."""
    role = roles([(part.under, part.text)], None)[0]
    denied = _GONE.search(part.text)
    return part.shape == "code" or (
        "[ ]" not in part.text and role.open < 0.5 and role.done + role.passing < 0.5 and not denied
    )


def _links(
    part: Part, number: int, text: str, repository: Repository | None, pages: Collection[str] | None
) -> Iterator[Dead]:
    if pages is None or part.shape == "code":
        return
    for name in _WIKI.findall(_CODE.sub("", text)):
        # Claude Code puts a note's type in front of its file's name.
        known = any(page == page_name(name) or page.partition("-")[2] == page_name(name) for page in pages)
        known |= bool(repository and name.partition(".")[0].casefold() in repository.stems)
        if not known and name == name.strip() and any(map(str.isalpha, name)):
            yield Dead(part, number, name, f"no page is named [[{name}]]")


def _in_repository(part: Part, number: int, text: str, repository: Repository | None) -> Iterator[Dead]:
    if not repository:
        return
    for pattern, known, where in ((_NPM, repository.scripts, "package.json"), (_MAKE, repository.targets, "Makefile")):
        for name in pattern.findall(text) if known is not None else ():
            if known is not None and name not in known:
                yield Dead(part, number, name, f"no {where} has {name}")
    if part.shape == "code":  # of code, only a command's script and a list of paths
        words = text.partition("#")[0].split()
        paths = [word for word in words if _FILE.fullmatch(word)][:1]
        text = " ".join(paths) if _SHELL.match(text) or (len(words) == 1 and "/" in words[0]) else ""
    for path in _PATH.findall(_URL.sub(" ", text)):
        path = path.rstrip(".")
        if _is_dead(path, part, repository) and not _may_be_a_library(path, part):
            moved = repository.moved_to(path.rstrip("/"))
            reason = f"{path} is now {moved}" if moved else f"{path} is not in the repository"
            yield Dead(part, number, path, reason, moved)


def _may_be_a_library(path: str, part: Part) -> bool:
    """As "web3.py" is: one word, in running text and not set as code."""
    in_prose = part.shape not in ("code", "section") and f"`{path}`" not in part.written
    return in_prose and path.partition(".")[0].isalnum() and "/" not in path and path.count(".") == 1


def _is_dead(path: str, part: Part, repository: Repository) -> bool:
    bare, suffix = path.rstrip("/"), posixpath.splitext(path)[1]
    if repository.ending_in(bare) or repository.ignores(path) or _PLACEHOLDER.search(path):
        return False
    is_file = bool(_FILE.fullmatch(path)) and (suffix in repository.suffixes or suffix in _SCRIPT_SUFFIXES)
    if "/" not in bare:
        # A bare name can be a product's, as Node.js is, or that of a file that lives elsewhere.
        return is_file and (suffix in _SCRIPT_SUFFIXES or ".config." in path)
    steps = bare.split("/")
    if not (is_file or path.endswith("/")) or any(_FILE.fullmatch(step) for step in steps[:-1]):
        return False
    # Only a path that starts in one of its folders is known to be about this repository.
    starts = [folder for folder in repository.ending_in(steps[0]) if folder in repository.folders]
    parents = (posixpath.join(posixpath.dirname(start), *steps[:n]) for start in starts for n in range(1, len(steps)))
    unknown = any(repository.ending_in(folder) and folder not in repository.folders for folder in parents)
    return not unknown and (steps[0] in starts or bool(starts and repository.ending_in("/".join(steps[:-1]))))


def _in_tree(part: Part, lines: Sequence[str], repository: Repository) -> Iterator[Dead]:
    """A drawing of folders. Only the top of a branch that is missing is named."""
    above: list[tuple[int, str, bool]] = []
    for number in range(part.start + 1, part.end):
        if not (branch := _BRANCH.match(lines[number])):
            top = lines[number].split()[0].rstrip("/") if lines[number].strip(" │|") else None
            if top:
                above = [(-1, next(iter(repository.ending_in(top)), ""), True)]
            continue
        depth, name = len(branch["indent"]), branch["name"]
        above = [entry for entry in above if entry[0] < depth]
        _, folder, known = above[-1] if above else (0, "", True)
        path = posixpath.join(folder, name.rstrip("/"))
        there = bool(repository.ending_in(path))
        above.append((depth, path, known and there))
        is_name = _PATH.fullmatch(name) and (name.endswith("/") or _FILE.fullmatch(name))
        listed = known and folder and any(found in repository.folders for found in repository.ending_in(folder))
        if listed and is_name and not (there or repository.ignores(posixpath.join(folder, name))):
            yield Dead(part, number, name, f"{path} is not in the repository")
