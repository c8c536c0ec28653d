"""Names this process in the database, and tells whether a named one has ended."""

import json
import socket
from pathlib import Path

import psutil

_PID_NAMESPACE = Path("/proc/self/ns/pid")


def _host() -> str:
    # Containers can share a host name without seeing each other's processes.
    return socket.gethostname() + (f" {_PID_NAMESPACE.stat().st_ino}" if _PID_NAMESPACE.exists() else "")


def this_process(*tags: str | None) -> str:
    process = psutil.Process()
    return json.dumps([_host(), process.pid, process.create_time(), *tags])


def has_died(name: str) -> bool:
    """Lets work go on at once after a kill. A wrong guess is safe: a token fences the process."""
    host, pid, started, *_ = json.loads(name)
    if host != _host():
        return False
    try:
        process = psutil.Process(pid)
        return bool(abs(process.create_time() - started) > 2 or process.status() == psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
