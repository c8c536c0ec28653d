"""Recognises a source from a path, a URL, `mem0:CONFIG_FILE`, `letta:URL`, `module:object` or an object."""

import importlib
import inspect
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager, ExitStack, contextmanager
from dataclasses import asdict, dataclass, fields
from functools import reduce
from pathlib import Path
from typing import Any, Self

from memtend.errors import InputError, MemtendError, NotFoundError
from memtend.records.plain import unknown
from memtend.tending.source import Source, SourceError
from memtend.tending.stores.awaiting import entered, wait
from memtend.tending.stores.graphiti import GraphitiGraph
from memtend.tending.stores.langgraph_store import LangGraphStore
from memtend.tending.stores.letta import LettaServer, at_url
from memtend.tending.stores.markdown import SUFFIXES, MarkdownFolder
from memtend.tending.stores.mcp_file import McpMemoryFile
from memtend.tending.stores.mem0_config import from_config, turn_off_telemetry
from memtend.tending.stores.mem0_store import Mem0Store
from memtend.tending.stores.sql_table import SqlTable

_OBJECT = re.compile(r"(?P<module>[^\W\d][\w.]*|.+\.py):(?P<object>[^\W\d][\w.]*)")
_GRAPH_LINE = re.compile(rb'"_?type"\s*:\s*"(?:entity|relation)"')
_GRAPH_FIELD = re.compile(rb'"(?:observations|relationType|entityType)"\s*:')
_SQLITE = b"SQLite format 3\0"
_LOOK_AHEAD = 1_000_000
_COLUMNS = ("id_column", "text_column", "user_column", "time_column", "retired_column")


class ImportOnly(InputError):
    """A file that is no store of its own. It may still be one that `memtend import` reads."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is not a store that memtend can write to: Markdown, the MCP memory server's file or SQLite. "
            "If it is an export or a listing, use `memtend audit` and `memtend import` on it"
        )
        self.path = path


@dataclass(frozen=True, kw_only=True)
class Options:
    table: str | None = None
    id_column: str | None = None
    text_column: str | None = None
    user_column: str | None = None
    time_column: str | None = None
    retired_column: str | None = None
    transcripts: str | None = None
    encoding: str | None = None
    name: str | None = None
    repo: str | None = None

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        known = [field.name for field in fields(cls)]
        if strangers := values.keys() - set(known):
            raise unknown("option", min(strangers), known)
        return cls(**{key: str(value) for key, value in values.items() if value is not None})

    def given(self) -> dict[str, str]:
        return {key: value for key, value in asdict(self).items() if value is not None}

    def only(self, what: str, *allowed: str) -> dict[str, Any]:
        """An option that would be ignored is an error: it may be all that keeps two users apart."""
        if unused := self.given().keys() - set(allowed):
            raise InputError(f"--{min(unused).replace('_', '-')} does not apply to {what}")
        return self.given()


@contextmanager
def open_source(what: object, options: Options, *, writable: bool) -> Iterator[Source]:
    with ExitStack() as stack:
        if not isinstance(what, str | os.PathLike):
            yield _adapted(what, options, type(what).__name__)
            return
        spec = os.fspath(what)
        path = Path(os.path.expanduser(spec))  # noqa: PTH111 (pathlib raises on an unknown ~user)
        if not spec.strip():
            raise InputError("name a source: a path, a database URL, mem0:CONFIG_FILE, letta:URL or module:object")
        if spec.startswith("letta:"):
            options.only("Letta")
            yield stack.enter_context(at_url(spec.removeprefix("letta:")))
        elif "://" in spec:
            yield SqlTable(spec, **options.only("a SQL table", "table", *_COLUMNS))
        elif os.path.exists(path):  # noqa: PTH110 (pathlib raises on a name that is too long)
            yield _at_path(path, options)
        elif spec.startswith("mem0:"):
            options.only("mem0")
            config = Path(os.path.expanduser(spec.removeprefix("mem0:")))  # noqa: PTH111
            yield stack.enter_context(from_config(config, writable=writable))
        elif named := _OBJECT.fullmatch(spec):
            yield _adapted(_imported(named["module"], named["object"], stack), options, spec)
        else:
            raise NotFoundError(
                f"there is no file or folder {spec}. A source is a path, a database URL, mem0:CONFIG_FILE, "
                "letta:URL or module:object"
            )


@contextmanager
def clear_errors(source: Source) -> Iterator[None]:
    """Another system's client raises what it likes."""
    try:
        yield
    except MemtendError:
        raise
    except Exception as error:
        raise SourceError(f"{source.name}: {type(error).__name__}: {error}") from error


def address(what: object, source: Source, options: Options) -> dict[str, Any] | None:
    """What opens the source again in another process, without a password. None for a live object."""
    if not isinstance(what, str | os.PathLike):
        return None
    spec, given = os.fspath(what), options.given()
    if spec.startswith("letta:"):
        return {"source": spec, "options": given}
    if isinstance(source, SqlTable):
        return {"source": source.url, "options": given}
    if isinstance(source, MarkdownFolder | McpMemoryFile) and not _OBJECT.fullmatch(spec):
        given |= {"transcripts": str(Path(options.transcripts).resolve())} if options.transcripts else {}
        given.pop("repo", None)  # a write-back does not look at it
        return {"source": str(Path(spec).expanduser().resolve()), "options": given}
    return {"source": spec, "options": given, "folder": str(Path.cwd())}


def _at_path(path: Path, options: Options) -> Source:
    if (path / "meta.json").is_file() and (path / "collection").is_dir():
        raise InputError(f"{path} is a local Qdrant folder; if it is mem0's, name it as mem0:CONFIG_FILE")
    if path.is_dir() or path.suffix.lower() in SUFFIXES:
        folder = MarkdownFolder(path, **options.only("Markdown", "transcripts", "encoding", "repo"))
        if not folder.files():
            raise InputError(f"{path} holds no Markdown file; for another kind of source, name the file itself")
        return folder
    if not path.is_file():
        raise InputError(f"{path} is neither a regular file nor a folder")
    try:
        with path.open("rb") as file:
            start = file.read(_LOOK_AHEAD)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if not start.strip():
        raise InputError(f"{path} is empty")
    if start.startswith(_SQLITE):
        return SqlTable(str(path), **options.only("a SQL table", "table", *_COLUMNS))
    start = start.replace(b"\0", b"")  # so that a UTF-16 file gets the message about its encoding
    if _holds_a_graph(start):
        return McpMemoryFile(path, **options.only("an MCP memory file", "encoding", "repo"))
    if re.search(rb'(?m)"vector_store"\s*:|^vector_store:', start[:2000]):
        raise InputError(f"{path} looks like a mem0 configuration; name it as mem0:{path}")
    raise ImportOnly(path)


def is_graph(path: Path) -> bool:
    with path.open("rb") as file:
        return _holds_a_graph(file.read(_LOOK_AHEAD))


def _holds_a_graph(start: bytes) -> bool:
    return bool(_GRAPH_LINE.search(start) and _GRAPH_FIELD.search(start))


def _imported(module: str, name: str, stack: ExitStack) -> object:
    """The object, or what it gives if it is a function or a context manager, sync or async."""
    turn_off_telemetry()
    os.environ.setdefault("GRAPHITI_TELEMETRY_ENABLED", "false")
    file = Path(module)
    folder, module = (file.parent, file.stem) if module.endswith(".py") else (Path(), module)
    sys.path.insert(0, place := str(folder.resolve()))
    stack.callback(sys.path.remove, place)
    try:
        found: Any = reduce(getattr, name.split("."), importlib.import_module(module))
        if callable(found) and not _kind(found):
            found = found()
        if inspect.iscoroutine(found):
            found = wait(found)
        if isinstance(found, AbstractAsyncContextManager) and not _kind(found):
            found = stack.enter_context(entered(found))
        if isinstance(found, AbstractContextManager) and not _kind(found):
            found = stack.enter_context(found)
    except Exception as error:  # the user's own code
        if "already accessed by another instance" in str(error):
            raise SourceError(
                f"the store of {module}:{name} is locked by the running agent. Stop the agent, or call "
                "memtend.audit(memory) or MemAgent().tend(memory) inside it"
            ) from None
        raise InputError(f"cannot load {module}:{name}: {type(error).__name__}: {error}") from error
    return found


def _kind(store: object) -> str | None:
    """By what it offers, so that no package has to be imported."""
    if isinstance(store, type):
        return None
    if isinstance(store, Source):
        return "source"
    if all(hasattr(store, name) for name in ("vector_store", "get_all", "update")):
        return "mem0"
    if all(hasattr(getattr(store, "driver", store), name) for name in ("execute_query", "provider")):
        return "graphiti"
    if all(hasattr(store, name) for name in ("agents", "archives", "blocks")):
        return "letta"
    return "langgraph" if all(hasattr(store, name) for name in ("list_namespaces", "search", "put")) else None


def _adapted(store: Any, options: Options, name: str) -> Source:
    match _kind(store):
        case "source":
            options.only(store.name)
            return store  # type: ignore[no-any-return]
        case "mem0":
            options.only("mem0")
            return Mem0Store(store)
        case "langgraph":
            options.only("a LangGraph store", "name", "text_column")
            return LangGraphStore(store, name=options.name or name, text_field=options.text_column)
        case "letta":
            options.only("Letta")
            if isinstance(store, AbstractAsyncContextManager):
                raise InputError("pass a `Letta` client and not an `AsyncLetta`; `agent.aio` calls it in a thread")
            return LettaServer(store)
        case "graphiti":
            options.only("Graphiti", "name")
            return GraphitiGraph(store, name=options.name or name)
    if type(store).__name__ in ("Zep", "AsyncZep"):
        raise InputError("Zep's cloud cannot end an edge, so it is import only: save its edges as JSON, and audit that")
    if type(store).__name__.endswith("MemoryClient"):
        raise InputError("hosted mem0 is import only: save its listing as JSON, then audit or import that file")
    raise InputError(
        f"{name} is a {type(store).__name__}, not a mem0 Memory, a LangGraph BaseStore, a Letta client, a Graphiti "
        "or a memtend.tending.Source"
    )
