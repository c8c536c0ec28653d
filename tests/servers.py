"""Real servers on loopback, for the tests of the MCP server and the review desk."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import uvicorn

MEMTEND = [sys.executable, "-m", "memtend"]
PATIENCE = 300
CLIENT = {"timeout": PATIENCE, "trust_env": False}
"""For an HTTP client: a server prints its address before it has finished loading."""


@contextmanager
def command(*arguments):
    """Runs a `memtend` server on a free port, and gives what it printed. It has to stop cleanly when asked."""
    with subprocess.Popen(
        [*MEMTEND, *map(str, arguments), "--port", "0", "--json"], stdout=subprocess.PIPE, text=True, env=os.environ
    ) as process:
        try:
            lines = []
            for line in process.stdout:
                lines.append(line)
                if line.startswith("}"):
                    break
            yield json.loads("".join(lines))
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()
    assert process.returncode == 0


@contextmanager
def in_thread(app):
    """Serves an app of this process, so that it can use the fakes. Gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(PATIENCE)
