"""Where a hook finds the resident process of its database. A hook imports this, so it imports little."""

import fcntl
import os
import socket
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path


class Meeting:
    def __init__(self, db: str, agent_id: str) -> None:
        self.db, self.agent_id = db, agent_id
        # Not the home folder: a socket's path may have about 100 characters.
        folder = Path(os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp", f"memtend-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        found = folder.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise PermissionError(f"{folder} has to be a folder that only you can open")
        # An upgrade rewrites this file, and so gets a process of its own.
        installed = Path(__file__).stat().st_mtime_ns
        name = sha256(ascii((db, agent_id, __file__, installed)).encode()).hexdigest()[:16]
        self.socket, self.log, self._lock = (folder / f"{name}.{kind}" for kind in ("sock", "log", "lock"))

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Held for a moment, to connect, to start the process or to stop listening."""
        with self._lock.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def connect(self, seconds: float) -> socket.socket | None:
        """None if no process is there."""
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(seconds)
        try:
            connection.connect(str(self.socket))
        except (FileNotFoundError, ConnectionRefusedError):
            connection.close()
            return None
        return connection

    def start(self) -> None:
        """The process inherits a socket that already listens, so that events wait there while it loads."""
        import subprocess

        self.socket.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener, self.log.open("w") as log:
            listener.bind(str(self.socket))
            listener.listen()
            subprocess.Popen(
                [sys.executable, "-P", "-m", "memtend.plugins.claude_code.resident"],
                stdin=listener.fileno(),
                stdout=log,
                stderr=log,
                env=os.environ | {"MEMTEND_DB": self.db, "MEMTEND_AGENT_ID": self.agent_id},
                start_new_session=True,
            )
