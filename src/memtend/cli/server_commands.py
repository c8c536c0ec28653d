"""The web UI and the MCP server."""

import os
import secrets
import socket
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import print_json, say
from memtend.errors import InputError, MemtendError

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from memtend.records.access import Grant
    from memtend.web.running import Runner

_LOOPBACK = "127.0.0.1"
_MCP_PORT = 8766
_STOPPING_SECONDS = 5  # well within the ten that Docker allows
_USUAL_SCOPES = "read,write"
_EXTRAS = {"ui": ("fastapi", "python_multipart", "uvicorn"), "mcp": ("mcp", "uvicorn")}
_PORT = Parameter(validator=validators.Number(gte=0, lte=65535), help="0 takes any free port.")
Scopes = Annotated[
    list[str] | None, Parameter(consume_multiple=True, help=f"Any of read, write, execute. Default: {_USUAL_SCOPES}.")
]


def ui(
    *,
    port: Annotated[int, _PORT] = 8765,
    by: Annotated[str, Parameter(help="The reviewer's name; otherwise the page asks.", show_default=False)] = "",
    open: Annotated[bool, Parameter(help="Open it in the browser.")] = False,
    shared: Shared = DEFAULTS,
) -> None:
    """Open the review desk: cycles, waiting plans, the memory and its health."""
    _require("ui")
    if shared.memory_id:
        raise InputError("the desk shows all of an agent's memories; leave out --memory-id, and choose one on the page")
    from rich.text import Text

    from memtend.tending.deciding import owns_process
    from memtend.web.app import create_app

    owns_process.set()
    with shared.open() as agent, _listen(_LOOPBACK, port) as listener:
        token = secrets.token_urlsafe(32)
        url = f"{_address(listener)}/?token={token}"
        if shared.json:
            print_json({"url": url, "token": token}, exact=True)
        else:
            say("The review desk is at ", Text(url, "cyan"))
            say(("Whoever has this link can read and erase the memory. Ctrl-C stops it.", "dim"))
        sys.stdout.flush()
        if open:
            import threading
            import webbrowser

            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()  # a text browser would block
        app = create_app(agent, token, by.strip())
        _serve(app, listener)
        _end_cycle(app.state.desk.runner)


def _end_cycle(runner: "Runner") -> None:
    if not runner.active:
        return
    with suppress(KeyboardInterrupt):  # a second Ctrl-C does not wait
        print("Stopping the cycle. What it has changed so far stays, and can be undone.", file=sys.stderr, flush=True)
        if runner.stop(_STOPPING_SECONDS):
            return
    # Python aborts if it shuts down around a thread that is inside a model. The store is made to be left like this.
    os._exit(0)


def mcp(
    *,
    scopes: Scopes = None,
    http: Annotated[bool, Parameter(help="Serve streamable HTTP, with bearer tokens, instead of stdio.")] = False,
    host: Annotated[str | None, Parameter(help=f"With --http. Default: {_LOOPBACK}.")] = None,
    port: Annotated[int | None, _PORT, Parameter(help=f"With --http. Default: {_MCP_PORT}; 0 takes any.")] = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Serve the memory to MCP clients."""
    _require("mcp")
    if http and (scopes or shared.memory_id):
        raise InputError("over HTTP each token names its own scopes and memory; see `memtend token create`")
    if not http and (host, port) != (None, None):
        raise InputError("--host and --port go with --http")
    if http:
        _mcp_over_http(host or _LOOPBACK, _MCP_PORT if port is None else port, shared)
    else:
        _mcp_over_stdio(scopes or [_USUAL_SCOPES], shared)


def _mcp_over_stdio(scopes: list[str], shared: Shared) -> None:
    from memtend.mcp.server import serve_stdio
    from memtend.records.access import Grant, read_scopes
    from memtend.records.entry import check_memory

    grant = Grant("stdio", shared.agent_id, read_scopes(scopes), shared.memory_id and check_memory(shared.memory_id))
    with shared.open(create="write" in grant.scopes) as agent, suppress(KeyboardInterrupt):
        if sys.stdin.isatty():
            print("memtend: waiting for an MCP client on standard input. Ctrl-C stops it.", file=sys.stderr)
        serve_stdio(agent, grant)


def _mcp_over_http(host: str, port: int, shared: Shared) -> None:
    from memtend.mcp.server import http_app

    with shared.open() as agent, _listen(host, port) as listener:
        url = f"{_address(listener)}/mcp"
        print_json({"url": url}) if shared.json else say("The MCP server is at ", (url, "cyan"))
        if not (shared.json or agent.access_tokens()):
            say("No client can use it until it has a token: ", (shared.command("token create NAME"), "cyan"))
        sys.stdout.flush()
        _serve(http_app(agent, host), listener)


def token(
    action: Literal["create", "list", "revoke"],
    name: Annotated[str | None, Parameter(help="Says which client holds it, here and in the journal.")] = None,
    /,
    *,
    scopes: Scopes = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Create, list or revoke the bearer tokens of `memtend mcp --http`."""
    if (name is None) != (action == "list"):
        raise InputError("write `token create NAME`, `token list` or `token revoke NAME`")
    if action != "create" and (scopes or shared.memory_id):
        raise InputError("--scopes and --memory-id go with `token create`")
    if name and action == "create":
        return _create_token(name, scopes or [_USUAL_SCOPES], shared)
    with shared.open() as agent:
        if name is not None:
            agent.revoke_token(name)
            return print_json({"revoked": name}) if shared.json else say(f"Revoked {name}.")
        grants = agent.access_tokens()
    if shared.json:
        return print_json(grants)
    for grant in grants:
        say((grant.name, "bold"), f"  {_reach(grant)}", (f"  {grant.created_at:%Y-%m-%d}", "dim"))
    return None if grants else say("No tokens. Make one with ", (shared.command("token create NAME"), "cyan"))


def _create_token(name: str, scopes: list[str], shared: Shared) -> None:
    from memtend.records.access import Grant, read_scopes
    from memtend.records.plain import to_plain

    grant = Grant(name, shared.agent_id, read_scopes(scopes), shared.memory_id)
    with shared.open(create=True) as agent:
        secret = agent.create_token(name, grant.scopes, grant.memory_id)
        if shared.json:
            return print_json(to_plain(agent.check_token(secret)) | {"token": secret}, exact=True)
    print(secret)  # alone on standard output, for $(memtend token create …)
    print(f"Allows {_reach(grant)}. Copy it now: only its hash is stored.", file=sys.stderr)
    return None


def _reach(grant: "Grant") -> str:
    memories = "every memory" if grant.memory_id is None else f"the memory {grant.memory_id!r}"
    return f"{', '.join(grant.scopes)} on {memories} of the agent {grant.agent_id!r}"


def _require(extra: str) -> None:
    if missing := [module for module in _EXTRAS[extra] if find_spec(module) is None]:
        raise MemtendError(
            f"`memtend {extra}` needs {', '.join(missing)}. In memtend's folder, run: pip install '.[{extra}]'"
        )


def _listen(host: str, port: int) -> socket.socket:
    """Bound before the address is printed, so that the address works as soon as it is seen."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise MemtendError(f"cannot listen on {host}, port {port}: {error.strerror}; try another --port") from None


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _serve(app: "ASGIApp", listener: socket.socket) -> None:
    import signal

    import uvicorn

    # uvicorn passes the signal on once it has stopped; as an exception, it lets the agent flush and close.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # No access log: addresses hold the token and what people search for.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, proxy_headers=False, ws="none", timeout_graceful_shutdown=5
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


COMMANDS = (ui, mcp, token)
