"""PostgreSQL and Redis servers that belong to the tests: on loopback, on free ports, in throwaway folders."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import psycopg
import pytest
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=300, ignoring=()):
    """The first true value of `condition()`. The limit only ends a hang, so it is generous."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(*ignoring):
            if value := condition():
                return value
        time.sleep(0.1)
    raise TimeoutError(f"Still waiting after {seconds} seconds")


def own_mounts():
    """What to put before a command so that only it sees what it mounts."""
    command = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*command, "true"], check=False).returncode:
        pytest.skip("This system lets no process mount a file system of its own")
    return command


class Postgres:
    def __init__(self, durable=False):
        self.fsync = f"--fsync={durable}"
        # Debian keeps the server's programs off the PATH.
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not initdb:
            pytest.skip("PostgreSQL's initdb is not installed")
        self.programs = Path(initdb).resolve().parent
        self.folder = tempfile.mkdtemp(prefix="peerassess-postgres-")
        self.port, self.numbers = free_port(), count(1)
        self.options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        flags = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([self.programs / "initdb", *flags, self.folder], check=True, **self.options)
        self.start()

    def url(self, database="postgres"):
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"site{next(self.numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        flags = [self.fsync, "-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder, "-D", self.folder]
        self.process = subprocess.Popen([self.programs / "postgres", *flags], **self.options)
        wait_for(lambda: psycopg.connect(self.url()), ignoring=[psycopg.OperationalError]).close()

    def stop(self, number=signal.SIGINT):
        """SIGINT disconnects the clients without waiting for them, and SIGQUIT is as abrupt as a crash."""
        self.process.send_signal(number)
        self.process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)


class Redis:
    """It saves nothing, so its queues are lost when it stops."""

    def __init__(self, folder):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not installed")
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        with redis.Redis.from_url(self.url) as client:
            wait_for(client.ping, ignoring=[redis.ConnectionError])

    def stop(self):
        self.process.kill()
        self.process.wait()
