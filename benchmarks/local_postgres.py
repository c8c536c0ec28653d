"""A throwaway PostgreSQL server on 127.0.0.1, for tests and benchmarks.

    python benchmarks/local_postgres.py COMMAND...

runs the command with the server's URL in MEMTEND_TEST_POSTGRES. The server's programs, with pgvector, come from
the folder in MEMTEND_POSTGRES_BIN, or from PATH.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path


def programs():
    """The folder that holds initdb and pg_ctl, or None."""
    initdb = shutil.which("initdb", path=os.environ.get("MEMTEND_POSTGRES_BIN"))
    return initdb and Path(initdb).parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class LocalPostgres:
    def __init__(self, **settings):
        self._programs = programs()
        if self._programs is None:
            raise SystemExit("no initdb: set MEMTEND_POSTGRES_BIN to the bin folder of a PostgreSQL")
        self._user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
        self._password, port = secrets.token_hex(12), free_port()
        self._settings = {"listen_addresses": "127.0.0.1", "port": port, "unix_socket_directories": ""} | settings
        self.url = f"postgresql://memtend:{self._password}@127.0.0.1:{port}/postgres"

    def __enter__(self):
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the server is stopped then too
        self._folder = Path(tempfile.mkdtemp(prefix="memtend-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        (self._folder / "password").write_text(self._password)
        self._run(
            "initdb", "-U", "memtend", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N"
        )
        with (self._folder / "data" / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in self._settings.items())
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--timeout=180", "--log=log")

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover from the log."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    with LocalPostgres(fsync="off", max_connections=200) as server:
        code = subprocess.call(sys.argv[1:], env=os.environ | {"MEMTEND_TEST_POSTGRES": server.url})
    sys.exit(code)
